//! A scene that takes random, valid edits of every kind.

use fastrand::Rng;
use glam::{Affine3, DAffine3, DVec3, Quat, Vec3};
use raywright::scene::{
    AlphaMode, Background, Batch, Camera, Channel, ColorSpace, Displacement, Environment, Fog,
    Handle, Light, LightShape, Material, Mesh, Node, Object, Rect, Resource, Scene, Slot, Texels,
    Texture, TextureMap, UvSet, Wrap, look_at, shapes,
};

pub struct Shuffle {
    pub scene: Scene,
    camera: Handle<Node>,
    random: Rng,
}

impl Shuffle {
    pub fn new(seed: u64) -> Self {
        let mut scene = Scene::new();
        scene.set_environment(Some(Environment::uniform(Vec3::splat(0.2))));
        let camera = scene
            .add_camera(Camera::Perspective { yfov: 0.7 }, look_at(DVec3::Z * 12.0, DVec3::ZERO));
        let mut own = Self { scene, camera, random: Rng::with_seed(seed) };
        for _ in 0..4 {
            own.add_resources();
        }
        for _ in 0..24 {
            own.add_node();
        }
        own
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::from([(); 3].map(|()| 2.0 * self.random.f32() - 1.0))
    }

    fn color(&mut self) -> Vec3 {
        self.vector().abs()
    }

    fn pose(&mut self, spread: f32, size: f32) -> Affine3 {
        let scale = size * (self.color() + 0.5) * self.vector().signum();
        Affine3::from_scale_rotation_translation(
            scale,
            Quat::from_scaled_axis(2.0 * self.vector()),
            spread * self.vector(),
        )
    }

    fn node_pose(&mut self) -> DAffine3 {
        DAffine3::from_cols_array(&self.pose(3.0, 1.0).to_cols_array().map(f64::from))
    }

    fn any<T: Resource>(&mut self) -> Handle<T> {
        self.random
            .choice(Vec::from_iter(self.scene.iter::<T>().map(|(handle, _)| handle)))
            .unwrap()
    }

    fn edit<T: Resource>(&mut self) -> &mut T {
        let handle = self.any();
        self.scene.get_mut(handle).unwrap()
    }

    fn range(&mut self, len: usize) -> std::ops::Range<usize> {
        let (start, most) = (self.random.usize(..=len), [1, 8, len][self.random.usize(..3)]);
        if most == len { 0..len } else { start..len.min(start + most) }
    }

    fn mesh(&mut self) -> Mesh {
        let mesh = match self.random.u8(..5) {
            0 => shapes::quad(Vec3::ZERO, Vec3::X, Vec3::Y),
            1 => shapes::cuboid(-self.color() - 0.1, self.color()),
            level => shapes::sphere(level - 1),
        };
        let uvs = mesh.positions().iter().map(|point| point.truncate()).collect();
        let faces = (0..mesh.triangles().len()).map(|index| (index / 5 % 2) as u16).collect();
        let mesh = mesh.with_uvs(UvSet::First, uvs).unwrap();
        match self.random.u8(..4) {
            0 => mesh.into_dynamic(),
            1 => mesh.with_face_materials(faces).unwrap(),
            _ => mesh,
        }
    }

    fn texels(&mut self, count: usize) -> Vec<[u8; 4]> {
        vec![self.random.u32(..).to_le_bytes(); count]
    }

    fn texture(&mut self) -> Texture {
        let (width, height) = (self.random.u32(4..20), self.random.u32(4..20));
        let rows = (0..height).flat_map(|_| self.texels(width as usize)).collect();
        Texture::new(width, height, Texels::Bytes(rows, ColorSpace::Srgb)).unwrap()
    }

    fn material(&mut self) -> Material {
        let (color, wrap) =
            (self.color(), [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror][self.random.usize(..3)]);
        let map =
            TextureMap { channel: Channel::A, wrap: [wrap; 2], ..TextureMap::new(self.any()) };
        let mapped = |slot, base| Material { maps: [(slot, map)].into(), ..base };
        match self.random.u8(..13) {
            12 => Material { bevel_radius: 0.2, ..Material::matte(color) },
            11 => Material { catches_shadows: true, ..Material::matte(color) },
            8 => Material {
                coat_weight: 1.0,
                fuzz_weight: 0.5,
                maps: Slot::ALL.iter().take(9).map(|&(_, slot)| (slot, map)).collect(),
                ..Material::default()
            },
            9 => Material {
                transmission_color: color,
                transmission_depth: 1.0,
                priority: self.random.u8(..4),
                ..Material::glass(1.4, 0.3)
            },
            10 => {
                Material { subsurface_weight: 1.0, subsurface_color: color, ..Material::default() }
            }
            0 => Material::metal(color, 0.5),
            1 => Material::lamp(2.0 * color),
            2 => mapped(Slot::Emission, Material::lamp(2.0 * color)),
            3 => Material::unlit(color),
            4 => mapped(
                Slot::Opacity,
                Material { alpha_mode: AlphaMode::Mask { cutoff: 0.5 }, ..Material::matte(color) },
            ),
            5 => Material {
                alpha_mode: AlphaMode::Blend,
                opacity: color.x,
                ..Material::matte(color)
            },
            6 => mapped(Slot::BaseColor, Material::default()),
            _ => Material::matte(color),
        }
    }

    fn batch(&mut self) -> Batch {
        Batch::new((0..self.random.usize(..90)).map(|_| self.pose(3.0, 0.2)).collect())
    }

    fn add_resources(&mut self) {
        let (mesh, texture, batch) = (self.mesh(), self.texture(), self.batch());
        self.scene.add(mesh);
        self.scene.add(texture);
        self.scene.add(batch);
        for material in [self.material(), self.material()] {
            self.scene.add(material);
        }
    }

    fn object(&mut self) -> Object {
        Object {
            mesh: self.any(),
            materials: vec![self.any(), self.any()],
            batch: (self.random.u8(..5) == 0).then(|| self.any()),
        }
    }

    fn add_node(&mut self) {
        let node =
            Node { object: Some(self.object()), transform: self.node_pose(), ..Node::default() };
        self.scene.add(node);
    }

    fn other_node(&mut self) -> Handle<Node> {
        let others =
            self.scene.iter::<Node>().map(|(handle, _)| handle).filter(|&node| node != self.camera);
        self.random.choice(Vec::from_iter(others)).unwrap()
    }

    /// Removes a resource, adds another in its slot, and has the objects that used it use that.
    fn swap<T: Resource>(&mut self, new: T, users: impl Fn(&mut Object) -> Vec<&mut Handle<T>>) {
        let old = self.any();
        self.scene.remove(old).unwrap();
        let new = self.scene.add(new);
        let objects = self
            .scene
            .iter::<Node>()
            .filter_map(|(handle, node)| Some((handle, node.object.clone()?)));
        for (handle, mut object) in Vec::from_iter(objects) {
            if users(&mut object)
                .into_iter()
                .filter(|used| **used == old)
                .map(|used| *used = new)
                .count()
                > 0
            {
                self.scene.get_mut(handle).unwrap().object = Some(object);
            }
        }
    }

    pub fn step(&mut self) {
        match self.random.u8(..6) {
            5 => self.edit_light(),
            0 => self.edit_node(),
            1 => self.edit_batch(),
            2 => self.edit_mesh(),
            3 => self.edit_look(),
            _ => self.edit_membership(),
        }
    }

    fn edit_light(&mut self) {
        let (handle, color, size, kind) =
            (self.other_node(), self.color(), 0.2 + self.random.f32(), self.random.u8(..8));
        let shape = match kind {
            0 => LightShape::Sphere { radius: size, cone: Some([0.5, 1.5]) },
            1 => LightShape::Rectangle { size: color.truncate() + 0.5 },
            2 => LightShape::Disk { radius: size },
            3 => LightShape::Sun { angle: size },
            4 => return self.scene.get_mut(handle).unwrap().light = None,
            _ => {
                let fog = Fog {
                    density: 0.1 * color,
                    albedo: color,
                    anisotropy: size - 0.5,
                    centre: DVec3::Y,
                    radius: 4.0,
                };
                let background = [
                    Background::Picture(self.any()),
                    Background::Transparent,
                    Background::Environment,
                ][usize::from(kind - 5)];
                let around = self.scene.surroundings_mut();
                (around.strength, around.ambient, around.rotation) =
                    (size, 0.1 * color, Quat::from_rotation_y(size));
                return (around.fog, around.background) = ((kind == 5).then_some(fog), background);
            }
        };
        let texture = (kind < 3 && self.random.bool()).then(|| self.any());
        self.scene.get_mut(handle).unwrap().light =
            Some(Light { color, texture, ..Light::new(shape, 2.0) });
    }

    fn edit_node(&mut self) {
        let (handle, other, pose, object) =
            (self.other_node(), self.other_node(), self.node_pose(), self.object());
        let (eye, kind) = (self.vector().as_dvec3().normalize() * 12.0, self.random.u8(..10));
        let node = self.scene.get_mut(handle).unwrap();
        match kind {
            0 | 1 => node.transform = pose,
            2 => node.visible ^= true,
            8 | 9 => node.closing = node.closing.is_none().then_some(pose),
            // Only an older node, so that there is no cycle.
            3 => node.parent = Some(other).filter(|&other| other < handle),
            4 => node.object = Some(object),
            5 => node.object.iter_mut().for_each(|own| own.materials.clone_from(&object.materials)),
            6 => node.object.iter_mut().for_each(|own| own.mesh = object.mesh),
            _ => self.scene.get_mut(self.camera).unwrap().transform = look_at(eye, DVec3::ZERO),
        }
    }

    fn edit_batch(&mut self) {
        let handle = self.any::<Batch>();
        let capacity = self.scene.get(handle).unwrap().capacity();
        let (range, color, kind, other) =
            (self.range(capacity), 1.5 * self.color(), self.random.u8(..11), self.batch());
        let poses = Vec::from_iter((0..range.len() + 9).map(|_| self.pose(3.0, 0.2)));
        let batch = self.scene.get_mut(handle).unwrap();
        match kind {
            0 | 1 => {
                batch.transforms_mut(range.clone()).unwrap().copy_from_slice(&poses[..range.len()])
            }
            2 => batch.colors_mut(range).unwrap().fill(color),
            3 => batch.set_colors(None).unwrap(),
            9 => batch
                .closing_mut(range)
                .unwrap()
                .iter_mut()
                .for_each(|own| own.translation += color),
            10 => batch.clear_closing(),
            4 => batch.set_count(range.end).unwrap(),
            5 => poses.into_iter().take(9).for_each(|pose| _ = batch.push(pose)),
            6 => batch.swap_remove(range.start).unwrap_or_default(),
            7 => batch
                .transforms_mut(range)
                .unwrap()
                .iter_mut()
                .take(3)
                .for_each(|pose| *pose = Affine3::NAN),
            _ => *batch = other,
        }
    }

    fn edit_mesh(&mut self) {
        let handle = self.any::<Mesh>();
        let mesh = self.scene.get(handle).unwrap();
        let (vertices, triangles) = (mesh.positions().len(), mesh.triangles().len());
        let (range, faces, shift, other) =
            (self.range(vertices), self.range(triangles), 0.4 * self.vector(), self.mesh());
        let displacement =
            Displacement { map: TextureMap::new(self.any()), scale: shift.x, midlevel: 0.5 };
        let mesh = self.scene.get_mut(handle).unwrap();
        match self.random.u8(..12) {
            10 | 11 => mesh
                .set_displacement(mesh.displacement().is_none().then_some(displacement))
                .unwrap(),
            0..=2 => mesh
                .positions_mut(range)
                .unwrap()
                .iter_mut()
                .for_each(|point| *point += shift * point.y.cos()),
            3 => mesh.normals_mut(range).into_iter().flatten().for_each(|normal| *normal += shift),
            4 => mesh.uvs_mut(UvSet::First, range).unwrap().fill(shift.truncate()),
            5 => mesh
                .set_colors(
                    mesh.colors().is_none().then(|| vec![shift.abs().extend(1.0); vertices]),
                )
                .unwrap(),
            6 => mesh
                .set_face_materials(faces.start, &vec![u16::from(shift.x > 0.0); faces.len()])
                .unwrap(),
            7 => mesh.set_triangles(faces.start, &vec![[0; 3]; faces.len().min(4)]).unwrap(),
            8 => mesh
                .set_tangents(mesh.tangents().is_none().then(|| vec![shift.extend(1.0); vertices]))
                .unwrap(),
            _ => *mesh = other,
        }
    }

    fn edit_look(&mut self) {
        let (material, texture, color, texels) =
            (self.material(), self.texture(), self.color(), self.texels(6));
        match self.random.u8(..9) {
            0 | 1 => *self.edit() = material,
            2 => self.edit::<Material>().emission = color,
            3 => self.edit::<Material>().base_color = color,
            4 => self
                .edit::<Texture>()
                .write_bytes(Rect { x: 1, y: 2, width: 3, height: 2 }, &texels)
                .unwrap(),
            5 => *self.edit() = texture,
            6 => self.edit::<Texture>().set_color_space(ColorSpace::Linear).unwrap(),
            7 => self
                .scene
                .set_environment(Environment::new(2, 1, vec![color, Vec3::splat(0.1)]).ok()),
            _ => {
                self.scene.surroundings_mut().background =
                    if color.x < 0.5 { Background::Color(color) } else { Background::Environment }
            }
        }
    }

    fn edit_membership(&mut self) {
        let (mesh, material, batch, node) =
            (self.mesh(), self.material(), self.batch(), self.other_node());
        match self.random.u8(..8) {
            0 => self.swap(mesh, |object| vec![&mut object.mesh]),
            1 => self.swap(material, |object| object.materials.iter_mut().collect()),
            2 => self.swap(batch, |object| object.batch.iter_mut().collect()),
            3 => self.add_resources(),
            4 | 5 if self.scene.iter::<Node>().count() > 8 => drop(self.scene.remove(node)),
            _ => self.add_node(),
        }
    }
}
