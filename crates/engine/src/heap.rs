//! The one arena of packed data, which notes the ranges that were written.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use raywright_lanes::{Quad, Scalar, Value, words};

/// Blocks are whole cache lines, so that the CPU's tree nodes load aligned.
const LINE_QUADS: u32 = 4;

/// Kept free at the start: address 0 means "none", and idle lanes load from it.
const RESERVED_QUADS: u32 = 64;

/// Quads that start on a cache line.
///
/// A vector of aligned lines would be copied whenever it grew, which doubles the memory at its peak.
/// Plain words are moved by remapping their pages, and then lie as they did within a line.
#[derive(Default)]
struct Lines {
    words: Vec<u32>,
    start: usize,
    len: usize,
}

impl Lines {
    const WORDS: usize = 4 * LINE_QUADS as usize;

    fn quads(&self) -> &[Quad] {
        self.words[self.start..][..self.len].as_chunks().0
    }

    fn quads_mut(&mut self) -> &mut [Quad] {
        self.words[self.start..][..self.len].as_chunks_mut().0
    }

    /// Lets `change` reallocate the words, and moves them back onto a line.
    fn reallocate(&mut self, change: impl FnOnce(&mut Vec<u32>)) {
        change(&mut self.words);
        let start = (self.words.as_ptr().addr() / 4).wrapping_neg() % Self::WORDS;
        if start != self.start {
            self.words.copy_within(self.start..self.start + self.len, start);
            self.start = start;
        }
    }

    fn resize(&mut self, quads: usize) {
        self.len = self.len.min(4 * quads);
        self.reallocate(|words| {
            let len = 4 * quads + Self::WORDS;
            // Doubling could ask for more than the machine has, when far less will be used.
            if len > words.capacity() {
                words.reserve_exact(len + len / 4 - words.len());
            }
            words.resize(len, 0);
            if words.capacity() > 4 * words.len() {
                words.shrink_to(2 * words.len());
            }
        });
        self.len = 4 * quads;
    }
}

/// A run of quads. It is not `Copy`, so that it is freed once.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Block {
    address: u32,
    quads: u32,
}

impl Block {
    /// The address of the first quad, or 0 for the empty block.
    pub fn address(&self) -> u32 {
        self.address
    }

    /// Its addresses: at least as many as were asked for.
    pub fn span(&self) -> Range<u32> {
        self.address..self.address + self.quads
    }
}

/// Quads, sub-allocated best fit. Replacing a block moves only its own bytes.
pub struct Heap {
    lines: Lines,
    gaps_by_address: BTreeMap<u32, u32>,
    gaps_by_size: BTreeSet<(u32, u32)>,
    dirty: Vec<Range<u32>>,
}

impl Heap {
    /// The top bit of an address is a flag in the trees.
    pub const MAX_QUADS: u64 = 1 << 31;

    pub fn new() -> Self {
        let mut lines = Lines::default();
        lines.resize(RESERVED_QUADS as usize);
        Self {
            lines,
            gaps_by_address: BTreeMap::new(),
            gaps_by_size: BTreeSet::new(),
            dirty: Vec::new(),
        }
    }

    pub fn quads(&self) -> &[Quad] {
        self.lines.quads()
    }

    /// The quads between blocks.
    pub fn idle_quads(&self) -> usize {
        self.gaps_by_address.values().map(|&size| size as usize).sum()
    }

    /// Keeps room for an eighth more, so that the first edits after a build copy nothing.
    pub fn keep_room(&mut self) {
        self.lines.reallocate(|words| words.reserve_exact(words.len() / 8));
    }

    /// A block whose contents are unspecified. Panics beyond [`Self::MAX_QUADS`], which a commit
    /// rules out beforehand.
    pub fn allocate(&mut self, quads: usize) -> Block {
        if quads == 0 {
            return Block::default();
        }
        let end = self.quads().len();
        assert!(((end + quads) as u64) < Self::MAX_QUADS, "the heap is full");
        let quads = (quads as u32).next_multiple_of(LINE_QUADS);
        let Some(&(size, address)) = self.gaps_by_size.range((quads, 0)..).next() else {
            self.lines.resize(end + quads as usize);
            return Block { address: end as u32, quads };
        };
        self.close_gap(address, size);
        self.open_gap(address + quads, size - quads);
        Block { address, quads }
    }

    pub fn free(&mut self, Block { mut address, mut quads }: Block) {
        if quads == 0 {
            return;
        }
        if let Some(&size) = self.gaps_by_address.get(&(address + quads)) {
            self.close_gap(address + quads, size);
            quads += size;
        }
        if let Some((&before, &size)) = self.gaps_by_address.range(..address).next_back()
            && before + size == address
        {
            self.close_gap(before, size);
            (address, quads) = (before, quads + size);
        }
        if (address + quads) as usize == self.quads().len() {
            self.lines.resize(address as usize);
        } else {
            self.open_gap(address, quads);
        }
    }

    /// A new block that holds `quads`.
    pub fn insert(&mut self, quads: &[Quad]) -> Block {
        let block = self.allocate(quads.len());
        self.write(block.address, quads);
        block
    }

    /// Makes `block` hold `quads`, wherever they fit.
    pub fn replace(&mut self, block: &mut Block, quads: &[Quad]) {
        self.free(std::mem::take(block));
        *block = self.insert(quads);
    }

    pub fn write(&mut self, address: u32, quads: &[Quad]) {
        self.edit(address, quads.len()).copy_from_slice(quads);
    }

    pub fn write_value<T: Value<Scalar>>(&mut self, address: u32, value: T) {
        self.write(address, &words::<T, 32>(value).as_chunks().0[..T::QUADS as usize]);
    }

    /// Borrows quads to change them.
    pub fn edit(&mut self, address: u32, quads: usize) -> &mut [Quad] {
        self.note(address..address + quads as u32);
        &mut self.unnoted()[address as usize..][..quads]
    }

    /// Borrows everything. The caller must [`note`](Self::note) what it changes.
    pub fn unnoted(&mut self) -> &mut [Quad] {
        self.lines.quads_mut()
    }

    #[inline]
    pub fn note(&mut self, range: Range<u32>) {
        match self.dirty.last_mut() {
            Some(last)
                if (last.start..=last.end.next_multiple_of(LINE_QUADS)).contains(&range.start) =>
            {
                last.end = last.end.max(range.end);
            }
            _ => self.dirty.push(range),
        }
    }

    /// The ranges written since the last call: sorted, apart from each other, and inside the heap.
    pub fn take_dirty(&mut self) -> Vec<Range<u32>> {
        let size = self.quads().len() as u32;
        merged(
            std::mem::take(&mut self.dirty)
                .into_iter()
                .map(|range| range.start..range.end.min(size))
                .collect(),
        )
    }

    fn open_gap(&mut self, address: u32, size: u32) {
        if size > 0 {
            self.gaps_by_address.insert(address, size);
            self.gaps_by_size.insert((size, address));
        }
    }

    fn close_gap(&mut self, address: u32, size: u32) {
        self.gaps_by_address.remove(&address);
        self.gaps_by_size.remove(&(size, address));
    }
}

/// The same indices, in ranges that ascend, are not empty, and do not touch.
pub fn merged<T: Ord + Copy>(mut ranges: Vec<Range<T>>) -> Vec<Range<T>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

/// Room for a growing number of equal items, which never move.
pub struct Slab {
    item_quads: u32,
    /// Each block, with the number of its first item.
    blocks: Vec<(u32, Block)>,
    capacity: u32,
}

impl Slab {
    pub fn new(item_quads: u32) -> Self {
        Self { item_quads, blocks: Vec::new(), capacity: 0 }
    }

    /// Makes room for `items` in all. Returns the new block's first item and address, if it took one.
    pub fn reserve(&mut self, heap: &mut Heap, items: usize) -> Option<(u32, u32)> {
        let more = (items as u32).checked_sub(self.capacity).filter(|&more| more > 0)?;
        // Growth is capped, so that one more item never costs a large block.
        let more = more.max((self.capacity / 2).min(1024));
        let block = heap.allocate(more as usize * self.item_quads as usize);
        let new = (self.capacity, block.address);
        self.blocks.reserve_exact(usize::from(self.blocks.is_empty()));
        self.blocks.push((self.capacity, block));
        self.capacity += more;
        Some(new)
    }

    #[inline]
    pub fn address(&self, item: u32) -> u32 {
        let (first, block) =
            &self.blocks[self.blocks.partition_point(|&(first, _)| first <= item) - 1];
        block.address + (item - first) * self.item_quads
    }

    pub fn span(&self, item: u32) -> Range<u32> {
        let address = self.address(item);
        address..address + self.item_quads
    }

    /// The items that lie one after another, from `item` on.
    pub fn run_from(&self, item: u32) -> u32 {
        let next = self.blocks.get(self.blocks.partition_point(|&(first, _)| first <= item));
        next.map_or(self.capacity, |&(first, _)| first) - item
    }

    /// The addresses of `items`.
    pub fn spans(&self, mut items: Range<u32>) -> impl Iterator<Item = Range<u32>> {
        std::iter::from_fn(move || {
            let first = items.clone().next()?;
            let (address, count) =
                (self.address(first), self.run_from(first).min(items.end - first));
            items.start += count;
            Some(address..address + count * self.item_quads)
        })
    }

    /// The address and the number of each run of the first `count` items.
    pub fn runs(&self, count: u32) -> impl Iterator<Item = (u32, u32)> {
        self.spans(0..count).map(|span| (span.start, span.len() as u32 / self.item_quads))
    }

    /// Frees everything, and lists the addresses of its blocks.
    pub fn clear(&mut self, heap: &mut Heap) -> Vec<u32> {
        self.capacity = 0;
        let addresses = self.blocks.iter().map(|(_, block)| block.address).collect();
        self.blocks.drain(..).for_each(|(_, block)| heap.free(block));
        addresses
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_neighbours_join_and_are_reused() {
        let mut heap = Heap::new();
        let [a, b, c, last] = [8, 4, 12, 4].map(|quads| heap.allocate(quads));
        let (start, size) = (a.address(), heap.quads().len());
        [a, c, b].into_iter().for_each(|block| heap.free(block));
        let joined = heap.allocate(24);
        assert_eq!((joined.address(), heap.quads().len()), (start, size));
        heap.free(joined);
        heap.free(last);
        assert_eq!(heap.quads().len(), RESERVED_QUADS as usize);
    }

    #[test]
    fn growing_and_shrinking_keep_the_contents_on_a_line() {
        let mut heap = Heap::new();
        let first = heap.insert(&[[1, 2, 3, 4]]).address() as usize;
        for quads in (0..18).map(|bits| 3 << bits) {
            let block = heap.allocate(quads);
            heap.keep_room();
            if quads % 5 != 1 {
                heap.free(block);
            }
            assert_eq!((heap.quads()[first], heap.quads().as_ptr().addr() % 64), ([1, 2, 3, 4], 0));
        }
    }

    #[test]
    fn dirty_ranges_cover_just_what_was_written() {
        let mut heap = Heap::new();
        let start = heap.allocate(100).address();
        for (offset, quads) in [(50, 10), (0, 4), (55, 10), (90, 1)] {
            heap.write(start + offset, &vec![[1; 4]; quads]);
        }
        assert_eq!(
            heap.take_dirty(),
            [0..4, 50..65, 90..91].map(|r| start + r.start..start + r.end)
        );
        assert_eq!(heap.take_dirty(), []);
    }
}
