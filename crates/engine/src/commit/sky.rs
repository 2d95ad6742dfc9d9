//! Packing the environment and the surroundings.

use glam::{DVec3, Mat3, Vec3};
use raywright_kernel::light::background::{self, kind};
use raywright_kernel::light::{Lights, environment};
use raywright_kernel::math::{self, Rgb};
use raywright_kernel::medium::{Fog, Medium};
use raywright_lanes::{Float, Mask, Scalar, Uint, Value, pack};
use raywright_scene::{Background, Revision, Scene, Surroundings, TextureMap, Wrap};

use super::Space;
use super::grove::Grove;
use super::textures::Textures;
use crate::heap::{Block, Heap};
use crate::workshop::Workshop;

#[derive(Default)]
pub struct Sky {
    pub surroundings: Surroundings,
    environment: Block,
    /// Made when a mode first needs them.
    blurs: Block,
    size: (u32, u32),
    is_worth_sampling: bool,
    /// The map of the background's picture.
    plate: Block,
}

impl Sky {
    /// Returns whether anything changed.
    pub fn update(
        &mut self,
        heap: &mut Heap,
        scene: &Scene,
        since: Option<Revision>,
        textures: &Textures,
    ) -> bool {
        let is_edited = scene.environment_edited_since(since);
        if is_edited {
            heap.free(std::mem::take(&mut self.blurs));
            let source = scene.environment();
            let packed =
                source.map(|source| environment::build(source.width() as usize, source.texels()));
            heap.replace(
                &mut self.environment,
                packed.as_ref().map_or(&[], |packed| &packed.quads),
            );
            self.size = source.map_or((0, 0), |source| (source.width(), source.height()));
            self.is_worth_sampling = packed.is_some_and(|packed| packed.worth_sampling);
        }
        let old = std::mem::replace(&mut self.surroundings, *scene.surroundings());
        if old.background != self.surroundings.background {
            let mut quads = Vec::new();
            if let Background::Picture(texture) = self.surroundings.background {
                pack(
                    super::recipe::map(
                        &TextureMap { wrap: [Wrap::Clamp; 2], ..TextureMap::new(texture) },
                        textures,
                    ),
                    &mut quads,
                );
            }
            heap.replace(&mut self.plate, &quads);
        }
        is_edited || old != self.surroundings
    }

    pub fn blurs(&self) -> Option<u32> {
        Some(self.blurs.address()).filter(|&address| address != 0 || self.size.0 == 0)
    }

    pub fn blur(&mut self, shop: &mut Workshop) {
        if self.blurs().is_none() {
            let (width, height) = (self.size.0 as usize, self.size.1 as usize);
            let texels =
                &shop.heap.quads()[self.environment.address() as usize..][..width * height];
            let quads = crate::threads::run(&shop.threads, || super::blur::all(texels, width));
            self.blurs = shop.heap.insert(&quads);
        }
    }

    pub fn has_picture(&self) -> bool {
        self.plate.address() != 0
    }

    pub fn is_sampled(&self) -> bool {
        self.is_worth_sampling && self.surroundings.strength > 0.0
    }

    pub fn lights(&self, near: &Grove, suns: &Grove) -> Lights<Scalar> {
        let Surroundings { strength, rotation, ambient, .. } = self.surroundings;
        Lights {
            environment: environment::Environment {
                address: Uint::of(self.environment.address()),
                width: Uint::of(self.size.0),
                height: Uint::of(self.size.1),
                rotation: math::Mat3::of(Mat3::from_quat(rotation.normalize())),
                strength: Float::of(strength),
            },
            ambient: Rgb::of(ambient),
            near: near.root(),
            suns: suns.root(),
        }
    }

    pub fn background(&self, space: Space) -> background::Background<Scalar> {
        let hides_ambient = Mask::of(self.surroundings.hides_ambient);
        let of_kind = |kind: u32| background::Background {
            kind: Uint::of(kind),
            hides_ambient,
            ..Value::zero()
        };
        let plate = |color: Vec3| background::Background {
            color: Rgb::of(color),
            map: Uint::of(self.plate.address()),
            ..of_kind(kind::PLATE)
        };
        match self.surroundings.background {
            Background::Environment => of_kind(kind::ENVIRONMENT),
            Background::Transparent => of_kind(kind::TRANSPARENT),
            Background::Color(color) => plate(color),
            Background::Picture(_) => plate(Vec3::ONE),
            Background::Ground { height, radius } => background::Background {
                centre: point(space, DVec3::ZERO),
                radius: length(space, radius),
                height: length(space, height),
                ..of_kind(kind::GROUND)
            },
        }
    }

    pub fn fog(&self, space: Space) -> Fog<Scalar> {
        self.surroundings.fog.map_or(Fog::zero(), |fog| Fog {
            medium: Medium {
                extinction: Rgb::of(fog.density),
                ior: Float::of(1.0),
                albedo: Rgb::of(fog.albedo),
                anisotropy: Float::of(fog.anisotropy),
            },
            centre: point(space, fog.centre),
            radius: length(space, fog.radius),
        })
    }
}

fn point(space: Space, world: DVec3) -> math::Vec3<Scalar> {
    math::Vec3::of(space.point(world).as_vec3())
}

fn length(space: Space, world: f32) -> Float<Scalar> {
    Float::of((f64::from(world) / space.unit).min(1e15) as f32)
}
