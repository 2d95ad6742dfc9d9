//! Which parts of one large thing were edited, for any number of readers.

use std::collections::VecDeque;
use std::ops::{Bound, Range, RangeBounds};

use crate::SceneError;
use crate::pool::fresh_stamp;

/// A moment in the history of one mesh, texture or batch. The default is before it existed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    lineage: u64,
    edits: u64,
}

/// An edit in a [`Journal`].
pub(crate) trait Entry: Clone {
    /// Grows to cover `other` too, if that is of the same kind.
    fn absorb(&mut self, other: &Self) -> bool;
}

/// Grows `range` to cover `other`.
pub(crate) fn cover(range: &mut Range<usize>, other: &Range<usize>) -> bool {
    *range = range.start.min(other.start)..range.end.max(other.end);
    true
}

/// The latest edits. Of older ones it keeps only the extent of each kind, which by the time that a
/// reader needs it costs about as much to take whole.
#[derive(Debug)]
pub(crate) struct Journal<E> {
    now: Mark,
    entries: VecDeque<E>,
    /// Each extent, with the number of edits up to its last.
    older: Vec<(E, u64)>,
}

impl<E> Default for Journal<E> {
    fn default() -> Self {
        Self {
            now: Mark { lineage: fresh_stamp(), edits: 0 },
            entries: VecDeque::new(),
            older: Vec::new(),
        }
    }
}

/// A copy goes its own way, so it shares no history.
impl<E> Clone for Journal<E> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// History does not make things differ.
impl<E> PartialEq for Journal<E> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<E: Entry> Journal<E> {
    /// Notes an edit of something with `size` elements.
    pub fn record(&mut self, entry: E, size: usize) {
        if self.entries.len() >= 64 + size / 16
            && let Some(oldest) = self.entries.pop_front()
        {
            let number = self.now.edits - self.entries.len() as u64;
            match self.older.iter_mut().position(|(extent, _)| extent.absorb(&oldest)) {
                Some(kind) => self.older[kind].1 = number,
                None => self.older.push((oldest, number)),
            }
        }
        self.entries.push_back(entry);
        self.now.edits += 1;
    }

    pub fn mark(&self) -> Mark {
        self.now
    }

    pub fn since(&self, mark: Mark) -> Option<impl Iterator<Item = E>> {
        let missed = self.now.edits.checked_sub(mark.edits)?;
        let first = (self.entries.len() as u64).saturating_sub(missed) as usize;
        let older =
            self.older.iter().filter(move |(_, last)| *last > mark.edits).map(|(extent, _)| extent);
        (mark.lineage == self.now.lineage)
            .then(|| older.chain(self.entries.range(first..)).cloned())
    }
}

/// `range`, if it lies within `len` elements.
pub(crate) fn within(
    range: impl RangeBounds<usize>,
    len: usize,
) -> Result<Range<usize>, SceneError> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start <= end && end <= len {
        Ok(start..end)
    } else {
        Err(SceneError::BadRange { start, end, len })
    }
}
