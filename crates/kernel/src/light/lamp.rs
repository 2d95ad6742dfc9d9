//! A light that is no mesh: a point, a sphere, a rectangle or a disk.
//!
//! A sun is a sphere one unit from the origin, in a tree of its own, and is always seen from there.

use std::f32::consts::{FRAC_1_PI, PI, TAU};

use raywright_lanes::{Float, Lanes, Mask, Uint, Value, kernel};

use super::LightSample;
use super::emitter::solid_angle_pdf;
use crate::context::Store;
use crate::material::texture::Map;
use crate::math::{Mat3, Rgb, TINY, Vec2, Vec3};
use crate::sampling::warp;

/// The bits of [`Lamp::flags`], beside [`LAMP`](crate::material::flags::LAMP).
pub mod flags {
    /// It is a rectangle.
    pub const RECTANGLE: u32 = 1 << 12;
    /// It is a disk.
    pub const DISK: u32 = 1 << 13;
    /// The camera does not see it.
    pub const HIDDEN: u32 = 1 << 14;
}

/// A smaller solid angle counts as this much, with the light's power kept.
const LEAST_SOLID_ANGLE: f32 = 1e-11;

/// A lamp in render space. Its flags lie where an [`Emitter`](super::emitter::Emitter)'s do.
#[derive(Clone, Copy, Value)]
pub struct Lamp<L: Lanes> {
    /// Its centre.
    pub centre: Vec3<L>,
    /// Its own X and Y, and the direction in which it shines: unit vectors.
    pub axes: Mat3<L>,
    /// A flat lamp's radiance, or a sphere's intensity.
    pub light: Rgb<L>,
    /// Half its sides, or its radius twice.
    pub size: Vec2<L>,
    /// Its [`flags`].
    pub flags: Uint<L>,
    /// The address of its [`Map`], or 0.
    pub map: Uint<L>,
    /// The scale and the offset that take a cosine from its axis to 0 and 1 at the edges of its cone.
    pub cone: Vec2<L>,
}

#[kernel]
impl<L: Lanes> Lamp<L> {
    /// Whether it is a rectangle or a disk.
    pub fn is_flat(&self) -> Mask<L> {
        self.flags.has(flags::RECTANGLE | flags::DISK)
    }

    /// The area of a flat one.
    pub fn area(&self) -> Float<L> {
        self.size.x
            * self.size.y
            * self.flags.has(flags::DISK).select(Float::of(PI), Float::of(4.0))
    }

    /// One minus the cosine of the angle that a sphere's radius spans, from this squared distance.
    fn cap(&self, distance_squared: Float<L>) -> Float<L> {
        let sine_squared = (self.size.x.squared() / distance_squared.max(TINY)).min(1.0);
        sine_squared / (1.0 + (1.0 - sine_squared).sqrt())
    }

    /// Samples a sphere by solid angle, and a flat lamp by area.
    #[kernel(call)]
    pub fn sample(
        &self,
        store: Store<'_, L>,
        active: Mask<L>,
        from: Vec3<L>,
        u: Vec2<L>,
    ) -> LightSample<L> {
        let (toward, disk) = (self.centre - from, warp::disk(u));
        let on_lamp =
            self.flags.has(flags::DISK).select(disk, u.map(|u| u.mul_add(2.0, -1.0))) * self.size;
        let cap = self.cap(toward.length_squared());
        let drop = disk.x.mul_add(disk.x, disk.y.squared()) * cap;
        let aside = disk * (cap * (2.0 - drop)).sqrt();
        let in_cone =
            Mat3::around(toward.normalize()).apply(Vec3::new(aside.x, aside.y, 1.0 - drop));
        let direction = self.is_flat().select(
            self.axes.x.mul_add(on_lamp.x, self.axes.y.mul_add(on_lamp.y, toward)),
            in_cone,
        );
        self.seen(store, active, from, direction.normalize()).1
    }

    /// Whether the ray from `from` along `direction` meets it, and what sampling it would say of that.
    #[kernel(call)]
    pub fn seen(
        &self,
        store: Store<'_, L>,
        active: Mask<L>,
        from: Vec3<L>,
        direction: Vec3<L>,
    ) -> (Mask<L>, LightSample<L>) {
        let (toward, ray) =
            (self.axes.apply_transposed(self.centre - from), self.axes.apply_transposed(direction));
        let ((meets, distance), scale, pdf, uv) = active.branch(
            self.is_flat(),
            |_| {
                let distance = toward.z / ray.z.min(-1e-12);
                let x = (ray.x * distance - toward.x) / self.size.x;
                let y = (ray.y * distance - toward.y) / self.size.y;
                let reach = self
                    .flags
                    .has(flags::DISK)
                    .select(x.mul_add(x, y.squared()), x.abs().max(y.abs()));
                let faces = toward.z.lt(0.0) & ray.z.lt(0.0);
                let uv = Vec2::new(x, y).map(|own| own.mul_add(-0.5, 0.5));
                (
                    (reach.le(1.0), distance),
                    faces.keep(Float::of(1.0)),
                    solid_angle_pdf(self.area(), distance, ray.z),
                    uv,
                )
            },
            |_| {
                let (distance_squared, along) = (toward.length_squared(), toward.dot(ray));
                let (cap, depth_squared) = (
                    self.cap(distance_squared),
                    self.size.x.squared() - toward.cross(ray).length_squared(),
                );
                let pdf = 1.0 / (TAU * cap).max(LEAST_SOLID_ANGLE);
                // The radiance, times the solid angle, is what the intensity gives.
                let spot = (-ray.z).mul_add(self.cone.x, self.cone.y).clamp(0.0, 1.0).squared();
                let scale = (spot * 2.0 / ((2.0 - cap) * distance_squared).max(1e-15)) * pdf;
                let ring = ray.x.mul_add(ray.x, ray.y.squared()).sqrt();
                let uv =
                    Vec2::new((-ray.y).atan2(-ray.x) * (1.0 / TAU), ring.atan2(-ray.z) * FRAC_1_PI);
                let is_outside = distance_squared.gt(self.size.x.squared());
                (
                    (depth_squared.gt(0.0) & along.gt(0.0), along - depth_squared.safe_sqrt()),
                    is_outside.keep(scale),
                    pdf,
                    uv,
                )
            },
        );
        let mut radiance = self.light * scale;
        if store.features.textures {
            radiance = active.when(self.map.ne(0) & scale.gt(0.0), radiance, |active| {
                radiance
                    * store
                        .memory
                        .load::<Map<L>>(active, self.map)
                        .look_up(store.memory, active, uv, Float::of(0.0))
                        .rgb
            });
        }
        // A lamp that lies on a wall must not be shadowed by it.
        let clearance = (distance + self.centre.abs().max_element()) * (32.0 * f32::EPSILON);
        let cosine = self.is_flat().select(-ray.z, Float::of(1.0));
        (meets, LightSample { direction, distance, radiance, pdf, clearance, cosine })
    }
}
