//! What each stage is built of. Lengths are in radii of the model's bounds, or in half sides of the box.

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::{Framing, Ground, Stage};
use crate::{
    Background, Bounds, Environment, Handle, Light, LightShape, Material, Mesh, Node, Scene,
    look_at, shapes,
};

/// Half the side of a floor. A much larger one would lose the precision of its contact shadows.
const FLOOR: f32 = 400.0;

impl Stage {
    pub(super) fn ground(self) -> Ground {
        match self {
            Self::Studio => Ground::Catcher,
            Self::Dark | Self::Mirror => Ground::Plane,
            Self::Cornell | Self::None => Ground::None,
        }
    }

    /// From where it is usually seen.
    pub fn framing(self) -> Framing {
        match self {
            Self::Cornell => Framing { azimuth: 0.0, elevation: 0.0, distance: 0.8 },
            _ => Framing::default(),
        }
    }
}

/// The Cornell box around a model, in which that can turn.
pub(super) fn room(bounds: Bounds) -> Bounds {
    let sides = bounds.high - bounds.low;
    let half = (0.58 * sides.with_y(0.0).length()).max(0.7 * sides.y);
    let low = (bounds.centre() - half).with_y(bounds.low.y);
    Bounds { low, high: low + 2.0 * half }
}

/// `toward_camera` turns the lamps, so that any view is lit from its upper left.
pub(super) fn build(
    scene: &mut Scene,
    root: Handle<Node>,
    (stage, ground): (Stage, Ground),
    bounds: Bounds,
    toward_camera: DVec3,
) {
    let size = if stage == Stage::Cornell {
        room(bounds).size() / 2.0
    } else {
        bounds.low.distance(bounds.high) / 2.0
    };
    // A little below the model, so that a flat underside does not fight with the floor.
    let foot = DAffine3::from_translation(bounds.centre().with_y(bounds.low.y - 2e-4 * size));
    let part = |scene: &mut Scene, name: &str, mesh: Mesh, material: Material| {
        let (mesh, material) =
            (scene.add(mesh), scene.add(Material { name: name.into(), ..material }));
        let transform = foot * DAffine3::from_scale(DVec3::splat(size));
        scene.add(Node {
            name: name.into(),
            parent: Some(root),
            transform,
            ..Node::object(mesh, material)
        });
    };
    let lamp = |scene: &mut Scene, pose: DAffine3, sides: Vec2, nits: f32| {
        let light = Light::new(LightShape::Rectangle { size: sides * size as f32 }, nits);
        let light = Some(Light { is_visible: stage == Stage::Cornell, ..light });
        scene.add(Node {
            name: "stage lamp".into(),
            parent: Some(root),
            transform: pose,
            light,
            ..Node::default()
        });
    };
    let floor = match stage {
        Stage::Dark => Material {
            base_color: Vec3::splat(0.015),
            specular_weight: 0.15,
            specular_roughness: 0.35,
            ..Material::default()
        },
        Stage::Mirror => Material::metal(Vec3::splat(0.25), 0.04),
        _ => Material::matte(Vec3::splat(0.6)),
    };
    if ground != Ground::None {
        let mesh = shapes::quad(Vec3::ZERO, Vec3::X * FLOOR, Vec3::NEG_Z * FLOOR);
        part(
            scene,
            "ground",
            mesh,
            Material { catches_shadows: ground == Ground::Catcher, ..floor },
        );
    }
    match stage {
        Stage::Studio | Stage::Mirror if scene.environment().is_none() => {
            scene.set_environment(Some(Environment::studio()));
            let background = &mut scene.surroundings_mut().background;
            if stage == Stage::Studio
                && ground != Ground::Plane
                && *background == Background::Environment
            {
                *background = Background::Color(Vec3::splat(0.56));
            }
        }
        Stage::Dark => {
            let azimuth = toward_camera.x.atan2(toward_camera.z);
            for (place, sides, nits) in [
                ((-2.2, 3.2, 2.6), (2.4, 2.4), 11.0),
                ((3.4, 1.6, -2.2), (0.9, 3.0), 14.0),
                ((-3.6, 1.4, -2.0), (0.9, 3.0), 8.0),
            ] {
                let eye = bounds.centre() + DVec3::from(place).rotate_y(azimuth) * size;
                lamp(scene, look_at(eye, bounds.centre()), sides.into(), nits);
            }
        }
        Stage::Cornell => {
            let ([x, y, z], white) = (Vec3::AXES, Vec3::splat(0.73));
            for (centre, right, up, color) in [
                (Vec3::ZERO, x, -z, white),
                (2.0 * y, x, z, white),
                (y - z, x, y, white),
                (y - x, -z, y, Vec3::new(0.65, 0.05, 0.05)),
                (y + x, z, y, Vec3::new(0.12, 0.45, 0.15)),
            ] {
                part(
                    scene,
                    "wall",
                    shapes::quad(centre, right, up),
                    Material { hides_back: true, ..Material::matte(color) },
                );
            }
            let down = DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2);
            lamp(
                scene,
                foot * DAffine3::from_translation(DVec3::new(0.0, 1.99, 0.45) * size) * down,
                Vec2::splat(0.7),
                20.0,
            );
        }
        Stage::Studio | Stage::Mirror | Stage::None => {}
    }
}
