//! Containers for what a commit keeps between updates.

use std::collections::BTreeSet;

/// What is kept for each `Handle::index` of one kind of resource.
pub struct Slots<T>(Vec<Option<T>>);

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Slots<T> {
    pub fn slot(&mut self, index: usize) -> &mut Option<T> {
        self.0.resize_with(self.0.len().max(index + 1), || None);
        &mut self.0[index]
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        self.0.get(index)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, &T)> {
        self.0.iter().enumerate().filter_map(|(index, slot)| Some((index, slot.as_ref()?)))
    }

    /// Not counting what the items own.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

const PACKED: &str = "what is checked is packed";

impl<T> std::ops::Index<usize> for Slots<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        self.get(index).expect(PACKED)
    }
}

impl<T> std::ops::IndexMut<usize> for Slots<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.0[index].as_mut().expect(PACKED)
    }
}

/// Which things use which others, so that an edit finds what follows from it without a search.
#[derive(Default)]
pub struct Users(BTreeSet<(u32, u32)>);

impl Users {
    pub fn add(&mut self, used: usize, user: usize) {
        self.0.insert((used as u32, user as u32));
    }

    pub fn remove(&mut self, used: usize, user: usize) {
        self.0.remove(&(used as u32, user as u32));
    }

    pub fn of(&self, used: usize) -> impl Iterator<Item = usize> {
        self.0.range((used as u32, 0)..=(used as u32, u32::MAX)).map(|&(_, user)| user as usize)
    }
}
