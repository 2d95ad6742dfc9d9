//! Carrying out the tasks of a commit: trees, looks, records, boxes and lights.

use std::ops::Range;

use glam::{Affine3, Affine3A, DAffine3, Vec3};
use raywright_kernel::geometry::instance::{InstanceRecord, MOVES, PackedRgb, Paint};
use raywright_kernel::math;
use raywright_lanes::{Mask, Memory, Quad, Scalar, Uint, Value, words};
use raywright_scene::Scene;

use super::{Objects, RECORD_QUADS, Site, Task, stride};
use crate::accel::{Aabb, Hull};
use crate::commit::hierarchy::Hierarchy;
use crate::commit::meshes::Meshes;
use crate::commit::space::{HORIZON, Space};
use crate::heap::merged;

pub(super) type Inputs<'a> = (&'a Scene, &'a Hierarchy, &'a Meshes);

/// What the instances of one placement are made from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    space: Space,
    world_from_node: DAffine3,
    transforms: Option<&'a [Affine3]>,
    /// Those two as the shutter closes, if it moves.
    closing: Option<(DAffine3, Option<&'a [Affine3]>)>,
    colors: Option<&'a [Vec3]>,
    look: u32,
    hull: Option<&'a Hull>,
}

impl Source<'_> {
    #[inline(always)]
    pub fn world_from_instance(&self, index: usize) -> DAffine3 {
        let Some(transforms) = self.transforms else { return self.world_from_node };
        let Affine3 { matrix3, translation } = transforms[index];
        self.world_from_node
            * DAffine3 { matrix3: matrix3.as_dmat3(), translation: translation.as_dvec3() }
    }

    /// Into render space. None if the instance is left out.
    #[inline(always)]
    fn transform(&self, index: usize) -> Option<Affine3A> {
        Some(self.space.transform(self.world_from_instance(index))?.as_affine3a())
    }

    /// The same as the shutter closes, if it moves. An instance that would be left out then stays put.
    #[inline(always)]
    fn closing(&self, index: usize, opening: Option<Affine3A>) -> Option<Affine3A> {
        let ((world_from_node, transforms), opening) = self.closing.zip(opening)?;
        Some(Self { world_from_node, transforms, ..*self }.transform(index).unwrap_or(opening))
    }

    fn paint(&self, index: usize, lights: u32) -> Paint<Scalar> {
        let color =
            PackedRgb::new(math::Rgb::of(self.colors.map_or(Vec3::ONE, |colors| colors[index])));
        Paint { look: Uint::of(self.look), lights: Uint::of(lights), color }
    }

    #[inline(always)]
    fn bounds(&self, transform: Option<Affine3A>, closing: Option<Affine3A>) -> Aabb {
        let bounds = self.hull.zip(transform).map(|(hull, transform)| {
            let own = hull.under(transform);
            closing.map_or(own, |closing| own.union(&hull.under(closing)))
        });
        bounds
            .filter(|bounds| (bounds.min.abs() + bounds.max.abs()).element_sum() < HORIZON as f32)
            .unwrap_or(Aabb::INVALID)
    }

    /// Fills a record, which is all zeros but for its paint if the instance is left out.
    fn place(&self, index: usize, out: &mut [Quad]) -> Aabb {
        let (opening, paint) = (self.transform(index), self.paint(index, 0));
        let closing = self.closing(index, opening);
        for (out, transform) in
            out.as_chunks_mut::<{ RECORD_QUADS as usize }>().0.iter_mut().zip([opening, closing])
        {
            let Affine3A { matrix3, translation } = transform.unwrap_or(Affine3A::ZERO);
            let (linear, translation) =
                (math::Mat3::of(matrix3.into()), math::Vec3::of(translation.into()));
            let record = InstanceRecord { linear, translation, paint };
            out.as_flattened_mut()
                .copy_from_slice(&words::<_, { 4 * RECORD_QUADS as usize }>(record));
        }
        self.bounds(opening, closing)
    }
}

/// One instance to work on.
#[derive(Clone, Copy)]
struct Item {
    address: u32,
    /// The index of its [`Job`].
    job: u32,
    index: u32,
}

/// All the tasks of one placement, with no instance twice.
#[derive(Default)]
struct Job {
    node: usize,
    place: Vec<Range<usize>>,
    paint: Vec<Range<usize>>,
    bound: bool,
    relight: bool,
    remeasure: bool,
}

impl Objects {
    pub(super) fn source<'a>(
        &self,
        (scene, hierarchy, meshes): Inputs<'a>,
        node: usize,
    ) -> Source<'a> {
        let placement = &self.placements[node];
        let batch = placement.batch.and_then(|(batch, _)| scene.get(batch).ok());
        let look = self.looks.get(placement.look);
        let mesh = meshes.get(look.mesh);
        let (pose, transforms) = (hierarchy.world(node), batch.map(|batch| batch.transforms()));
        let closing = (
            pose.closing.unwrap_or(pose.opening),
            batch.and_then(|own| own.closing()).or(transforms),
        );
        Source {
            space: self.space,
            world_from_node: pose.opening,
            transforms,
            closing: placement.moves.then_some(closing),
            colors: batch.and_then(|batch| batch.colors()),
            look: look.block.address() | if placement.moves { MOVES } else { 0 },
            hull: mesh.traced.as_ref().and_then(|traced| traced.hull.as_ref()),
        }
    }

    pub(super) fn finish(&mut self, site: &mut Site<'_>) {
        let jobs = self.take_jobs();
        for job in &jobs {
            job.place.iter().for_each(|range| self.touch(job.node, range.clone()));
        }
        self.is_reshaped |=
            !self.gone.is_empty() || jobs.iter().any(|job| job.bound || !job.place.is_empty());
        let is_instanced = |job: &&Job| {
            self.placements[job.node].member.is_none() && (job.bound || !job.place.is_empty())
        };
        let traced = jobs
            .iter()
            .filter(is_instanced)
            .map(|job| self.looks.get(self.placements[job.node].look).mesh);
        for mesh in site.meshes.build_trees(site.shop, site.scene, traced.collect()) {
            self.looks.mesh_changed(mesh);
        }
        self.looks.write(&mut site.shop.heap, site.meshes, site.materials);
        let boxes = self.write_records(site, &jobs);
        self.flat = self.flat.take().and_then(|flat| flat.settle(site.shop));
        let gone = std::mem::take(&mut self.gone);
        let count = gone.len() + boxes.iter().map(|(_, boxes)| boxes.len()).sum::<usize>();
        let placed = boxes.iter().flat_map(|(items, boxes)| {
            items.iter().map(|item| item.address).zip(boxes.iter().copied())
        });
        self.top.update(
            site.shop,
            count,
            gone.into_iter().map(|address| (address, Aabb::INVALID)).chain(placed),
        );
        jobs.iter().for_each(|job| self.relight(site, job));
    }

    fn take_jobs(&mut self) -> Vec<Job> {
        let mut tasks = std::mem::take(&mut self.tasks);
        tasks.sort_unstable_by_key(|&(node, _)| node);
        let job = |tasks: &[(usize, Task)]| {
            let (mut job, count) =
                (Job { node: tasks[0].0, ..Job::default() }, self.count(tasks[0].0));
            for (_, task) in tasks {
                match task {
                    Task::Place(range) => job.place.push(range.start..range.end.min(count)),
                    Task::Paint(range) => job.paint.push(range.start..range.end.min(count)),
                    Task::Bound => job.bound = true,
                    Task::Relight => job.relight = true,
                    Task::Remeasure => job.remeasure = true,
                }
            }
            Job { place: merged(job.place), paint: merged(job.paint), ..job }
        };
        tasks.chunk_by(|a, b| a.0 == b.0).map(job).collect()
    }

    /// The instances in each job's `ranges`, by ascending address.
    fn items<R: Iterator<Item = Range<usize>>>(
        &self,
        jobs: &[Job],
        ranges: impl Fn(&Job) -> R,
    ) -> Vec<Item> {
        let mut items = Vec::new();
        for (number, job) in (0..).zip(jobs) {
            let records = &self.placements[job.node].records;
            for range in ranges(job) {
                let item =
                    |index: u32| Item { address: records.address(index), job: number, index };
                items.extend((range.start as u32..range.end as u32).map(item));
            }
        }
        items.sort_unstable_by_key(|item| item.address);
        items
    }

    /// Writes records, and returns lists of instances that are not flattened, with their new boxes.
    fn write_records(&self, site: &mut Site<'_>, jobs: &[Job]) -> [(Vec<Item>, Vec<Aabb>); 2] {
        let sources = Vec::from_iter(
            jobs.iter().map(|job| self.source((site.scene, site.hierarchy, site.meshes), job.node)),
        );
        let (source, shop) = (|item: &Item| &sources[item.job as usize], &mut *site.shop);
        let end = |item: &Item| item.address + RECORD_QUADS;

        let painted = self.items(jobs, |job| job.paint.clone().into_iter());
        shop.rewrite(
            &painted,
            |item| end(item) - Paint::<Scalar>::QUADS..end(item),
            |item, out| {
                let old: Paint<Scalar> = Memory(&*out).load(Mask::all(), Uint::of(0));
                out[0] = words(source(item).paint(item.index as usize, old.lights.get()));
            },
        );
        let mut place = |needs_box: bool| {
            let is_chosen =
                |job: &Job| needs_box == (self.placements[job.node].member.is_none() && !job.bound);
            let items = self.items(jobs, |job| {
                if is_chosen(job) { job.place.clone() } else { Vec::new() }.into_iter()
            });
            let boxes = shop.rewrite(
                &items,
                |item| item.address..item.address + stride(source(item).closing.is_some()),
                |item, out| source(item).place(item.index as usize, out),
            );
            (items, boxes)
        };
        place(false);
        let placed = place(true);
        let bounded =
            self.items(jobs, |job| job.bound.then(|| 0..self.count(job.node)).into_iter());
        let boxes = shop.map(&bounded, 4 * bounded.len(), |item| {
            let (source, index) = (source(item), item.index as usize);
            let opening = source.transform(index);
            source.bounds(opening, source.closing(index, opening))
        });
        [placed, (bounded, boxes)]
    }

    fn relight(&mut self, site: &mut Site<'_>, job: &Job) {
        let placement = &mut self.placements[job.node];
        let look = self.looks.get(placement.look);
        // The light tree knows no time, so what moves is only found by chance.
        let emits = !placement.moves
            && look.materials.iter().any(|&material| site.materials.emits(material));
        if !(emits || placement.is_lit) {
            return;
        }
        let triangles = site
            .scene
            .get(look.mesh)
            .ok()
            .filter(|_| emits)
            .map_or(0, |mesh| mesh.triangles().len());
        // Once a texture or its place has been edited, it is not read again at each further edit.
        let reads_maps = !site.meshes.get(look.mesh).was_remapped
            && !look.materials.iter().any(|&material| site.materials.was_remapped(material));
        let all = 0..placement.count;
        for index in
            if job.relight || job.remeasure { std::slice::from_ref(&all) } else { &job.place }
                .iter()
                .cloned()
                .flatten()
        {
            site.lighting.relight(
                site.shop,
                placement.records.address(index as u32),
                triangles,
                job.relight,
                reads_maps,
            );
        }
        placement.is_lit = emits;
    }
}
