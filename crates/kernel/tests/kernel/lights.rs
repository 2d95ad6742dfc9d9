//! The environment, emitting triangles and their tree, against their densities.

use std::collections::BTreeMap;

use glam::Vec3;
use raywright_kernel::light::emitter::{Emitter, solid_angle_pdf};
use raywright_kernel::light::environment::{self, Environment};
use raywright_kernel::light::lamp::{Lamp, flags};
use raywright_kernel::light::tree::{self, Bounds, Id, Receiver, Tree};
use raywright_kernel::math::{Mat3, Vec2};
use raywright_lanes::{Float, Memory, Quad, Scalar, Uint, Value, pack};

use crate::chi_square::{SAMPLES, counts_fit, fits_sphere};
use crate::{Random, all, lanes, store};

fn emitter(corner: Vec3, first: Vec3, second: Vec3, index: u32) -> Emitter<Scalar> {
    Emitter {
        corner: lanes(corner),
        edges: (lanes(first), lanes(second)),
        normal: lanes(first.cross(second).normalize()),
        radiance: lanes(Vec3::splat(1.0 + (index % 7) as f32)),
        area: Float::of(first.cross(second).length() / 2.0),
        triangle: Uint::of(index),
        ..Emitter::zero()
    }
}

#[test]
fn environments_of_any_size_follow_their_density() {
    for (width, height) in [(64, 32), (37, 19), (3, 1)] {
        let texel = |i: u32| Vec3::splat(((i * i + 3 * i) % 11).pow(3) as f32);
        let packed =
            environment::build(width as usize, &Vec::from_iter((0..width * height).map(texel)));
        assert!(packed.worth_sampling);
        let memory = Memory::<Scalar>(&packed.quads);
        let (address, width, height) = (Uint::of(0), Uint::of(width), Uint::of(height));
        let light = Environment {
            address,
            width,
            height,
            rotation: Mat3::of(glam::Mat3::from_rotation_x(0.4)),
            strength: Float::of(2.0),
        };
        let density = |direction| light.evaluate(memory, all(), lanes(direction)).1.get();
        let mut disagreements = 0;
        let sample = |random: &mut Random| {
            let sample = light.sample(memory, all(), random.point());
            let direction = sample.direction.get();
            disagreements +=
                usize::from((sample.pdf.get() / density(direction) - 1.0).abs() > 1e-3);
            Some(direction)
        };
        assert!(fits_sphere(sample, density), "{} across", width.get());
        // Rounding can put a direction on the other side of a texel's edge.
        assert!(disagreements < SAMPLES / 2000, "{disagreements}");
    }
}

#[test]
fn a_triangle_follows_its_density() {
    let (corner, first, second) =
        (Vec3::new(-1.0, -0.7, 0.8), Vec3::new(0.3, 2.0, 0.1), Vec3::new(2.2, 0.4, 0.0));
    let (light, normal) = (emitter(corner, first, second, 0), first.cross(second).normalize());
    let sample = |random: &mut Random| {
        Some(light.sample(store(&[]), all(), lanes(Vec3::ZERO), random.point()).direction.get())
    };
    let density = |direction: Vec3| {
        let solved = glam::Mat3::from_cols(-first, -second, direction).inverse() * corner;
        let (distance, cosine) = (Float::of(solved.z), Float::of(direction.dot(normal)));
        let inside = solved.min_element() > 0.0 && solved.x + solved.y < 1.0;
        if inside { solid_angle_pdf(light.area, distance, cosine).get() } else { 0.0 }
    };
    assert!(fits_sphere(sample, density));
}

#[test]
fn each_lamp_follows_its_density() {
    for (kind, height) in [(0, 1.5), (flags::RECTANGLE, 0.9), (flags::DISK, 1.5)] {
        let lamp = Lamp::<Scalar> {
            centre: lanes(Vec3::new(2.0, 0.3, 0.4)),
            axes: Mat3::of(glam::Mat3::from_rotation_y(-1.2)),
            light: lanes(Vec3::ONE),
            size: Vec2::of(glam::vec2(1.5, height)),
            flags: Uint::of(kind),
            ..Lamp::zero()
        };
        let sample = |random: &mut Random| {
            Some(lamp.sample(store(&[]), all(), lanes(Vec3::ZERO), random.point()).direction.get())
        };
        let density = |direction| {
            let (meets, light) = lamp.seen(store(&[]), all(), lanes(Vec3::ZERO), lanes(direction));
            meets.keep(light.pdf).get()
        };
        assert!(fits_sphere(sample, density), "{kind}");
    }
}

/// A tree, packed as it changes.
#[derive(Default)]
struct Packed {
    tree: Tree,
    emitters: BTreeMap<Id, Emitter<Scalar>>,
    heap: Vec<Quad>,
}

fn address(id: Id) -> u32 {
    (id + 1) * tree::NODE_QUADS
}

impl Packed {
    fn add(&mut self, emitter: Emitter<Scalar>) {
        self.emitters.insert(self.tree.add(Bounds::of(&emitter)), emitter);
    }

    /// Returns whether it was built anew.
    fn settle(&mut self) -> bool {
        let (stale, rebuilt) = self.tree.settle();
        self.heap.resize(address(self.tree.ids() as Id) as usize, [0; 4]);
        for id in stale {
            let mut quads = Vec::new();
            self.tree.pack(id, address, &mut quads);
            self.emitters.get(&id).into_iter().for_each(|&emitter| pack(emitter, &mut quads));
            self.heap[address(id) as usize..][..quads.len()].copy_from_slice(&quads);
        }
        rebuilt
    }

    fn assert_sound(&self) {
        let (memory, root) = (Memory::<Scalar>(&self.heap), self.tree.root(address).link);
        let mut random = Random(7);
        for (position, normal) in
            [(Vec3::ZERO, Vec3::Y), (Vec3::X * 30.0, -Vec3::X), (Vec3::ONE, Vec3::ZERO)]
        {
            let receiver = Receiver { position: lanes(position), normal: lanes(normal) };
            let mut expected = vec![0.0; self.tree.ids()];
            for (&id, emitter) in &self.emitters {
                let chance =
                    tree::probability(memory, all(), receiver, Uint::of(address(id))).get();
                let toward = emitter.corner.get() - position;
                let shines = toward.dot(normal) >= 0.0 && toward.dot(emitter.normal.get()) < 0.0;
                assert!(chance > 0.0 || !shines);
                expected[id as usize] = f64::from(chance) * SAMPLES as f64;
            }
            let mut counts = vec![0.0; expected.len()];
            for _ in 0..SAMPLES {
                let pick =
                    tree::pick(memory, all(), root, receiver, random.number(), random.bits());
                if pick.probability.get() > 0.0 {
                    let id = (pick.emitter.get() / tree::NODE_QUADS - 1) as usize;
                    let stated = f64::from(pick.probability.get()) * SAMPLES as f64;
                    assert!((stated / expected[id] - 1.0).abs() < 1e-5);
                    counts[id] += 1.0;
                }
            }
            assert!(counts_fit(&counts, &expected));
        }
    }
}

#[test]
fn the_tree_picks_by_its_probabilities_and_skips_no_light_however_it_was_edited() {
    let mut random = Random(7);
    let mut vector = || Vec3::from_array([(); 3].map(|()| 2.0 * random.number().get() - 1.0));
    let mut any = |index| emitter(8.0 * vector(), vector(), vector(), index);
    let mut packed = Packed::default();
    (0..300).for_each(|index| packed.add(any(index)));
    assert!(packed.settle());
    packed.assert_sound();
    for step in 0..200 {
        let (&id, _) = packed.emitters.iter().nth(step as usize * 37 % 250).unwrap();
        packed.emitters.remove(&id);
        if step % 2 == 0 {
            packed.tree.remove(id);
        } else {
            packed.tree.set(id, Bounds::of(packed.emitters.entry(id).or_insert(any(step))));
        }
        // A row, one after another, would make a chain.
        packed.add(emitter(Vec3::X * (9.0 + step as f32), Vec3::Z, Vec3::Y, step));
        assert!(!packed.settle());
    }
    packed.assert_sound();
}
