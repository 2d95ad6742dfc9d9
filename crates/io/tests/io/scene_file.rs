//! Scene files, as the scenes that they build.

use glam::{DVec3, Quat, Vec2, Vec3};
use raywright_io::{Error, Import, SceneFile, encode_png};
use raywright_scene::{
    AlphaMode, Background, Camera, Channel, ColorSpace, LightShape, Material, Mesh, Scene, Slot,
    Texels, Texture,
};
use serde_json::json;

use crate::fixture::{Model, assert_says, only};

/// Beside it lie `model.gltf`, whose material is `Paint`, `a.png` and `a.ies`. Its text starts on line 2.
fn open(text: &str) -> (Result<SceneFile, Error>, Model) {
    let mut model = Model::with_material(json!({"name": "Paint", "emissiveTexture": {"index": 0}}));
    model.texture("own.png");
    model.json["nodes"] = json!([{"children": [1], "translation": [1, 0, 0]}, {"mesh": 0}]);
    model.write("model.gltf", model.json.to_string().as_bytes());
    for name in ["a.png", "own.png"] {
        model.write(name, &encode_png(1, 1, &[[9; 4]]).unwrap());
    }
    model.write("a.ies", b"TILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 9 0 90 0 700 0");
    model.write("shot.toml", format!("version = 1\n{text}").as_bytes());
    (SceneFile::open(&model.folder.path().join("shot.toml")), model)
}

fn try_load(text: &str) -> Result<Import, Error> {
    let (file, _folder) = open(text);
    file?.load()
}

fn load(text: &str) -> Scene {
    try_load(text).unwrap().scene
}

#[test]
fn a_model_is_placed_twice_and_stored_once() {
    let Import { scene, files, .. } = try_load(
        "models = [{file = 'model.gltf', position = [0, 5, 0]},
                   {file = 'model.gltf', scale = 2, rotation = [90, 90, 0]}]",
    )
    .unwrap();
    only::<Mesh>(&scene);
    let placed = scene.placed_nodes().unwrap().into_iter().filter(|p| p.node.object.is_some());
    let points =
        Vec::from_iter(placed.map(|p| p.world_from_node.transform_point3(DVec3::Y).round()));
    assert_eq!(points, [DVec3::new(1.0, 6.0, 0.0), DVec3::new(2.0, 0.0, -2.0)]);
    assert!(["model.gltf", "own.png"].iter().all(|name| files.iter().any(|f| f.ends_with(name))));
}

#[test]
fn a_material_is_changed_by_name_or_made_for_a_shape() {
    let scene = load(
        "models = [{file = 'model.gltf'}]
        shapes = [{type = 'plane', material = 'Wood'}]
        materials.Paint = {coat_weight = 1, base_color = [1, 0, 0], opacity = 0.5, textures.emission = false}
        [materials.Wood]
        specular_roughness = 0.5
        fuzz_color = 0.25
        textures.base_color = 'a.png'
        textures.coat_color = 'a.png'
        textures.specular_roughness = {file = 'a.png', channel = 'g', scale = [2, 3]}",
    );
    let named = |name| scene.iter::<Material>().find(|(_, own)| own.name == name).unwrap().1;
    let (paint, wood) = (named("Paint"), named("Wood"));
    assert_eq!((paint.coat_weight, paint.base_color, paint.base_metalness), (1.0, Vec3::X, 1.0));
    assert!(paint.maps.is_empty() && paint.coverage() == AlphaMode::Blend);
    assert_eq!(
        (wood.base_color, wood.specular_roughness, wood.fuzz_color.z),
        (Vec3::ONE, 0.5, 0.25)
    );
    let (color, rough) = (wood.maps[&Slot::BaseColor], wood.maps[&Slot::SpecularRoughness]);
    assert_eq!(color.texture, wood.maps[&Slot::CoatColor].texture);
    assert_eq!(
        (rough.channel, rough.transform.transform_point2(Vec2::ONE)),
        (Channel::G, Vec2::new(2.0, 3.0))
    );
    assert!(matches!(
        scene.get(color.texture).unwrap().texels(),
        Texels::Bytes(_, ColorSpace::Srgb)
    ));
    assert!(matches!(
        scene.get(rough.texture).unwrap().texels(),
        Texels::Bytes(_, ColorSpace::Linear)
    ));

    let scene = load("models = [{file = 'model.gltf'}]\nmaterials.Paint.replace = true");
    assert_eq!(only::<Material>(&scene), &Material { name: "Paint".into(), ..Material::default() });
}

#[test]
fn lights_arrive_with_their_profiles_and_aims() {
    let scene = load(
        "lights = [{type = 'point', ies = 'a.ies', position = [0, 2, 0], target = [0, 0, 0]},
                   {type = 'spot', intensity = 5, outer_angle = 90, radius = 0.5, visible = false},
                   {type = 'rectangle', intensity = 1, size = [2, 1], texture = 'a.png'}]",
    );
    let placed = scene.placed_nodes().unwrap();
    let [point, spot, panel] = [0, 1, 2].map(|index| placed[index].node.light.unwrap());
    assert_eq!((point.intensity, placed[0].world_from_node.z_axis), (700.0, DVec3::Y));
    let cone = Some([0.0, std::f32::consts::FRAC_PI_2]);
    assert_eq!((spot.shape, spot.is_visible), (LightShape::Sphere { radius: 0.5, cone }, false));
    assert_eq!(panel.shape, LightShape::Rectangle { size: Vec2::new(2.0, 1.0) });
    assert!(
        point.texture.is_some() && panel.texture.is_some() && scene.iter::<Texture>().count() == 2
    );
}

#[test]
fn cameras_focus_on_their_target_and_take_opencvs_figures() {
    let camera = |text| {
        let scene = load(text);
        let placed = scene.placed_nodes().unwrap()[0];
        (placed.node.camera.unwrap(), placed.world_from_node)
    };
    let (lens, _) = camera("camera = {position = [0, 3, 4], target = [0, 0, 0], f_stop = 2}");
    assert!(matches!(lens, Camera::ThinLens { f_stop: 2.0, focus_distance: 5.0, .. }));
    let (flat, _) = camera("camera = {type = 'orthographic', height = 3}");
    assert_eq!(flat, Camera::Orthographic { half_height: 1.5 });
    let text = "[camera]\ntype = 'opencv'\nfx = 5\nfy = 6\ncx = 1\ncy = 2\nsize = [4, 3]
        extrinsics = [[1, 0, 0, 0], [0, -1, 0, 1], [0, 0, -1, 7], [0, 0, 0, 1]]\n[display]\nexposure = -1.5";
    let (calibrated, pose) = camera(text);
    assert_eq!(
        calibrated.intrinsics(4, 3).map(|k| [k.fx, k.fy, k.cx, k.cy]),
        Some([5.0, 6.0, 1.0, 2.0])
    );
    assert_eq!(pose, glam::DAffine3::from_translation(DVec3::new(0.0, 1.0, 7.0)));
    let settings = open(text).0.unwrap().settings(&[], &["exposure"]).unwrap();
    let settings = Vec::from_iter(settings.iter().map(|s| (&*s.key, &*s.value, s.line)));
    assert_eq!(settings, [("size", "4x3", 8), ("exposure", "-1.5", 11)]);
}

#[test]
fn surroundings_arrive_and_a_sky_goes_with_its_sun() {
    let scene = load(
        "environment = {studio = true, strength = 2, rotation = 90, ambient = 0.1}
        background = {type = 'color', color = [0, 1, 0]}
        fog = {density = 0.5, radius = 9}",
    );
    let around = scene.surroundings();
    assert!(
        scene.environment().is_some()
            && around.rotation == Quat::from_rotation_y(90f32.to_radians())
    );
    assert_eq!(
        (around.strength, around.ambient.x, around.background),
        (2.0, 0.1, Background::Color(Vec3::Y))
    );
    assert_eq!(around.fog.map(|fog| (fog.density.y, fog.radius)), Some((0.5, 9.0)));

    let file = open("sky.elevation = 90").0.unwrap();
    let day = file.load().unwrap().scene;
    assert!(
        day.environment().is_some()
            && day.placed_nodes().unwrap()[0].world_from_node.z_axis.y > 0.999
    );
    assert!(!file.without_environment().load().unwrap().scene.has_light());
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let model = "models = [{file = 'model.gltf'}]\n";
    for (text, cause) in [
        ("[camra]", "line 2: unknown key `camra`; the nearest is `camera`"),
        ("[[models]]\nflie = 'a'", "line 3: unknown key `flie`; the nearest is `file`"),
        ("[[models]]\nfile = 'lost.glb'", "line 3: cannot read"),
        ("[models]\nfile = 'model.gltf'", "[[models]]"),
        (
            &format!("{model}[materials.Paint]\nbase_colour = 1"),
            "line 4: unknown key `base_colour`; the nearest is `base_color`",
        ),
        (&format!("{model}[materials.Paint]\ncoat_weight = 2"), "line 4: coat_weight is 2"),
        (
            &format!("{model}[materials.Paint]\ntextures.normals = 'a.png'"),
            "the nearest is `normal`",
        ),
        (&format!("{model}[materials.paint]"), "unknown material `paint`; the nearest is `Paint`"),
        (
            "[[shapes]]\ntype = 'box'\nmaterial = 'Wod'\n[materials.Wood]",
            "line 4: unknown material `Wod`",
        ),
        ("[[shapes]]\ntype = 'cube'", "one of: sphere, box, plane"),
        ("[[shapes]]\ntype = 'box'\nposition = [1, 2, 3, 4]", "line 4: `position` must be 3"),
        ("[[shapes]]\ntype = 'box'\nscale = nan", "line 4: `scale`"),
        ("\n[[lights]]\ntype = 'point'", "line 3: `intensity` is missing"),
        ("[[lights]]\ntype = 'sun'\nradius = 1", "line 4: `radius` does not apply"),
        ("[[lights]]\ntype = 'sun'\nintensity = -1", "a light's intensity"),
        ("[camera]\nfx = 1", "line 3: `fx` does not apply"),
        ("[camera]\nfov = 'wide'", "line 3: `fov`: invalid type"),
        ("[camera]\nf_stop = 2", "`focus_distance` is missing"),
        (
            "[camera]\nrotation = [0, 0, 0]\ntarget = [0, 0, 1]",
            "`target` cannot go with `rotation`",
        ),
        ("[camera]\nextrinsics = [[2, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]]", "a rotation"),
        ("[sky]\n[environment]\nrotation = 3", "line 4: `rotation` cannot go with a [sky]"),
        ("[fog]\ndensity = -1\nradius = 1", "the fog's density"),
        ("[camera]\nfov = = 3", "line 3: "),
    ] {
        assert_says(try_load(text).unwrap_err(), cause);
    }
    let (_, model) = open("");
    for (text, cause) in [("version = 2\n[new]", "the version is 2"), ("[sky]", "`version = 1`")] {
        model.write("shot.toml", text.as_bytes());
        assert_says(SceneFile::open(&model.folder.path().join("shot.toml")).unwrap_err(), cause);
    }
}

#[test]
fn closing_keeps_what_it_does_not_change() {
    let scene = load(
        "shapes = [{type = 'box', position = [1, 2, 3], scale = 2, closing.rotation = [0, 0, 90]}]",
    );
    let closing = scene.placed_nodes().unwrap()[0].closing.unwrap();
    assert!(closing.transform_point3(DVec3::X).abs_diff_eq(DVec3::new(1.0, 4.0, 3.0), 1e-9));
}

#[test]
fn displacement_subdivides_only_the_objects_in_its_material() {
    let text = |levels: u32| {
        format!(
            "shapes = [{{type = 'plane', material = 'Hills'}}, {{type = 'plane'}}]
             materials.Hills.displacement = {{texture = 'a.png', scale = 0.1, subdivisions = {levels}}}"
        )
    };
    let scene = load(&text(2));
    let meshes =
        scene.iter::<Mesh>().map(|(_, own)| (own.triangles().len(), own.displacement().is_some()));
    assert_eq!(Vec::from_iter(meshes), [(2, false), (32, true)]);
    assert_says(try_load(&text(40)).map(drop).unwrap_err(), "more than 16777216 triangles");
}
