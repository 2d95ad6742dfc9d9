//! The owner of everything that can be rendered, and the only way to edit it.

use glam::DAffine3;

use crate::pool::{Pool, fresh_stamp};
use crate::{
    Batch, Camera, Environment, Handle, Light, Material, Mesh, Node, Object, Pose, SceneError,
    Slot, Surroundings, Texture,
};

/// Meshes, textures, materials, a hierarchy of nodes that place them, and an environment.
///
/// ```
/// use raywright_scene::{Material, Node, Scene, glam::Vec3, shapes};
///
/// let mut scene = Scene::new();
/// let ball = scene.add(shapes::sphere(4));
/// let paint = scene.add(Material::default());
/// scene.add(Node::object(ball, paint));
/// scene.get_mut(paint)?.base_color = Vec3::new(0.8, 0.1, 0.1);
/// # Ok::<(), raywright_scene::SceneError>(())
/// ```
#[derive(Debug, Default)]
pub struct Scene {
    identity: Identity,
    clock: u64,
    meshes: Pool<Mesh>,
    textures: Pool<Texture>,
    materials: Pool<Material>,
    batches: Pool<Batch>,
    nodes: Pool<Node>,
    surroundings: Surroundings,
    environment: Option<Environment>,
    environment_edited_at: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Identity(u64);

impl Default for Identity {
    fn default() -> Self {
        Self(fresh_stamp())
    }
}

/// A moment in the history of one scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    scene: Identity,
    clock: u64,
}

/// A visible node and its place in the world.
#[derive(Clone, Copy, Debug)]
pub struct Placed<'a> {
    /// The node's handle.
    pub handle: Handle<Node>,
    /// The node.
    pub node: &'a Node,
    /// The product of its own transform and its ancestors'.
    pub world_from_node: DAffine3,
    /// The same as the shutter closes, if it moves.
    pub closing: Option<DAffine3>,
}

impl Placed<'_> {
    /// Both of its transforms.
    pub fn pose(&self) -> Pose {
        Pose { opening: self.world_from_node, closing: self.closing }
    }
}

/// A node, and where it is unless it is hidden or removed.
pub type Place<'a> = (Handle<Node>, Option<Placed<'a>>);

/// What a scene stores behind handles: [`Mesh`], [`Texture`], [`Material`], [`Batch`] and [`Node`].
pub trait Resource: sealed::Stored {}

mod sealed {
    use super::{Pool, Scene};

    pub trait Stored: Sized + 'static {
        const NAME: &'static str;
        fn pool(scene: &Scene) -> &Pool<Self>;
        fn pool_mut(scene: &mut Scene) -> &mut Pool<Self>;
    }
}

macro_rules! resource {
    ($type:ty, $field:ident, $name:literal) => {
        impl Resource for $type {}

        impl sealed::Stored for $type {
            const NAME: &'static str = $name;

            fn pool(scene: &Scene) -> &Pool<Self> {
                &scene.$field
            }

            fn pool_mut(scene: &mut Scene) -> &mut Pool<Self> {
                &mut scene.$field
            }
        }
    };
}

resource!(Mesh, meshes, "mesh");
resource!(Texture, textures, "texture");
resource!(Material, materials, "material");
resource!(Batch, batches, "batch");
resource!(Node, nodes, "node");

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes ownership of a mesh, a texture, a material, a batch or a node.
    pub fn add<T: Resource>(&mut self, value: T) -> Handle<T> {
        let now = self.tick();
        T::pool_mut(self).insert(value, now)
    }

    /// Borrows what `handle` names.
    pub fn get<T: Resource>(&self, handle: Handle<T>) -> Result<&T, SceneError> {
        T::pool(self).get(handle).ok_or(SceneError::StaleHandle(T::NAME))
    }

    /// Borrows what `handle` names, and notes it as edited.
    pub fn get_mut<T: Resource>(&mut self, handle: Handle<T>) -> Result<&mut T, SceneError> {
        self.get(handle)?;
        let now = self.tick();
        T::pool_mut(self).get_mut(handle, now).ok_or(SceneError::StaleHandle(T::NAME))
    }

    /// Takes what `handle` names out of the scene. A node's descendants leave the picture with it.
    ///
    /// A commit fails while a visible node or a material still uses something removed.
    pub fn remove<T: Resource>(&mut self, handle: Handle<T>) -> Result<T, SceneError> {
        self.get(handle)?;
        let now = self.tick();
        T::pool_mut(self).remove(handle, now).ok_or(SceneError::StaleHandle(T::NAME))
    }

    /// Every `T` in the scene.
    pub fn iter<T: Resource>(&self) -> impl Iterator<Item = (Handle<T>, &T)> {
        T::pool(self).iter()
    }

    /// The light from beyond the scene.
    pub fn environment(&self) -> Option<&Environment> {
        self.environment.as_ref()
    }

    /// Replaces the environment.
    pub fn set_environment(&mut self, environment: Option<Environment>) {
        self.environment = environment;
        self.environment_edited_at = self.tick();
    }

    /// The environment's strength and rotation, ambient light, the background and fog.
    pub fn surroundings(&self) -> &Surroundings {
        &self.surroundings
    }

    /// Borrows the surroundings, and notes them as edited.
    pub fn surroundings_mut(&mut self) -> &mut Surroundings {
        self.tick();
        &mut self.surroundings
    }

    /// The visible nodes with their world transforms, parents before their children.
    ///
    /// Fails if parents form a cycle.
    pub fn placed_nodes(&self) -> Result<Vec<Placed<'_>>, SceneError> {
        let places = self.place_nodes(self.nodes.iter().map(|(handle, _)| handle), |_| None)?;
        Ok(places.into_iter().filter_map(|(_, placed)| placed).collect())
    }

    /// Places each of `nodes`, parents first, with `None` for those that are hidden or removed.
    ///
    /// Any other node is taken to be where `known` says, or hidden. Fails if parents form a cycle.
    pub fn place_nodes(
        &self,
        nodes: impl Iterator<Item = Handle<Node>>,
        known: impl Fn(Handle<Node>) -> Option<Pose>,
    ) -> Result<Vec<Place<'_>>, SceneError> {
        #[derive(Clone, Copy)]
        enum State {
            Unseen,
            Pending,
            Done(usize),
        }
        let mut states: Vec<_> = nodes.map(|handle| (handle, State::Unseen)).collect();
        states.sort_unstable_by_key(|&(handle, _)| handle);
        states.dedup_by_key(|&mut (handle, _)| handle);
        let mut places = Vec::<(_, Option<Placed<'_>>)>::with_capacity(states.len());
        let mut chain = Vec::new();
        for start in 0..states.len() {
            let mut next = Ok(start);
            let mut world = loop {
                let index = match next {
                    Ok(index) => index,
                    Err(world) => break world,
                };
                match states[index].1 {
                    State::Done(place) => {
                        break places[place].1.as_ref().map(Placed::pose);
                    }
                    State::Pending => return Err(SceneError::Cycle),
                    State::Unseen => states[index].1 = State::Pending,
                }
                chain.push(index);
                next = match self.nodes.get(states[index].0).and_then(|node| node.parent) {
                    None => Err(Some(Pose::default())),
                    Some(parent) if self.nodes.get(parent).is_none() => Err(None),
                    Some(parent) => states
                        .binary_search_by_key(&parent, |state| state.0)
                        .map_err(|_| known(parent)),
                };
            };
            for index in chain.drain(..).rev() {
                let handle = states[index].0;
                let shown = self.nodes.get(handle).filter(|node| node.visible).zip(world);
                world = shown.map(|(node, parent)| parent.of_child(node));
                let placed = shown.zip(world).map(|((node, _), pose)| Placed {
                    handle,
                    node,
                    world_from_node: pose.opening,
                    closing: pose.closing,
                });
                states[index].1 = State::Done(places.len());
                places.push((handle, placed));
            }
        }
        Ok(places)
    }

    /// Whether there is an environment, ambient light, or a visible light or object that shines.
    pub fn has_light(&self) -> bool {
        let shines = |material: &Material| {
            let map = material.maps.get(&Slot::Emission).and_then(|map| self.get(map.texture).ok());
            material.emits() && !map.is_some_and(Texture::is_black)
        };
        let emits = |object: &Object| {
            object.materials.iter().any(|&handle| self.get(handle).is_ok_and(shines))
        };
        let placed = self.placed_nodes().unwrap_or_default();
        self.environment.is_some()
            || self.surroundings.ambient.max_element() > 0.0
            || placed.iter().any(|p| {
                p.node.object.as_ref().is_some_and(emits)
                    || p.node.light.is_some_and(|light| light.shines())
            })
    }

    /// Adds a node that holds `camera`.
    pub fn add_camera(&mut self, camera: Camera, world_from_camera: DAffine3) -> Handle<Node> {
        self.add(Node { camera: Some(camera), transform: world_from_camera, ..Node::default() })
    }

    /// Adds a node that holds `light`.
    pub fn add_light(&mut self, light: Light, world_from_light: DAffine3) -> Handle<Node> {
        self.add(Node { light: Some(light), transform: world_from_light, ..Node::default() })
    }

    /// The present moment, for [`edited_since`](Self::edited_since).
    pub fn revision(&self) -> Revision {
        Revision { scene: self.identity, clock: self.clock }
    }

    /// Whether `revision` is a moment of this scene.
    pub fn had(&self, revision: Revision) -> bool {
        revision.scene == self.identity
    }

    /// Each `T` that was added, borrowed mutably or removed (`None`) after `revision`, once.
    /// Without a revision of this scene, all that there have been.
    pub fn edited_since<T: Resource>(
        &self,
        revision: Option<Revision>,
    ) -> impl Iterator<Item = (Handle<T>, Option<&T>)> {
        T::pool(self).edited_after(self.clock_at(revision))
    }

    /// Whether the environment was set after `revision`.
    pub fn environment_edited_since(&self, revision: Option<Revision>) -> bool {
        self.environment_edited_at > self.clock_at(revision)
    }

    fn clock_at(&self, revision: Option<Revision>) -> u64 {
        revision.filter(|&revision| self.had(revision)).map_or(0, |revision| revision.clock)
    }

    fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }
}
