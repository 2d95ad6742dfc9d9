//! Each edit uploads and rebuilds only what it touches.

use glam::{Affine3, DAffine3, DVec3, Vec3};
use raywright::Engine;
use raywright::scene::{
    Background, Batch, Camera, ColorSpace, Environment, Handle, Light, Material, Mesh, Node, Rect,
    Scene, Slot, Texels, Texture, TextureMap, Wrap, shapes,
};

use crate::fixture::*;

/// Megabytes of everything, so that a whole upload of any part shows.
struct Town {
    scene: Scene,
    camera: Handle<Node>,
    batch: Handle<Batch>,
    pebble: Handle<Mesh>,
    statue: Handle<Mesh>,
    paint: Handle<Material>,
    texture: Handle<Texture>,
    lamps: Vec<(Handle<Node>, Handle<Material>)>,
    still: Handle<Node>,
}

fn at(index: usize) -> Vec3 {
    Vec3::new((index % 150) as f32, 0.0, (index / 150) as f32) * 3.0
}

impl Town {
    fn new() -> Self {
        let mut scene = Scene::new();
        let camera = scene.add_camera(Camera::Perspective { yfov: 1.0 }, DAffine3::IDENTITY);
        let texture = scene.add(
            Texture::new(512, 512, Texels::Bytes(vec![[9; 4]; 1 << 18], ColorSpace::Srgb)).unwrap(),
        );
        let paint = scene.add(Material {
            maps: [(Slot::BaseColor, TextureMap::new(texture))].into(),
            ..Material::default()
        });
        let (pebble, statue) =
            (scene.add(shapes::sphere(1)), scene.add(shapes::sphere(6).into_dynamic()));
        let batch = scene.add(Batch::new(
            (0..20_000).map(|index| Affine3::from_translation(at(index))).collect(),
        ));
        scene.add(Node::batch(pebble, paint, batch));
        scene.add(Node::object(statue, paint));
        let still = place(&mut scene, shapes::sphere(1), Material::default());
        let lamp = |index: usize| {
            let node = place(
                &mut scene,
                shapes::quad(at(20 * index) + Vec3::Y * 3.0, Vec3::X, Vec3::Z),
                Material::lamp(Vec3::ONE),
            );
            (node, scene.get(node).unwrap().object.as_ref().unwrap().materials[0])
        };
        let lamps = (0..1000).map(lamp).collect();
        Self { scene, camera, batch, pebble, statue, paint, texture, lamps, still }
    }

    fn batch(&mut self) -> &mut Batch {
        self.scene.get_mut(self.batch).unwrap()
    }

    fn statue(&mut self) -> &mut Mesh {
        self.scene.get_mut(self.statue).unwrap()
    }

    fn paint(&mut self) -> &mut Material {
        self.scene.get_mut(self.paint).unwrap()
    }

    fn node(&mut self, node: Handle<Node>) -> &mut Node {
        self.scene.get_mut(node).unwrap()
    }
}

/// A name, the edit, the most bytes, and the refits, rebuilds and light refits.
type Case = (&'static str, fn(&mut Town), u64, [u32; 3]);

const FAR_OFF: Affine3 =
    Affine3 { matrix3: glam::Mat3::IDENTITY, translation: Vec3::new(200.0, 1.0, 300.0) };

const CASES: &[Case] = &[
    ("camera", |t| t.node(t.camera).transform.translation.x += 30.0, 0, [0; 3]),
    (
        "background",
        |t| t.scene.surroundings_mut().background = Background::Color(Vec3::X),
        0,
        [0; 3],
    ),
    ("environment", |t| t.scene.set_environment(Some(Environment::uniform(Vec3::X))), 64, [0; 3]),
    ("material", |t| t.paint().specular_roughness = 0.9, 512, [0; 3]),
    (
        "wrap",
        |t| t.paint().maps.values_mut().for_each(|map| map.wrap[0] = Wrap::Clamp),
        512,
        [0; 3],
    ),
    (
        "texels",
        |t| {
            t.scene
                .get_mut(t.texture)
                .unwrap()
                .write_bytes(Rect::sized(16, 16), &[[1; 4]; 256])
                .unwrap()
        },
        4096,
        [0; 3],
    ),
    ("colour", |t| t.batch().colors_mut(7..8).unwrap()[0] = Vec3::X, 16, [0; 3]),
    (
        "many colours",
        |t| (0..5000).for_each(|i| t.batch().colors_mut(i..=i).unwrap()[0] = Vec3::Y),
        5000 * 64,
        [0; 3],
    ),
    (
        "nudge",
        |t| t.batch().transforms_mut(7..8).unwrap()[0].translation.y += 0.01,
        8192,
        [1, 0, 0],
    ),
    ("throw", |t| t.batch().transforms_mut(9..10).unwrap()[0] = FAR_OFF, 16_384, [1, 0, 0]),
    ("push", |t| _ = t.batch().push(FAR_OFF), 16_384, [1, 0, 0]),
    ("remove", |t| t.batch().swap_remove(500).unwrap(), 16_384, [1, 0, 0]),
    ("count", |t| t.batch().set_count(19_999).unwrap(), 8192, [1, 0, 0]),
    ("new node", |t| _ = t.scene.add(Node::object(t.pebble, t.paint)), 8192, [1, 0, 0]),
    (
        "new mesh",
        |t| _ = place(&mut t.scene, shapes::sphere(1), Material::default()),
        16_384,
        [1, 1, 0],
    ),
    (
        "flat faces",
        |t| {
            t.scene
                .get_mut(t.scene.get(t.still).unwrap().object.as_ref().unwrap().mesh)
                .unwrap()
                .set_face_materials(0, &[0])
                .unwrap()
        },
        16,
        [0; 3],
    ),
    (
        "other material",
        |t| t.node(t.still).object.as_mut().unwrap().materials[0] = t.paint,
        128,
        [0; 3],
    ),
    ("first move", |t| t.node(t.still).transform.translation.x += 9.0, 16_384, [2, 1, 0]),
    ("next move", |t| t.node(t.still).transform.translation.x += 9.0, 16_384, [1, 0, 0]),
    ("hide", |t| t.node(t.still).visible = false, 8192, [1, 0, 0]),
    ("show", |t| t.node(t.still).visible = true, 8192, [1, 0, 0]),
    ("parent", |t| t.node(t.still).parent = Some(t.camera), 16_384, [1, 0, 0]),
    ("remove node", |t| drop(t.scene.remove(t.still)), 8192, [1, 0, 0]),
    ("emission", |t| t.scene.get_mut(t.lamps[5].1).unwrap().emission *= 3.0, 4096, [0, 0, 1]),
    ("lamp", |t| t.node(t.lamps[5].0).transform.translation.x += 99.0, 16_384, [2, 1, 1]),
    ("new light", |t| t.node(t.camera).light = Some(Light::point(1.0)), 8192, [0, 0, 1]),
    ("moved light", |t| t.node(t.camera).transform.translation.z += 80.0, 8192, [0, 0, 1]),
    (
        "light's texture",
        |t| t.node(t.camera).light = Some(Light { texture: Some(t.texture), ..Light::point(1.0) }),
        4096,
        [0, 0, 1],
    ),
    ("normals", |t| t.statue().normals_mut(100..110).unwrap().fill(Vec3::X), 160, [0; 3]),
    ("faces", |t| t.statue().set_face_materials(100, &[0; 10]).unwrap(), 160, [0; 3]),
    ("a vertex", |t| t.statue().positions_mut(9000..9001).unwrap()[0] *= 0.99999, 8192, [1, 0, 0]),
    (
        "all vertices",
        |t| t.statue().positions_mut(..).unwrap().iter_mut().for_each(|p| *p *= 1.1),
        4 << 20,
        [2, 0, 0],
    ),
    (
        "doubled area",
        |t| t.statue().positions_mut(..).unwrap().iter_mut().for_each(|p| *p *= 1.3),
        8 << 20,
        [2, 1, 0],
    ),
    ("topology", |t| t.statue().set_triangles(0, &[[0, 1, 2]]).unwrap(), 4 << 20, [1, 1, 0]),
    (
        "whole batch",
        |t| t.batch().transforms_mut(..).unwrap().iter_mut().for_each(|m| m.translation.x += 1.0),
        3 << 20,
        [1, 0, 0],
    ),
];

#[test]
fn each_edit_costs_what_it_touches() {
    for device in devices() {
        let mut town = Town::new();
        let mut engine = Engine::new(device, &town.scene).unwrap();
        for &(name, edit, most_bytes, expected) in CASES {
            edit(&mut town);
            assert!(engine.update(&town.scene).unwrap(), "{name}");
            let (report, trees) = (engine.last_update(), engine.last_update().trees);
            let context = format!("{name} on {:?}: {report:?}", engine.device());
            assert!(report.uploaded_bytes <= most_bytes, "{context}");
            assert_eq!([trees.refits, trees.rebuilds, trees.light_refits], expected, "{context}");
            assert_eq!((trees.light_rebuilds, report.compiles), (0, 0), "{context}");
        }
    }
}

#[test]
fn borrowing_without_changing_restarts_nothing() {
    let mut town = Town::new();
    let mut engine = Engine::new(cpu(), &town.scene).unwrap();
    town.node(town.still).name = "renamed".into();
    (_, _, _) = (town.batch().count(), town.statue().is_dynamic(), town.paint().opacity);
    assert!(!engine.update(&town.scene).unwrap());
    assert_eq!(engine.last_update().uploaded_bytes, 0);
}

#[test]
fn endless_edits_take_no_more_memory() {
    let mut town = Town::new();
    let mut engine = Engine::new(cpu(), &town.scene).unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    let mut churn = |rounds: usize| {
        for _ in 0..rounds {
            let (index, spot) = (random.usize(..20_000), at(random.usize(..20_000)));
            town.batch().transforms_mut(index..=index).unwrap()[0].translation = spot;
            let (mesh, material) = (
                town.scene.add(shapes::sphere(random.u8(..2))),
                town.scene.add(Material::lamp(Vec3::ONE)),
            );
            let pose = DAffine3::from_translation(spot.as_dvec3() + DVec3::Y);
            let node = town.scene.add(Node::object(mesh, material).with_transform(pose));
            engine.update(&town.scene).unwrap();
            drop((town.scene.remove(node), town.scene.remove(mesh), town.scene.remove(material)));
        }
        engine.memory().packed + engine.memory().index
    };
    // An edited tree is less full than a built one, which takes a while to settle.
    let (early, late) = (churn(20_000), churn(40_000));
    assert!(late <= early + early / 20, "{early}, and then {late}");
}
