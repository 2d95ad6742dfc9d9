//! Daylight, after Preetham, Shirley and Smits, "A Practical Analytic Model for Daylight" (1999).

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};

use crate::error::Domain;
use crate::{Environment, Light, LightShape, SceneError, color, look_at};

const ROWS: u32 = 256;
/// The sun's illuminance above the atmosphere.
const SOLAR_LUX: f32 = 128_000.0;
const SOLAR_KELVIN: f32 = 5800.0;

/// A clear sky over flat ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// The sun's angle above the horizon, from 0 to pi/2.
    pub elevation: f32,
    /// The sun's bearing in radians, from -Z (north) through +X (east).
    pub azimuth: f32,
    /// From 2 for very clear air to 10 for haze.
    pub turbidity: f32,
    /// The albedo of what lies below the horizon.
    pub ground: Vec3,
}

/// The light of a [`Sky`].
#[derive(Clone, Debug)]
pub struct Daylight {
    /// The sky and the ground in nits, without the sun's disk.
    pub environment: Environment,
    /// The sun, as the air has dimmed and reddened it.
    pub sun: Light,
    /// The transform of the sun's node.
    pub world_from_sun: DAffine3,
}

impl Default for Sky {
    fn default() -> Self {
        Self { elevation: PI / 4.0, azimuth: 0.75 * PI, turbidity: 3.0, ground: Vec3::splat(0.2) }
    }
}

impl Sky {
    /// The angle across the real sun's disk, in radians.
    pub const SUN_ANGLE: f32 = 0.0093;

    /// Computes its light. Fails if a parameter is out of range.
    pub fn daylight(&self) -> Result<Daylight, SceneError> {
        self.validate()?;
        let (ring, height) = (self.elevation.cos(), self.elevation.sin());
        let to_sun = Vec3::new(ring * self.azimuth.sin(), height, -ring * self.azimuth.cos());
        let sunlight = self.sunlight();
        let scale = self.zenith() / self.gradation(1.0, FRAC_PI_2 - self.elevation);
        let sky = |direction: Vec3| {
            let value = scale * self.gradation(direction.y, direction.angle_between(to_sun));
            (value.x * color::from_chromaticity(Vec2::new(value.y, value.z))).max(Vec3::ZERO)
        };
        let above = Environment::directions(ROWS).take_while(|direction| direction.y > 0.0);
        let mut irradiance = (sunlight * height).as_dvec3();
        let mut texels = Vec::new();
        for direction in above {
            let solid_angle =
                (1.0 - direction.y.powi(2)).sqrt() * TAU * PI / (2 * ROWS * ROWS) as f32;
            let radiance = sky(direction);
            irradiance += (radiance * direction.y * solid_angle).as_dvec3();
            texels.push(radiance);
        }
        texels.resize(2 * texels.len(), self.ground * irradiance.as_vec3() / PI);
        let lux = sunlight.dot(color::LUMINANCE);
        Ok(Daylight {
            environment: Environment::new(2 * ROWS, ROWS, texels)?,
            sun: Light {
                color: sunlight / lux,
                ..Light::new(LightShape::Sun { angle: Self::SUN_ANGLE }, lux)
            },
            world_from_sun: look_at(DVec3::ZERO, -to_sun.as_dvec3()),
        })
    }

    fn validate(&self) -> Result<(), SceneError> {
        for (name, value, valid, range) in [
            ("the sun's elevation", self.elevation, 0.0..=FRAC_PI_2, "from 0 to a right angle"),
            ("turbidity", self.turbidity, 2.0..=10.0, "from 2 to 10"),
        ] {
            if !valid.contains(&value) {
                return Err(SceneError::BadValue { name, value, range });
            }
        }
        Domain::Finite.check("the sun's azimuth", &[self.azimuth])?;
        Domain::Unit.check("the ground's albedo", self.ground.as_ref())
    }

    /// Perez's function for luminance and the chromaticities x and y, at `from_sun` radians.
    fn gradation(&self, height: f32, from_sun: f32) -> Vec3 {
        let [a, b, c, d, e] = [
            ([0.1787, -0.0193, -0.0167], [-1.4630, -0.2592, -0.2608]),
            ([-0.3554, -0.0665, -0.0950], [0.4275, 0.0008, 0.0092]),
            ([-0.0227, -0.0004, -0.0079], [5.3251, 0.2125, 0.2102]),
            ([0.1206, -0.0641, -0.0441], [-2.5771, -0.8989, -1.6537]),
            ([-0.0670, -0.0033, -0.0109], [0.3703, 0.0452, 0.0529]),
        ]
        .map(|(slope, base)| Vec3::from(slope) * self.turbidity + Vec3::from(base));
        (1.0 + a * (b / height).exp())
            * (1.0 + c * (d * from_sun).exp() + e * from_sun.cos().powi(2))
    }

    /// The luminance in nits, and the chromaticities x and y, straight up.
    fn zenith(&self) -> Vec3 {
        let (t, angle) = (self.turbidity, FRAC_PI_2 - self.elevation);
        let chi = (4.0 / 9.0 - t / 120.0) * (PI - 2.0 * angle);
        let powers = Vec4::new(angle.powi(3), angle.powi(2), angle, 1.0);
        let fit = |rows: [[f32; 4]; 3]| {
            rows.iter().fold(0.0, |sum, &row| sum * t + powers.dot(row.into()))
        };
        Vec3::new(
            1000.0 * ((4.0453 * t - 4.9710) * chi.tan() - 0.2155 * t + 2.4192),
            fit([
                [0.00166, -0.00375, 0.00209, 0.0],
                [-0.02903, 0.06377, -0.03202, 0.00394],
                [0.11693, -0.21196, 0.06052, 0.25886],
            ]),
            fit([
                [0.00275, -0.00610, 0.00317, 0.0],
                [-0.04214, 0.08970, -0.04153, 0.00516],
                [0.15346, -0.26756, 0.06670, 0.26688],
            ]),
        )
    }

    /// The sun's illuminance after molecules, haze and ozone, at one wavelength for each channel.
    fn sunlight(&self) -> Vec3 {
        let micrometres = Vec3::new(0.610, 0.550, 0.465);
        let molecules = 0.008735 * micrometres.powf(-4.08);
        let haze = (0.04608 * self.turbidity - 0.04586) * micrometres.powf(-1.3);
        let ozone = 0.35 * Vec3::new(0.120, 0.085, 0.007);
        let air_mass = 1.0
            / (self.elevation.sin() + 0.15 * (3.885 + self.elevation.to_degrees()).powf(-1.253));
        SOLAR_LUX * color::black_body(SOLAR_KELVIN) * (-air_mass * (molecules + haze + ozone)).exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noon_is_bright_and_blue_and_evening_dim_and_red() {
        let at =
            |degrees: f32| Sky { elevation: degrees.to_radians(), ..Sky::default() }.daylight();
        let (noon, evening) = (at(60.0).unwrap(), at(3.0).unwrap());
        assert!((70e3..110e3).contains(&noon.sun.intensity), "{}", noon.sun.intensity);
        let zenith = noon.environment.texels()[0];
        assert!(zenith.z > 1.5 * zenith.x && (4e3..12e3).contains(&zenith.y), "{zenith}");
        assert!(evening.sun.intensity < 10e3 && evening.sun.color.x > 3.0 * evening.sun.color.z);
        // The ground is lit by the sun, and by a sky that gives a fraction of that.
        let lux = noon.environment.texels().last().unwrap().dot(color::LUMINANCE) * PI / 0.2;
        assert!((1.1..1.5).contains(&(lux / noon.sun.intensity / 0.866)), "{lux}");
        assert!(at(0.0).unwrap().sun.validate().is_ok() && at(90.0).is_ok() && at(-1.0).is_err());
    }

    #[test]
    fn the_sky_is_brightest_where_the_sun_shines_from() {
        let day = Sky { azimuth: FRAC_PI_2, ..Sky::default() }.daylight().unwrap();
        let east = Vec3::new(1.0, 1.0, 0.0).normalize();
        assert!(day.world_from_sun.z_axis.as_vec3().abs_diff_eq(east, 1e-5));
        let texels = day.environment.texels().iter().zip(Environment::directions(ROWS));
        let (_, brightest) = texels.max_by(|a, b| a.0.y.total_cmp(&b.0.y)).unwrap();
        assert!(brightest.abs_diff_eq(east, 0.02), "{brightest}");
    }
}
