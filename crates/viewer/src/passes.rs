//! Colours for the passes that are not light.

use raywright::scene::glam::Vec3;
use raywright::{Aov, Channel, Values};

/// The pixels of motion that are halfway to a full colour.
const MOTION_SCALE: f32 = 4.0;

/// Opaque sRGB for the `channels` of one pass.
pub fn colours(pass: Aov, channels: &[Channel]) -> Vec<[u8; 4]> {
    let mut planes = Vec::new();
    for channel in channels {
        match &channel.values {
            Values::Floats(values) => planes.push(&values[..]),
            Values::Integers(_) => return ids(channels),
        }
    }
    let pixels = (0..planes.first().map_or(0, |plane| plane.len())).map(|i| match planes[..] {
        [x, y, z] => Vec3::new(x[i], y[i], z[i]),
        [x, y] => Vec3::new(x[i], y[i], 0.0),
        _ => Vec3::splat(planes[0][i]),
    });
    let hits = pixels.clone().filter(|&own| own != Vec3::ZERO);
    let (low, high) =
        hits.fold((Vec3::MAX, Vec3::MIN), |(low, high), own| (low.min(own), high.max(own)));
    let share = |own: Vec3| (own - low) / (high - low).max(Vec3::splat(f32::MIN_POSITIVE));
    let colour = |own: Vec3| match pass {
        Aov::Motion => own / (own.abs() + MOTION_SCALE) * 0.5 + 0.5,
        _ if own == Vec3::ZERO => own,
        // By the reciprocal, so that a far horizon leaves some range for what is near.
        Aov::Depth | Aov::Distance => 1.0 - 0.85 * share(own) * high / own,
        Aov::Position => share(own),
        Aov::Normal => own * 0.5 + 0.5,
        Aov::Albedo => own.map(srgb_from_linear),
        Aov::Uv => own.fract_gl(),
        _ => own,
    };
    pixels
        .map(|own| (colour(own).extend(1.0) * 255.0 + 0.5).to_array().map(|own| own as u8))
        .collect()
}

fn srgb_from_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// A colour for each combination of ids, and black for none.
fn ids(channels: &[Channel]) -> Vec<[u8; 4]> {
    let mut hashes = Vec::<u32>::new();
    for channel in channels {
        let Values::Integers(ids) = &channel.values else { continue };
        hashes.resize(ids.len(), 0);
        for (hash, &id) in hashes.iter_mut().zip(ids) {
            // Knuth's multiplier, which keeps 0 and scatters neighbours.
            let mixed = (*hash ^ id).wrapping_mul(0x9e37_79b9);
            *hash = mixed ^ (mixed >> 15);
        }
    }
    let bright = |hash: u32| if hash == 0 { 0 } else { hash | 0x0020_2020 };
    hashes.into_iter().map(|hash| (bright(hash) | 0xff00_0000).to_le_bytes()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(pass: Aov, values: Values) -> Vec<[u8; 4]> {
        colours(pass, &[Channel { name: String::new(), values }])
    }

    #[test]
    fn near_is_white_and_nothing_is_black() {
        let shown = of(Aov::Depth, Values::Floats(vec![0.0, 2.0, 4.0, 1e6]));
        assert_eq!(Vec::from_iter(shown.iter().map(|own| own[0])), [0, 255, 147, 38]);
        assert_eq!(of(Aov::Depth, Values::Floats(vec![3.0])), [[255; 4]]);
    }

    #[test]
    fn ids_have_colours_of_their_own() {
        let shown = of(Aov::Material, Values::Integers(vec![0, 1, 2, 1]));
        assert_eq!((shown[0], shown[1]), ([0, 0, 0, 255], shown[3]));
        assert_ne!(shown[1], shown[2]);
    }
}
