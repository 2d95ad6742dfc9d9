//! Many instances of one object.

use std::ops::{Range, RangeBounds};

use glam::{Affine3, Vec3};

use crate::SceneError;
use crate::error::check_length;
use crate::journal::{Entry, Journal, Mark, cover, within};

/// A matrix, and maybe a colour, for each instance of an [`Object`](crate::Object).
///
/// An instance's world transform is its node's times its own, in 64 bits. One that is not finite is
/// left out.
///
/// ```
/// use raywright_scene::glam::{Affine3, Vec3};
/// use raywright_scene::{Batch, Material, Node, Scene, shapes};
///
/// let mut scene = Scene::new();
/// let row = (0..1000).map(|i| Affine3::from_translation(Vec3::X * 3.0 * i as f32));
/// let batch = scene.add(Batch::new(row.collect()));
/// let node = Node::batch(scene.add(shapes::sphere(2)), scene.add(Material::default()), batch);
/// scene.add(node);
/// scene.get_mut(batch)?.transforms_mut(7..8)?[0].translation.y += 1.0;
/// # Ok::<(), raywright_scene::SceneError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Batch {
    transforms: Vec<Affine3>,
    closing: Option<Vec<Affine3>>,
    colors: Option<Vec<Vec3>>,
    count: usize,
    journal: Journal<BatchChange>,
}

/// The instances of a [`Batch`] that were edited. A change of its count is not among these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BatchChange {
    /// Their matrices.
    Transforms(Range<usize>),
    /// Their colours.
    Colors(Range<usize>),
}

impl Entry for BatchChange {
    fn absorb(&mut self, other: &Self) -> bool {
        match (self, other) {
            (Self::Transforms(own), Self::Transforms(other))
            | (Self::Colors(own), Self::Colors(other)) => cover(own, other),
            _ => false,
        }
    }
}

impl Batch {
    /// A batch that draws all of `transforms`.
    pub fn new(transforms: Vec<Affine3>) -> Self {
        Self { count: transforms.len(), transforms, ..Self::default() }
    }

    /// The number of instances that are drawn: the first of those that are stored.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The number of instances that are stored.
    pub fn capacity(&self) -> usize {
        self.transforms.len()
    }

    /// Draws the first `count` instances. The others stay stored.
    pub fn set_count(&mut self, count: usize) -> Result<(), SceneError> {
        self.count = within(..count, self.capacity())?.end;
        Ok(())
    }

    /// Stores at least `capacity` instances. New ones are white, untransformed and not yet drawn.
    pub fn grow(&mut self, capacity: usize) {
        let capacity = capacity.max(self.capacity());
        self.transforms.resize(capacity, Affine3::IDENTITY);
        self.closing.iter_mut().for_each(|all| all.resize(capacity, Affine3::IDENTITY));
        self.colors.iter_mut().for_each(|colors| colors.resize(capacity, Vec3::ONE));
    }

    /// Draws one more instance, at `transform`, and returns its index. One that was stored there
    /// keeps its colour.
    pub fn push(&mut self, transform: Affine3) -> usize {
        let index = self.count;
        self.count += 1;
        self.grow(self.count);
        self.transforms[index] = transform;
        self.closing.iter_mut().for_each(|all| all[index] = transform);
        self.note(BatchChange::Transforms(index..self.count));
        index
    }

    /// Stops drawing instance `index`, which changes places with the last that is drawn.
    pub fn swap_remove(&mut self, index: usize) -> Result<(), SceneError> {
        within(index..=index, self.count)?;
        self.count -= 1;
        self.transforms.swap(index, self.count);
        self.closing.iter_mut().for_each(|all| all.swap(index, self.count));
        self.colors.iter_mut().for_each(|colors| colors.swap(index, self.count));
        for place in [index, self.count] {
            self.note(BatchChange::Transforms(place..place + 1));
        }
        Ok(())
    }

    /// The stored matrices.
    pub fn transforms(&self) -> &[Affine3] {
        &self.transforms
    }

    /// Borrows a range of the stored matrices, and notes it as edited.
    pub fn transforms_mut(
        &mut self,
        range: impl RangeBounds<usize>,
    ) -> Result<&mut [Affine3], SceneError> {
        let range = within(range, self.capacity())?;
        self.note(BatchChange::Transforms(range.clone()));
        Ok(&mut self.transforms[range])
    }

    /// The stored matrices as the shutter [closes](crate::Node::closing), if instances move.
    pub fn closing(&self) -> Option<&[Affine3]> {
        self.closing.as_deref()
    }

    /// Borrows a range of those, and notes it as edited. Without any, all start as the other matrices.
    pub fn closing_mut(
        &mut self,
        range: impl RangeBounds<usize>,
    ) -> Result<&mut [Affine3], SceneError> {
        let range = within(range, self.capacity())?;
        let edited = if self.closing.is_some() { range.clone() } else { 0..self.capacity() };
        self.note(BatchChange::Transforms(edited));
        Ok(&mut self.closing.get_or_insert_with(|| self.transforms.clone())[range])
    }

    /// Drops them, so that no instance moves by itself.
    pub fn clear_closing(&mut self) {
        if self.closing.take().is_some() {
            self.note(BatchChange::Transforms(0..self.capacity()));
        }
    }

    /// The stored colours.
    pub fn colors(&self) -> Option<&[Vec3]> {
        self.colors.as_deref()
    }

    /// Gives each stored instance a linear colour, or makes them all white.
    ///
    /// It multiplies base colour after texturing, up to 1, and the emission of unlit materials. Values
    /// that are negative or not finite count as 0.
    pub fn set_colors(&mut self, colors: Option<Vec<Vec3>>) -> Result<(), SceneError> {
        colors
            .iter()
            .try_for_each(|colors| check_length("colours", self.capacity(), colors.len()))?;
        self.colors = colors;
        self.note(BatchChange::Colors(0..self.capacity()));
        Ok(())
    }

    /// Borrows a range of the stored colours, and notes it as edited. Without any, all start white.
    pub fn colors_mut(
        &mut self,
        range: impl RangeBounds<usize>,
    ) -> Result<&mut [Vec3], SceneError> {
        let (range, capacity) = (within(range, self.capacity())?, self.capacity());
        self.note(BatchChange::Colors(range.clone()));
        Ok(&mut self.colors.get_or_insert_with(|| vec![Vec3::ONE; capacity])[range])
    }

    /// The present moment, for [`changes_since`](Self::changes_since).
    pub fn mark(&self) -> Mark {
        self.journal.mark()
    }

    /// The edits after `mark`, or None if anything may have changed. An instance's colour goes with
    /// its matrix.
    pub fn changes_since(&self, mark: Mark) -> Option<impl Iterator<Item = BatchChange>> {
        self.journal.since(mark)
    }

    fn note(&mut self, change: BatchChange) {
        self.journal.record(change, self.capacity());
    }
}
