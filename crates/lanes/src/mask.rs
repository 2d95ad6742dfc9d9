//! Per-lane truth, and the branches and loops that it steers.

use std::ops;

use crate::{Lanes, Value, kernel};

/// A `bool` in each lane.
///
/// By convention `active` is the mask of lanes that matter. The others hold anything, NaN and wild
/// addresses included, so branches, loops and loads all start from `active`. Their bodies are `Fn`
/// closures, since a side effect would reach every lane, and they receive the narrowed mask.
#[derive(Clone, Copy)]
pub struct Mask<L: Lanes>(pub(crate) L::M);

#[kernel]
impl<L: Lanes> Mask<L> {
    /// `value` in every lane.
    pub fn of(value: bool) -> Self {
        Self(L::mask(value))
    }

    /// True in every lane.
    pub fn all() -> Self {
        Self::of(true)
    }

    /// `yes` where true and `no` where false.
    pub fn select<T: Value<L>>(self, yes: T, no: T) -> T {
        T::blend(self, yes, no)
    }

    /// `value` where true and zeros where false.
    pub fn keep<T: Value<L>>(self, value: T) -> T {
        T::blend(self, value, T::zero())
    }

    /// `body` in the active lanes where `condition` holds, and `otherwise` in the rest.
    pub fn when<T: Value<L>>(self, condition: Self, otherwise: T, body: impl Fn(Self) -> T) -> T {
        L::when(self & condition, otherwise, body)
    }

    /// `yes` in the active lanes where `condition` holds, and `no` in the other active lanes.
    pub fn branch<T: Value<L>>(
        self,
        condition: Self,
        yes: impl Fn(Self) -> T,
        no: impl Fn(Self) -> T,
    ) -> T {
        self.when(!condition, self.when(condition, T::zero(), yes), no)
    }

    /// Steps `state` with `body` in the active lanes where `enter` holds, for as long as `body`
    /// returns true beside the new state.
    pub fn repeat<T: Value<L>>(
        self,
        enter: Self,
        state: T,
        body: impl Fn(Self, T) -> (T, Self),
    ) -> T {
        L::repeat(self & enter, state, body)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operation:ident),*) => {$(
        #[kernel]
        impl<L: Lanes> ops::$trait for Mask<L> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self(L::$operation(self.0, other.0))
            }
        }
    )*};
}

operators!(BitAnd bitand mask_and, BitOr bitor mask_or, BitXor bitxor mask_xor);

#[kernel]
impl<L: Lanes> ops::Not for Mask<L> {
    type Output = Self;
    fn not(self) -> Self {
        Self(L::mask_not(self.0))
    }
}
