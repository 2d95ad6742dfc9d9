//! Reads the photometry of a luminaire from an IES LM-63 file.

use std::path::Path;

use raywright_scene::{Texels, Texture};

use crate::Error;
use crate::error::{Fault, refuse};
use crate::input::read_file;

/// Texels along each angle that the light varies with: half a degree down, and one around.
const STEPS: u32 = 360;

/// How a luminaire's intensity depends on direction.
#[derive(Clone, Debug, PartialEq)]
pub struct Profile {
    /// The intensity in the brightest direction, for [`Light::intensity`](raywright_scene::Light).
    pub candela: f32,
    /// The share of it in each direction, for [`Light::texture`](raywright_scene::Light). The
    /// luminaire's nadir is -Z, and its horizontal angle 0 is +X.
    pub texture: Texture,
}

/// Reads an IES file of any edition, with photometry of type C.
pub fn load_ies(path: &Path) -> Result<Profile, Error> {
    import_ies(path, &read_file(path)?)
}

/// The same from memory. `name` stands in errors.
pub fn import_ies(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Profile, Error> {
    // Only the header, which is not used, has text, and that in any encoding.
    let table = Table::parse(&String::from_utf8_lossy(bytes));
    table.and_then(|table| table.profile()).map_err(|fault| fault.in_file(name.as_ref()))
}

/// Angles are in degrees.
struct Table {
    vertical: Vec<f32>,
    horizontal: Vec<f32>,
    /// For each horizontal angle, the values at all vertical ones.
    candela: Vec<f32>,
}

/// The words after the header, each with the number of its line.
struct Numbers<I>(I);

impl<'a, I: Iterator<Item = (usize, &'a str)>> Numbers<I> {
    fn next(&mut self, what: &str) -> Result<f32, Fault> {
        let Some((line, word)) = self.0.next() else { refuse!("the file ends within {what}") };
        match word.parse::<f32>() {
            Ok(value) if value.is_finite() => Ok(value),
            _ => refuse!("line {line}: `{word}` in {what} is not a number"),
        }
    }

    fn list(&mut self, count: usize, what: &str) -> Result<Vec<f32>, Fault> {
        (0..count).map(|_| self.next(what)).collect()
    }

    fn count(&mut self, what: &str) -> Result<usize, Fault> {
        match self.next(what)? {
            count if count >= 1.0 && count.fract() == 0.0 => Ok(count as usize),
            count => refuse!("{what} is {count}, but must be a whole number above 0"),
        }
    }

    fn angles(&mut self, count: usize, most: f32, what: &str) -> Result<Vec<f32>, Fault> {
        let angles = self.list(count, what)?;
        if !(angles.is_sorted() && angles[0] >= 0.0 && angles[count - 1] <= most) {
            refuse!("{what} must ascend, and lie from 0 to {most}");
        }
        Ok(angles)
    }
}

impl Table {
    fn parse(text: &str) -> Result<Self, Fault> {
        let mut lines = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
        let Some(tilt) = lines.find_map(|(_, line)| {
            let (key, value) = line.split_once('=')?;
            key.trim().eq_ignore_ascii_case("TILT").then_some(value.trim())
        }) else {
            refuse!("not an IES file: no line starts with TILT=");
        };
        let mut numbers = Numbers(lines.flat_map(|(number, line)| {
            // DOS ends a file with 0x1a.
            let words = line.split(|c: char| c.is_whitespace() || c == ',' || c == '\x1a');
            words.filter(|word| !word.is_empty()).map(move |word| (number, word))
        }));
        if tilt.eq_ignore_ascii_case("INCLUDE") {
            numbers.next("the tilt table")?;
            let pairs = numbers.count("the number of tilt angles")?;
            numbers.list(pairs.saturating_mul(2), "the tilt table")?;
        }
        numbers.list(2, "the lamps")?;
        let multiplier = numbers.next("the multiplier")?;
        let rows = numbers.count("the number of vertical angles")?;
        let columns = numbers.count("the number of horizontal angles")?;
        let kind = numbers.next("the photometric type")?;
        if kind != 1.0 {
            refuse!("the photometric type is {kind}, and only 1 (type C) is supported");
        }
        numbers.list(4, "the luminaire's size")?;
        let ballast = numbers.list(3, "the ballast's figures")?[0];
        if rows < 2 {
            refuse!("with one vertical angle, the light covers no directions");
        }
        let vertical = numbers.angles(rows, 180.0, "the vertical angles")?;
        let horizontal = numbers.angles(columns, 360.0, "the horizontal angles")?;
        let candela = numbers.list(rows.saturating_mul(columns), "the candela values")?;
        if numbers.next("").is_ok() {
            refuse!("there are more than the {rows} x {columns} candela values announced");
        }
        // Measurements dip a little below 0.
        let candela = candela.iter().map(|value| (value * multiplier * ballast).max(0.0)).collect();
        Ok(Self { vertical, horizontal, candela })
    }

    fn profile(&self) -> Result<Profile, Fault> {
        let candela = self.candela.iter().copied().fold(0.0, f32::max);
        if !candela.is_normal() {
            refuse!("the greatest intensity is {candela}, but must be finite and above 0");
        }
        let width = if self.horizontal.len() == 1 { 1 } else { STEPS };
        let texels = (0..width * STEPS).map(|index| {
            let around = ((index % width) as f32 + 0.5) * 360.0 / width as f32;
            let down = ((index / width) as f32 + 0.5) * 180.0 / STEPS as f32;
            let share = self.intensity(down, around) / candela;
            [share, share, share, 1.0]
        });
        let texture = Texture::new(width, STEPS, Texels::Floats(texels.collect()))?;
        Ok(Profile { candela, texture })
    }

    fn intensity(&self, down: f32, around: f32) -> f32 {
        let Some((row, t)) = locate(&self.vertical, down) else { return 0.0 };
        let plane = |column: usize| {
            let values = &self.candela[column * self.vertical.len() + row..];
            values[0] + (values[1] - values[0]) * t
        };
        let end = self.horizontal.len() - 1;
        let (first, last) = (self.horizontal[0], self.horizontal[end]);
        // The range of the angles says which planes the luminaire is symmetric about.
        let mirrored = |angle: f32, plane: f32| plane - (plane - angle).abs();
        let around = match (first, last) {
            _ if first == last => return plane(0),
            (0.0, 90.0) => mirrored(mirrored(around, 180.0), 90.0),
            (0.0, 180.0) => mirrored(around, 180.0),
            (90.0, 270.0) => 90.0 + mirrored((around + 270.0) % 360.0, 180.0),
            _ => around,
        };
        let (from, to, t) = match locate(&self.horizontal, around) {
            Some((column, t)) => (column, column + 1, t),
            None => (end, 0, (around - last).rem_euclid(360.0) / (first + 360.0 - last)),
        };
        plane(from) + (plane(to) - plane(from)) * t
    }
}

/// The interval of `angles` that holds `angle`, and how far along it that is.
fn locate(angles: &[f32], angle: f32) -> Option<(usize, f32)> {
    let index = angles.partition_point(|&other| other <= angle).checked_sub(1)?;
    Some((index, (angle - angles[index]) / (angles.get(index + 1)? - angles[index])))
}
