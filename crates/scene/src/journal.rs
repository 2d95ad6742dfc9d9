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

/// The latest edits. It forgets old ones, and a reader that missed some takes the whole thing, which
/// by then costs about as much.
#[derive(Debug)]
pub(crate) struct Journal<E> {
    now: Mark,
    entries: VecDeque<E>,
}

impl<E> Default for Journal<E> {
    fn default() -> Self {
        Self { now: Mark { lineage: fresh_stamp(), edits: 0 }, entries: VecDeque::new() }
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

impl<E: Clone> Journal<E> {
    /// Notes an edit of something with `size` elements.
    pub fn record(&mut self, entry: E, size: usize) {
        if self.entries.len() >= 64 + size / 16 {
            self.entries.pop_front();
        }
        self.entries.push_back(entry);
        self.now.edits += 1;
    }

    pub fn mark(&self) -> Mark {
        self.now
    }

    pub fn since(&self, mark: Mark) -> Option<impl Iterator<Item = E>> {
        let missed = self.now.edits.checked_sub(mark.edits)?;
        let first = self.entries.len().checked_sub(missed.try_into().ok()?)?;
        (mark.lineage == self.now.lineage).then(|| self.entries.range(first..).cloned())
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
