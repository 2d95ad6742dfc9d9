//! FBX: units, axes, instances, materials and animation.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};
use raywright_io::{Error, Import};
use raywright_scene::{LightShape, Material, Mesh, Node, Texture, rigid};

use crate::fixture::{assert_says, only};
use crate::formats::{SURVEY, assert_surveyed, corners, sample, try_import, warned};

const METRES: &str = "UnitScaleFactor 100";
const STEP: u32 = 2;
const LINEAR: u32 = 4;
/// With its own tangents, which are flat here.
const CUBIC: u32 = 8 | 0x400;
const TICKS_A_SECOND: i64 = 46_186_158_000;

/// An ASCII file in the making. Object 1 is a triangle, and 2 is its node.
struct File {
    objects: String,
    links: String,
}

/// From "name numbers; name numbers", with `_` for a space in a name.
fn properties(list: &str) -> String {
    let line = |(name, numbers): (&str, &str)| {
        format!("P: \"{}\", \"\", \"\", \"A\",{numbers}\n", name.replace('_', " "))
    };
    let lines = String::from_iter(list.split("; ").filter_map(|own| own.split_once(' ')).map(line));
    format!("Properties70: {{\n{lines}}}\n")
}

fn array(name: &str, numbers: &str) -> String {
    format!("{name}: *{} {{\na: {numbers}\n}}\n", numbers.split(',').count())
}

impl File {
    fn new(of_node: &str) -> Self {
        let mut file = Self { objects: String::new(), links: String::new() };
        let triangle =
            array("Vertices", "0,0,0,1,0,0,0,1,0") + &array("PolygonVertexIndex", "0,1,-3");
        file.add(1, "Geometry", "Mesh", &triangle, 2).add(
            2,
            "Model",
            "Mesh",
            &properties(of_node),
            0,
        );
        file
    }

    fn add(&mut self, id: u32, class: &str, kind: &str, body: &str, parent: u32) -> &mut Self {
        self.objects += &format!("{class}: {id}, \"{class}::N{id}\", \"{kind}\" {{\n{body}}}\n");
        self.link(id, parent, "")
    }

    fn link(&mut self, child: u32, parent: u32, property: &str) -> &mut Self {
        self.links += &match property {
            "" => format!("C: \"OO\",{child},{parent}\n"),
            _ => format!("C: \"OP\",{child},{parent},\"{property}\"\n"),
        };
        self
    }

    /// A stack from 1 to `end` seconds, with a key of this kind at 1 second and another at 3.
    fn animate(
        &mut self,
        (target, property, part): (u32, &str, &str),
        values: &str,
        kind: u32,
        end: i64,
    ) {
        let span = format!("LocalStart {TICKS_A_SECOND}; LocalStop {}", end * TICKS_A_SECOND);
        let curve = [
            array("KeyTime", &format!("{TICKS_A_SECOND},{}", 3 * TICKS_A_SECOND)),
            array("KeyValueFloat", values),
            array("KeyAttrFlags", &kind.to_string()),
            array("KeyAttrDataFloat", "0,0,218434821,0"),
            array("KeyAttrRefCount", "2"),
        ];
        self.objects +=
            &format!("AnimationStack: 90, \"AnimStack::Take\", \"\" {{\n{}}}\n", properties(&span));
        self.objects +=
            &format!("AnimationCurve: 93, \"AnimCurve::\", \"\" {{\n{}}}\n", curve.concat());
        self.add(91, "AnimationLayer", "", "", 90).add(92, "AnimationCurveNode", "", "", 91);
        self.link(92, target, property).link(93, 92, &format!("d|{part}"));
    }

    fn text(&self, settings: &str) -> String {
        let Self { objects, links } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
             GlobalSettings: {{\n{}}}\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n",
            properties(&format!(
                "UpAxis 1; UpAxisSign 1; FrontAxis 2; FrontAxisSign 1; CoordAxis 0; CoordAxisSign 1; {settings}"
            ))
        )
    }

    fn load(&self, settings: &str) -> Result<Import, Error> {
        try_import("a.fbx", self.text(settings), &[])
    }

    /// One corner of the triangle in the first clip.
    #[track_caller]
    fn assert_passes(&self, corner: usize, stations: &[(f64, [f64; 3])]) {
        let Import { mut scene, mut animation, .. } = warned(self.load(METRES), &[]);
        for &(time, expected) in stations {
            animation.pose(&mut scene, &[0], time).unwrap();
            assert_near(corners(&scene)[corner], expected);
        }
    }
}

#[track_caller]
fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-3), "{found} should be {expected:?}");
}

#[test]
fn inches_with_z_up_become_metres_with_y_up() {
    let settings = "UnitScaleFactor 2.54; UpAxis 2; FrontAxis 1; FrontAxisSign -1";
    let scene = warned(File::new("Lcl_Translation 0,99,200").load(settings), &[]).scene;
    assert_near(corners(&scene)[2], [0.0, 5.08, -2.54]);
}

#[test]
fn instances_share_a_mesh_but_not_geometric_transforms_or_visibility() {
    let mut file = File::new("GeometricTranslation 0,0,5");
    file.add(3, "Model", "Mesh", &properties("Lcl_Translation 2,0,0"), 2).link(1, 3, "");
    file.add(4, "Model", "Mesh", &properties("Visibility 0"), 0).link(1, 4, "");
    let scene = warned(file.load(METRES), &[]).scene;
    let firsts = Vec::from_iter(corners(&scene).into_iter().step_by(3));
    assert!(
        firsts.len() == 2
            && firsts.contains(&(DVec3::Z * 5.0))
            && firsts.contains(&(DVec3::X * 2.0))
    );
    assert_eq!(only::<Mesh>(&scene).positions().len(), 3);
}

#[test]
fn keys_step_or_blend_in_a_clip_that_starts_at_0() {
    for (kind, early, late) in [(STEP, 0.0, 0.0), (LINEAR, 2.0, 7.996), (CUBIC, 1.25, 8.0)] {
        let mut file = File::new("");
        file.animate((2, "Lcl Translation", "X"), "0,8", kind, 3);
        file.assert_passes(
            0,
            &[(0.0, 0.0), (0.5, early), (1.999, late), (2.0, 8.0)].map(|(t, x)| (t, [x, 0., 0.])),
        );
    }
}

#[test]
fn a_clip_ends_with_its_stack() {
    let mut file = File::new("");
    file.animate((2, "Lcl Translation", "X"), "0,8", LINEAR, 2);
    assert_eq!(warned(file.load(METRES), &[]).animation.clips()[0].duration(), 1.0);
    file.assert_passes(0, &[(0.5, [2.0, 0.0, 0.0]), (5.0, [4.0, 0.0, 0.0])]);
}

#[test]
fn a_whole_turn_goes_round_its_pivot_after_the_pre_rotation() {
    let mut file = File::new("RotationActive 1; RotationPivot 1,0,0; PreRotation 0,0,90");
    file.animate((2, "Lcl Rotation", "Z"), "0,360", LINEAR, 3);
    let angle = |time: f64| PI / 2.0 + PI * time;
    file.assert_passes(
        0,
        &[0.0, 0.31, 1.0, 1.5].map(|t| (t, [1.0 - angle(t).cos(), -angle(t).sin(), 0.0])),
    );
}

#[test]
fn a_skin_follows_its_bones() {
    let mut file = File::new("GeometricTranslation 0,0,5");
    file.add(3, "Deformer", "Skin", "", 1);
    for (bone, indices, weights) in [(4, "0,1", "1,0.75"), (6, "1,2", "0.25,1")] {
        let cluster = [
            array("Indexes", indices),
            array("Weights", weights),
            array("Transform", "1,0,0,0,0,1,0,0,0,0,1,0,0,-3,0,1"),
            array("TransformLink", "1,0,0,0,0,1,0,0,0,0,1,0,0,3,0,1"),
        ];
        file.add(bone, "Model", "LimbNode", &properties("Lcl_Translation 0,3,0"), 0);
        file.add(bone + 1, "Deformer", "Cluster", &cluster.concat(), 3).link(bone, bone + 1, "");
    }
    file.animate((6, "Lcl Rotation", "Z"), "0,180", LINEAR, 3);
    file.assert_passes(1, &[(0.0, [1.0, 0.0, 5.0]), (1.0, [1.5, 1.0, 5.0])]);
}

#[test]
fn survey_coordinates_keep_their_digits_on_a_moving_node_or_bone() {
    for moving in [2, 4] {
        let mut file = File::new("");
        let numbers = Vec::from_iter(SURVEY.as_flattened().iter().map(f64::to_string));
        file.objects = file.objects.replace("0,0,0,1,0,0,0,1,0", &numbers.join(","));
        if moving == 4 {
            let still = "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1";
            let cluster = [
                ("Indexes", "0,1,2"),
                ("Weights", "1,1,1"),
                ("Transform", still),
                ("TransformLink", still),
            ];
            let cluster = cluster.map(|(name, numbers)| array(name, numbers)).concat();
            file.add(3, "Deformer", "Skin", "", 1).add(4, "Model", "LimbNode", "", 0);
            file.add(5, "Deformer", "Cluster", &cluster, 3).link(4, 5, "");
        }
        file.animate((moving, "Lcl Translation", "X"), "0,8", LINEAR, 3);
        let Import { mut scene, mut animation, .. } = warned(file.load(METRES), &[]);
        assert_surveyed(&scene, DVec3::ZERO);
        animation.pose(&mut scene, &[0], 1.0).unwrap();
        assert_surveyed(&scene, DVec3::X * 4.0);
    }
}

#[test]
fn a_blend_channel_passes_through_its_in_between_shape() {
    let mut file = File::new("");
    file.add(3, "Deformer", "BlendShape", "", 1);
    let channel = properties("DeformPercent 25") + &array("FullWeights", "50,100");
    file.add(4, "Deformer", "BlendShapeChannel", &channel, 3);
    for (id, offset) in [(5, "0,0,2"), (6, "4,0,0")] {
        file.add(id, "Geometry", "Shape", &(array("Indexes", "2") + &array("Vertices", offset)), 4);
    }
    assert_near(corners(&warned(file.load(METRES), &[]).scene)[2], [0.0, 1.0, 1.0]);
    file.animate((4, "DeformPercent", "DeformPercent"), "0,100", LINEAR, 3);
    file.assert_passes(
        2,
        &[(0.0, [0., 1., 0.]), (1.0, [0., 1., 2.]), (1.5, [2., 1., 1.]), (2.0, [4., 1., 0.])],
    );
}

#[test]
fn phong_maps_onto_parameters_and_losses_are_named() {
    let mut file = File::new("GeometricScaling 2,2,2");
    let phong = "DiffuseColor 1,0,0; DiffuseFactor 0.5; SpecularColor 1,1,1; ShininessExponent 30; \
                 TransparentColor 1,1,1; TransparencyFactor 0.25";
    file.add(3, "Material", "", &format!("ShadingModel: \"phong\"\n{}", properties(phong)), 2);
    file.add(4, "Texture", "", "RelativeFilename: \"..\\lost.png\"\n", 3).link(
        4,
        3,
        "DiffuseColor",
    );
    file.animate((2, "Visibility", "Visibility"), "1,0", STEP, 3);
    let scene = warned(file.load(METRES), &["lost.png", "animation of \"Visibility\""]).scene;
    let own = only::<Material>(&scene);
    assert_eq!((own.base_color, own.specular_roughness, own.opacity), (Vec3::X / 2.0, 0.5, 0.75));
}

#[test]
fn a_spot_faces_its_target_and_keeps_its_brightness_at_the_origin() {
    let mut file = File::new("");
    let spot = properties("LightType 2; Intensity 50; InnerAngle 30; OuterAngle 90");
    file.add(3, "Model", "Light", &properties("Lcl_Translation 4,0,0"), 0);
    file.add(4, "NodeAttribute", "Light", &spot, 3).link(2, 3, "LookAtProperty");
    let scene = warned(file.load(METRES), &["fades with the square"]).scene;
    let placed = scene.placed_nodes().unwrap();
    let (light, pose) = placed.iter().find_map(|own| Some((own.node.light?, own.pose()))).unwrap();
    assert_near(rigid(pose.opening).z_axis, [1.0, 0.0, 0.0]);
    assert_eq!(
        light.shape,
        LightShape::Sphere { radius: 0.0, cone: Some([15.0, 45.0].map(f32::to_radians)) }
    );
    assert_eq!(light.intensity / 16.0, PI as f32 / 2.0);
}

#[test]
fn broken_files_are_errors_with_a_place() {
    let (good, mut deep) = (File::new("").text(METRES), File::new(""));
    for id in 3..5000 {
        deep.add(id, "Model", "Null", "", id - 1);
    }
    for (text, cause) in [
        (good.replace("0,1,-3", "0,7,-3"), "an index is out of range"),
        (good[..good.find("0,1,-3").unwrap()].into(), "near byte"),
        (good[..good.find("Connections").unwrap()].into(), "cut short"),
        (deep.text(METRES), "deeper than the limit"),
    ] {
        assert_says(try_import("a.fbx", text, &[]).unwrap_err(), cause);
    }
}

#[test]
fn the_samples_load_whole() {
    let Some(ball) = sample("fbx/blender_279_ball_7400_binary.fbx", &[]) else { return };
    let twin = corners(&sample("obj/blender_279_ball_0_obj.obj", &["opacity of 0"; 2]).unwrap());
    assert_eq!((corners(&ball).len(), only::<Mesh>(&ball).material_count()), (twin.len(), 2));
    // The OBJ was written with Z up.
    let is_in_twin =
        |own: &DVec3| twin.iter().any(|twin| twin.distance(own.rotate_x(PI / 2.0)) < 1e-4);
    assert!(corners(&ball).iter().all(is_in_twin));

    let cube = sample("fbx/blender_293_embedded_textures_7400_binary.fbx", &[]).unwrap();
    assert_eq!((cube.iter::<Texture>().count(), only::<Material>(&cube).maps.len()), (5, 5));
    let max =
        sample("fbx/max_physical_material_properties_7500_ascii.fbx", &["anisotropy"]).unwrap();
    let own = only::<Material>(&max);
    assert_eq!([own.specular_roughness, own.base_metalness, own.coat_weight], [0.06, 0.07, 0.38]);

    let maya = sample("fbx/maya_camera_light_axes_y_up_7700_binary.fbx", &[]).unwrap();
    assert!(maya.iter::<Node>().next().unwrap().1.camera.is_some());
    let mut aimed = maya.placed_nodes().unwrap();
    aimed.retain(|own| own.node.camera.is_some() || own.node.light.is_some());
    assert_eq!(aimed.len(), 2);
    aimed.iter().for_each(|own| assert_near(rigid(own.pose().opening).z_axis, [0.0, 0.0, 1.0]));
}
