//! The typed arrays that come with a message.

use std::ops::Range;

use bytemuck::Pod;
use js_sys::Uint8Array;
use raywright::scene::SceneError;
use serde::Deserialize;

use crate::failure::Failure;

#[derive(Default)]
pub struct Arrays(pub Vec<Uint8Array>);

/// An index into [`Arrays`].
#[derive(Clone, Copy, Deserialize)]
pub struct Array(usize);

impl Arrays {
    /// `what` names the array in errors.
    pub fn read<T: Pod>(&self, what: &str, Array(index): Array) -> Result<Vec<T>, Failure> {
        let bytes =
            self.0.get(index).ok_or(Failure::argument(format!("{what} is not an array")))?;
        let (length, size) = (bytes.length() as usize, size_of::<T>());
        if length % size != 0 {
            let cause = format!("{what} has {length} bytes, which is not a multiple of {size}");
            return Err(Failure::argument(cause));
        }
        let mut values = bytemuck::allocation::try_zeroed_vec(length / size)
            .map_err(|()| Failure::argument(format!("there is no memory for {what}")))?;
        bytes.copy_to(bytemuck::cast_slice_mut(&mut values));
        Ok(values)
    }

    pub fn optional<T: Pod>(
        &self,
        what: &str,
        array: Option<Array>,
    ) -> Result<Option<Vec<T>>, Failure> {
        array.map(|array| self.read(what, array)).transpose()
    }
}

/// Writes `new` into `owner` from `first` on, and borrows only what differs from the values that it `has`.
/// So a page that sends a whole array still gets a small commit.
pub fn write_changes<O, T: Copy + PartialEq>(
    owner: &mut O,
    (first, new): (usize, &[T]),
    has: impl Fn(&O) -> Option<&[T]>,
    borrow: impl Fn(&mut O, Range<usize>) -> Result<&mut [T], SceneError>,
) -> Result<(), Failure> {
    let whole = first..first.saturating_add(new.len());
    let Some(old) = has(owner).and_then(|old| old.get(whole.clone())) else {
        borrow(owner, whole)?.copy_from_slice(new);
        return Ok(());
    };
    let mut runs = Vec::<Range<usize>>::new();
    for index in (0..new.len()).filter(|&index| old[index] != new[index]) {
        match runs.last_mut() {
            Some(run) if run.end == index => run.end += 1,
            _ => runs.push(index..index + 1),
        }
    }
    for run in runs {
        borrow(owner, first + run.start..first + run.end)?.copy_from_slice(&new[run]);
    }
    Ok(())
}
