//! Luminaires' profiles.

use std::f32::consts::{PI, TAU};

use raywright_io::{Error, Profile, load_ies};
use raywright_scene::Texels;

use crate::fixture::assert_says;
use crate::samples::data;

fn read(text: &str) -> Result<Profile, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    load_ies(file.path())
}

/// A lamp that fades from each of `planes` at the nadir to nothing at the horizon, times 2 x 0.5.
fn lamp(angles: &str, planes: &[u32]) -> String {
    let values: String = planes.iter().map(|value| format!("{value} 0\n")).collect();
    format!(
        "IESNA91\nTILT=NONE\n1 -1 2 2 {} 1 2 0 0 0\n.5 1 9\n0 90\n{angles}\n{values}",
        planes.len()
    )
}

fn candela(Profile { candela, texture }: &Profile, down: f32, around: f32) -> f32 {
    let Texels::Floats(texels) = texture.texels() else { panic!("a profile holds floats") };
    let x = (around / 360.0 * texture.width() as f32) as u32;
    let y = (down / 180.0 * texture.height() as f32) as u32;
    texels[(y * texture.width() + x) as usize][0] * candela
}

#[test]
fn each_symmetry_fills_the_circle() {
    for (angles, planes, expected) in [
        ("0", &[80][..], [80.0; 4]),
        ("0 90", &[90, 0], [60.0, 30.0, 60.0, 30.0]),
        ("0 180", &[90, 0], [75.0, 30.0, 15.0, 60.0]),
        ("90 270", &[90, 0], [60.0, 75.0, 30.0, 15.0]),
        ("0 360", &[120, 0], [110.0, 80.0, 50.0, 20.0]),
        ("0 120 240", &[120, 0, 0], [90.0, 0.0, 0.0, 60.0]),
    ] {
        let profile = read(&lamp(angles, planes)).unwrap();
        assert_eq!(profile.candela, planes[0] as f32);
        for (around, expected) in [30.0, 120.0, 210.0, 300.0].into_iter().zip(expected) {
            let found = candela(&profile, 45.0, around);
            assert!((found - expected / 2.0).abs() < 0.8, "{angles} at {around}: {found}");
            assert_eq!(candela(&profile, 91.0, around), 0.0);
        }
    }
}

#[test]
fn tilt_tables_commas_and_old_line_endings_change_nothing() {
    let plain = lamp("0 90", &[90, 10]);
    for other in [
        plain.replace("NONE", "INCLUDE\n1\n2\n0 90\n1 0.9"),
        plain.replace(' ', ", "),
        plain.replace('\n', "\r"),
        plain.replace('\n', "\r\n") + "\x1a",
    ] {
        assert_eq!(read(&other).unwrap().texture.texels(), read(&plain).unwrap().texture.texels());
    }
}

#[test]
fn a_broken_file_is_refused_for_its_cause() {
    let good = lamp("0", &[80]);
    for (old, new, cause) in [
        ("TILT", "TOLT", "not an IES file"),
        ("80 0", "80", "ends within the candela"),
        ("80 0", "80,5 0", "more than"),
        ("80 0", "nan 0", "line 7: `nan`"),
        ("80 0", "0 0", "greatest intensity"),
        ("0 90", "90 0", "must ascend"),
        ("2 2 1 1", "2 2 1 2", "type C"),
        ("2 2 1 1", "2 0 1 1", "whole number"),
        ("2 2 1 1", "2 1e30 1 1", "ends within"),
    ] {
        assert_says(read(&good.replace(old, new)).unwrap_err(), cause);
    }
}

#[test]
fn real_luminaires_give_a_likely_share_of_their_lamps_light() {
    let Some(data) = data() else { return };
    let load = |name| load_ies(&data.join(format!("ies/{name}.ies"))).unwrap();
    assert!((load("vee").candela - 402.9 * 2.35).abs() < 0.01);
    for (name, lumens) in [
        ("bollard", 9000.0),
        ("comet", 22_000.0),
        ("medium_scatter", 1615.0),
        ("vee", 2350.0),
        ("x_arrow", 1750.0),
    ] {
        let profile = load(name);
        let cells = (0..180 * 36).map(|i| ((i / 36) as f32 + 0.5, (i % 36) as f32 * 10.0));
        let flux =
            cells.map(|(down, around)| candela(&profile, down, around) * down.to_radians().sin());
        let share = flux.sum::<f32>() * (PI / 180.0) * (TAU / 36.0) / lumens;
        assert!((0.05..1.0).contains(&share), "{name}: {share}");
    }
}

#[test]
fn one_vertical_angle_is_refused() {
    let text = "IESNA91\nTILT=NONE\n1 -1 1 1 1 1 2 0 0 0\n1 1 9\n0\n0\n100";
    assert_says(read(text).unwrap_err(), "one vertical angle");
}
