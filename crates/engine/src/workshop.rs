//! What every part of a commit works with: the heap, the threads, and the choice of trees.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use raywright_lanes::Quad;

use crate::accel::Format;
use crate::heap::Heap;
use crate::threads::ThreadPool;
use crate::{BuildQuality, TreeWork};

/// Below about this many quads of work, waking other threads costs more than it saves.
const GRAIN: usize = 1 << 13;

pub struct Workshop {
    pub heap: Heap,
    pub format: Format,
    pub quality: BuildQuality,
    /// What this commit has done to trees.
    pub work: TreeWork,
    pub threads: Arc<ThreadPool>,
}

impl Workshop {
    /// `function` of each item, where all of them take about as long as packing `work` quads.
    pub fn map<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: usize,
        function: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        if work <= GRAIN || items.len() == 1 {
            return items.iter().map(function).collect();
        }
        crate::threads::run(&self.threads, || items.par_iter().map(&function).collect())
    }

    /// Lets `write` fill each item's `span` of the heap. Spans must ascend, and not overlap.
    pub fn rewrite<T: Sync, R: Send + Clone + Default>(
        &mut self,
        items: &[T],
        span: impl Fn(&T) -> Range<u32> + Sync,
        write: impl Fn(&T, &mut [Quad]) -> R + Sync,
    ) -> Vec<R> {
        let (mut results, mut work) = (vec![R::default(); items.len()], 0);
        for span in items.iter().map(&span) {
            work += span.len();
            self.heap.note(span);
        }
        let part =
            Part { items, results: &mut results, quads: self.heap.unnoted(), address: 0, work };
        if work <= GRAIN {
            part.run(&span, &write)
        } else {
            crate::threads::run(&self.threads, || part.run(&span, &write))
        }
        results
    }
}

/// Some items, and the part of the heap that holds their spans.
struct Part<'a, T, R> {
    items: &'a [T],
    results: &'a mut [R],
    quads: &'a mut [Quad],
    address: u32,
    work: usize,
}

impl<T: Sync, R: Send> Part<'_, T, R> {
    fn run(
        self,
        span: &(impl Fn(&T) -> Range<u32> + Sync),
        write: &(impl Fn(&T, &mut [Quad]) -> R + Sync),
    ) {
        let Self { items, results, quads, address, work } = self;
        if work <= GRAIN || items.len() == 1 {
            for (item, result) in items.iter().zip(results) {
                let Range { start, end } = span(item);
                *result =
                    write(item, &mut quads[(start - address) as usize..(end - address) as usize]);
            }
            return;
        }
        let (half, work) = (items.len() / 2, work / 2);
        let middle = span(&items[half]).start;
        let (items, results) = (items.split_at(half), results.split_at_mut(half));
        let quads = quads.split_at_mut((middle - address) as usize);
        let first = Part { items: items.0, results: results.0, quads: quads.0, address, work };
        let second =
            Part { items: items.1, results: results.1, quads: quads.1, address: middle, work };
        rayon::join(|| first.run(span, write), || second.run(span, write));
    }
}
