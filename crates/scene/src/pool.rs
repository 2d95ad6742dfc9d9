//! Slots behind generational handles, chained in the order of their last edit.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

/// A number that no other call in this process returns. Later calls return larger ones.
pub(crate) fn fresh_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Names one `T` of a [`Scene`](crate::Scene). It never comes to name another.
pub struct Handle<T> {
    index: u32,
    stamp: u64,
    target: PhantomData<fn() -> T>,
}

impl<T> Handle<T> {
    /// A small number, unique among the scene's living `T`s and reused after a removal.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.stamp == other.stamp
    }
}

impl<T> Eq for Handle<T> {}

/// Handles sort in the order in which their targets were added.
impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.stamp.cmp(&other.stamp)
    }
}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.stamp.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({})", self.index)
    }
}

#[derive(Clone, Debug)]
struct Slot<T> {
    value: Option<T>,
    stamp: u64,
    edited_at: u64,
    older: Option<u32>,
    newer: Option<u32>,
}

/// The chain lets any number of readers list what changed since they last looked, in time that
/// depends on the changes alone and in memory that does not grow with them.
#[derive(Clone, Debug)]
pub struct Pool<T> {
    slots: Vec<Slot<T>>,
    vacant: Vec<u32>,
    newest: Option<u32>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), vacant: Vec::new(), newest: None }
    }
}

impl<T> Pool<T> {
    pub(crate) fn insert(&mut self, value: T, now: u64) -> Handle<T> {
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Slot { value: None, stamp: 0, edited_at: 0, older: None, newer: None });
            self.slots.len() as u32 - 1
        });
        let slot = &mut self.slots[index as usize];
        slot.value = Some(value);
        slot.stamp = fresh_stamp();
        self.note_edit(index, now);
        self.handle(index)
    }

    pub(crate) fn get(&self, handle: Handle<T>) -> Option<&T> {
        self.slots.get(handle.index()).filter(|slot| slot.stamp == handle.stamp)?.value.as_ref()
    }

    pub(crate) fn get_mut(&mut self, handle: Handle<T>, now: u64) -> Option<&mut T> {
        self.get(handle)?;
        self.note_edit(handle.index, now);
        self.slots[handle.index()].value.as_mut()
    }

    pub(crate) fn remove(&mut self, handle: Handle<T>, now: u64) -> Option<T> {
        self.get_mut(handle, now)?;
        self.vacant.push(handle.index);
        self.slots[handle.index()].value.take()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Handle<T>, &T)> {
        (0..)
            .zip(&self.slots)
            .filter_map(|(index, slot)| Some((self.handle(index), slot.value.as_ref()?)))
    }

    /// The slots edited after `time`, newest first, with `None` for those now empty.
    pub(crate) fn edited_after(&self, time: u64) -> impl Iterator<Item = (Handle<T>, Option<&T>)> {
        std::iter::successors(self.newest, |&index| self.slots[index as usize].older)
            .take_while(move |&index| self.slots[index as usize].edited_at > time)
            .map(|index| (self.handle(index), self.slots[index as usize].value.as_ref()))
    }

    fn handle(&self, index: u32) -> Handle<T> {
        Handle { index, stamp: self.slots[index as usize].stamp, target: PhantomData }
    }

    fn note_edit(&mut self, index: u32, now: u64) {
        let slot = &mut self.slots[index as usize];
        slot.edited_at = now;
        if self.newest == Some(index) {
            return;
        }
        let (older, newer) = (slot.older, slot.newer.take());
        slot.older = self.newest;
        if let Some(older) = older {
            self.slots[older as usize].newer = newer;
        }
        if let Some(newer) = newer {
            self.slots[newer as usize].older = older;
        }
        if let Some(previous) = self.newest.replace(index) {
            self.slots[previous as usize].newer = Some(index);
        }
    }
}
