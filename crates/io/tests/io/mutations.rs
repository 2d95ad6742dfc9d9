//! Valid files, damaged at random, load or are refused in one line. What loads can be posed.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use rayon::prelude::*;
use raywright_io::{Error, Folder, SceneFile, import_ies, import_model};

use crate::samples::{data, files, models};

const NUMBERS: [&str; 9] =
    ["0", "1", "3", "-1", "65536", "4294967295", "1e38", "1e999", "0.000001"];

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let at = random.usize(..bytes.len());
    let end = bytes.len().min(at + random.usize(1..64));
    match random.u8(..8) {
        0 => bytes.truncate(at + 1),
        1 => drop(bytes.drain(at + 1..end)),
        2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        3 => bytes[at] ^= 1 << random.u8(..8),
        4 => bytes[at..end.min(at + 4)].fill(random.choice([0, 0x7f, 0xff]).unwrap()),
        kind => {
            let Some(start) = (at..bytes.len()).find(|&index| bytes[index].is_ascii_digit()) else {
                return;
            };
            let digits = bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            match kind {
                // Lengths in binary files stay right.
                5 | 6 => bytes[start] = b'0' + random.u8(..10),
                _ => drop(
                    bytes.splice(start..start + digits, random.choice(NUMBERS).unwrap().bytes()),
                ),
            }
        }
    }
}

/// Gives how many of the damaged files loaded, and how many were refused.
fn damage(
    name: &Path,
    valid: &[u8],
    read: impl Fn(Vec<u8>) -> Result<(), Error> + Sync,
) -> (usize, usize) {
    let rounds = std::env::var("RAYWRIGHT_MUTATIONS").map_or(200, |count| count.parse().unwrap());
    let rounds = (rounds * 8192 / valid.len().max(8192)).max(4);
    let loads = |&seed: &usize| {
        let (mut bytes, mut random) = (valid.to_vec(), Rng::with_seed(seed as u64));
        (0..random.u8(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(bytes)));
        let result = result.unwrap_or_else(|_| panic!("{name:?} with seed {seed}"));
        result.map_err(|error| assert!(!error.to_string().contains('\n'), "{error}")).is_ok()
    };
    let loaded = (0..rounds).into_par_iter().filter(loads).count();
    (loaded, rounds - loaded)
}

/// Mutations that all fail at once, or all change nothing, would test little.
fn assert_mixed(counts: impl Iterator<Item = (usize, usize)>) {
    let (loaded, refused) = counts.fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
    assert!(20 * loaded > refused && 20 * refused > loaded, "{loaded} and {refused}");
}

#[test]
fn models_survive() {
    let Some(data) = data() else { return };
    let paths = ["gltf", "formats"].into_iter().flat_map(|folder| models(&data.join(folder)));
    assert_mixed(paths.map(|path| {
        damage(&path, &fs::read(&path).unwrap(), |bytes| {
            let folder = Folder::new(path.parent().unwrap()).within(&data).unwrap();
            let mut import =
                import_model(path.to_str().unwrap(), &bytes, &folder, &Default::default())?;
            let clips = import.animation.default_clips();
            import.animation.pose(&mut import.scene, &clips, 0.7).unwrap();
            import.scene.placed_nodes().unwrap();
            Ok(())
        })
    }));
}

#[test]
fn draco_data_survives() {
    let Some(data) = data() else { return };
    let path = data.join("gltf/RiggedFigure/glTF-Draco/RiggedFigure0.bin");
    let json = fs::read(path.with_file_name("RiggedFigure.gltf")).unwrap();
    assert_mixed(std::iter::once(damage(&path, &fs::read(&path).unwrap(), |bytes| {
        import_model("a.gltf", &json, &|_: &str, _| Ok(bytes.clone()), &Default::default())
            .map(drop)
    })));
}

#[test]
fn profiles_survive() {
    let Some(data) = data() else { return };
    assert_mixed(files(&data.join("ies")).into_iter().map(|path| {
        damage(&path, &fs::read(&path).unwrap(), |bytes| import_ies("a.ies", &bytes).map(drop))
    }));
}

#[test]
fn scene_files_survive() {
    let valid = include_bytes!("../../../../fuzz/seeds/scene_file/shapes.toml");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    let load = |bytes| SceneFile::from_bytes(&path, bytes)?.load().map(drop);
    load(valid.to_vec()).unwrap();
    assert_mixed(std::iter::once(damage(&path, valid, load)));
}
