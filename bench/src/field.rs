//! The scene that is edited: a field of instances, with one of everything else.

use fastrand::Rng;
use glam::{Affine3, DAffine3, DVec3, Quat, Vec2, Vec3, Vec4};
use raywright::scene::{
    Batch, Camera, ColorSpace, Environment, Handle, Light, LightShape, Material, Mesh, Node,
    Resource, Scene, Slot, Texels, Texture, TextureMap, UvSet, look_at, shapes,
};

/// The vertices along each side of the cloth, which so has 100,352 triangles.
const CLOTH_SIDE: u32 = 225;

pub struct Field {
    pub scene: Scene,
    pub random: Rng,
    /// The side of the square that the instances stand on.
    pub side: f32,
    pub camera: Handle<Node>,
    pub batch: Handle<Batch>,
    pub batch_node: Handle<Node>,
    pub rock: Handle<Mesh>,
    pub brick: Handle<Mesh>,
    pub cloth: Handle<Mesh>,
    pub paints: [Handle<Material>; 2],
    pub texture: Handle<Texture>,
    pub glow: Handle<Material>,
    pub lamp: Handle<Node>,
    pub spot: Handle<Node>,
    /// Nodes of their own, beside the batch.
    pub props: Vec<Handle<Node>>,
    pub group: Handle<Node>,
}

pub fn texture(side: u32) -> Texture {
    let texels = (0..side * side).map(|index| [(index % 251) as u8; 4]).collect();
    Texture::new(side, side, Texels::Bytes(texels, ColorSpace::Srgb)).expect("it is square")
}

fn cloth() -> Mesh {
    let uvs =
        Vec::from_iter((0..CLOTH_SIDE * CLOTH_SIDE).map(|i| {
            Vec2::new((i % CLOTH_SIDE) as f32, (i / CLOTH_SIDE) as f32) / CLOTH_SIDE as f32
        }));
    let corners =
        (0..CLOTH_SIDE - 1).flat_map(|y| (0..CLOTH_SIDE - 1).map(move |x| y * CLOTH_SIDE + x));
    let triangles = corners
        .flat_map(|i| [[i, i + CLOTH_SIDE, i + 1], [i + 1, i + CLOTH_SIDE, i + CLOTH_SIDE + 1]]);
    let mut positions = vec![Vec3::ZERO; uvs.len()];
    wave(&mut positions, 0.0);
    let mesh = Mesh::new(positions, triangles.collect())
        .and_then(|mesh| mesh.with_normals(vec![Vec3::Y; uvs.len()]))
        .and_then(|mesh| mesh.with_tangents(vec![Vec4::new(1.0, 0.0, 0.0, 1.0); uvs.len()]))
        .and_then(|mesh| mesh.with_colors(vec![Vec4::ONE; uvs.len()]))
        .and_then(|mesh| mesh.with_uvs(UvSet::First, uvs));
    mesh.expect("it is a grid").into_dynamic()
}

/// Shapes the cloth, which ripples and twists up more and more.
pub fn wave(positions: &mut [Vec3], time: f32) {
    for (index, position) in (0..).zip(positions) {
        let flat = Vec2::new((index % CLOTH_SIDE) as f32, (index / CLOTH_SIDE) as f32) * 20.0
            / CLOTH_SIDE as f32
            - 10.0;
        let turned = Vec2::from_angle(0.01 * time * flat.length()).rotate(flat);
        *position =
            Vec3::new(turned.x, 4.0 + (flat.x + time).sin() * (0.7 * flat.y).cos(), turned.y);
    }
}

impl Field {
    pub fn new(instances: usize) -> Self {
        let (mut scene, side) = (Scene::new(), 3.0 * (instances as f32).sqrt());
        scene.set_environment(Some(Environment::studio()));
        let texture = scene.add(texture(1024));
        let painted = Material {
            maps: [(Slot::BaseColor, TextureMap::new(texture))].into(),
            ..Material::default()
        };
        let (paints, glow) = (
            [scene.add(painted), scene.add(Material::default())],
            scene.add(Material::lamp(Vec3::splat(5.0))),
        );
        let (rock, brick, cloth) = (
            scene.add(shapes::sphere(3)),
            scene.add(shapes::cuboid(-Vec3::ONE, Vec3::ONE)),
            scene.add(cloth()),
        );
        let batch = scene.add(Batch::default());
        let mut cloth_node = Node::object(cloth, paints[0]);
        cloth_node.object.iter_mut().for_each(|object| object.materials.push(paints[1]));
        scene.add(cloth_node);
        let ground = scene.add(shapes::quad(-Vec3::Y, Vec3::Z * side, Vec3::X * side));
        scene.add(Node::object(ground, paints[1]));
        let mut field = Self {
            camera: scene.add_camera(
                Camera::Perspective { yfov: 0.8 },
                look_at(DVec3::new(0.0, 18.0, 30.0), DVec3::ZERO),
            ),
            batch_node: scene.add(Node::batch(rock, paints[1], batch)),
            lamp: scene.add(Node::object(brick, glow)),
            spot: scene.add_light(
                Light::new(LightShape::Rectangle { size: Vec2::ONE }, 9.0),
                DAffine3::IDENTITY,
            ),
            group: scene.add(Node::default().with_transform(DAffine3::from_translation(DVec3::Y))),
            props: Vec::new(),
            random: Rng::with_seed(1),
            scene,
            side,
            batch,
            rock,
            brick,
            cloth,
            paints,
            texture,
            glow,
        };
        let mut own = Batch::new((0..instances).map(|_| field.pose()).collect());
        own.set_colors(Some(vec![Vec3::ONE; instances])).expect("there is one each");
        *field.edit(batch) = own;
        for index in 0..300 {
            let material =
                if index % 3 == 0 { field.scene.add(Material::lamp(Vec3::ONE)) } else { paints[0] };
            let node = Node::object(brick, material).with_transform(field.node_pose());
            let handle = field.scene.add(node);
            field.props.extend((index % 3 != 0).then_some(handle));
        }
        field
    }

    pub fn edit<T: Resource>(&mut self, handle: Handle<T>) -> &mut T {
        self.scene.get_mut(handle).expect("nothing of the field is removed")
    }

    /// Anywhere on the field.
    pub fn pose(&mut self) -> Affine3 {
        let [x, z, turn, size] = [(); 4].map(|()| self.random.f32() - 0.5);
        let turn = Quat::from_scaled_axis(Vec3::new(x, 6.0 * turn, z));
        Affine3::from_scale_rotation_translation(
            Vec3::new(1.0, 1.0 + size, 0.7),
            turn,
            Vec3::new(x, 0.0, z) * self.side,
        )
    }

    pub fn node_pose(&mut self) -> DAffine3 {
        DAffine3::from_cols_array(&self.pose().to_cols_array().map(f64::from))
    }

    pub fn any_instance(&mut self) -> usize {
        let count = self.scene.get(self.batch).map_or(1, Batch::count);
        self.random.usize(..count)
    }

    pub fn any_prop(&mut self) -> &mut Node {
        let index = self.random.usize(..self.props.len());
        self.edit(self.props[index])
    }
}
