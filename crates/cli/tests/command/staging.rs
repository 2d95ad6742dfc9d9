//! Stages, grounds and framing.

use std::collections::HashSet;

use crate::fixture::*;

#[test]
fn each_stage_and_angle_gives_a_well_exposed_picture_of_its_own() {
    let folder = Folder::new();
    let flags = [
        "--seed 0",
        "--stage cornell",
        "--stage dark",
        "--stage mirror",
        "--stage none",
        "--ground plane",
        "--azimuth -40",
        "--elevation 50",
        "--distance 2",
    ];
    let pictures = HashSet::<_>::from_iter(flags.map(|flag| {
        folder
            .run(&format!("render bare.gltf -o a.png --size 32x32 --spp 8 --denoise none {flag}"))
            .unwrap();
        let picture = folder.picture("a.png");
        assert!(
            picture.pixels().filter(|pixel| (60..250).contains(&pixel[1])).count() > 100,
            "{flag}"
        );
        picture.into_raw()
    }));
    assert_eq!(pictures.len(), flags.len());
    assert!(
        folder.run("render bare.gltf -o a.png --elevation 91").unwrap_err().contains("elevation")
    );
}

#[test]
fn a_cut_out_is_framed_and_has_a_shadow_unless_there_is_no_ground() {
    let folder = Folder::new();
    let shadow = |flags: &str| {
        folder.run(&format!("render bare.gltf -o a.png --size 48x48 --spp 32 --denoise none --transparent {flags}")).unwrap();
        let picture = folder.picture("a.png");
        let is_edge = |at: u32| at == 0 || at == 47;
        assert!(
            picture
                .enumerate_pixels()
                .all(|(x, y, pixel)| pixel[3] < 255 || !(is_edge(x) || is_edge(y)))
        );
        picture.pixels().filter(|pixel| pixel[3] > 20 && pixel[0] == 0).count()
    };
    assert!(shadow("--seed 0") > 30 && shadow("--ground none") == 0);
}

#[test]
fn a_faint_glow_does_not_leave_a_model_in_the_dark() {
    let folder = Folder::new();
    let model = String::from_utf8(folder.read("bare.gltf")).unwrap();
    let glow = r#"0}, "material": 0}]}], "materials": [{"emissiveFactor": [0.01, 0, 0]}],"#;
    folder.write("glow.gltf", &model.replace("0}}]}],", glow));
    folder.run("render glow.gltf -o a.exr --size 8x8 --spp 4").unwrap();
    assert!(folder.brightest("a.exr") > 0.3);
}

#[test]
fn neither_a_ground_nor_a_wall_hides_the_model_or_the_transparency() {
    let folder = Folder::new();
    for flags in
        ["--elevation -30", "--stage mirror", "--stage dark --elevation -30", "--stage dark"]
    {
        folder
            .run(&format!("render bare.gltf -o a.png --size 32x32 --spp 8 --transparent {flags}"))
            .unwrap();
        let solid = folder.picture("a.png").pixels().filter(|pixel| pixel[3] == 255).count();
        assert!((100..512).contains(&solid), "{flags}: {solid}");
    }
    folder
        .run("render bare.gltf -o a.png --size 32x32 --spp 8 --stage cornell --azimuth 180")
        .unwrap();
    let [red, green, ..] = folder.picture("a.png")[(3, 16)].0;
    assert!(green > 40 && green > red, "the green wall is now on the left");
}
