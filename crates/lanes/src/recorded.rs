//! The form that writes each operation down as a line of WGSL.
//!
//! Nothing is optimised and no function is shared, since drivers do the one and undo the other.

use std::cell::RefCell;
use std::fmt::{self, Display, Write};

use crate::{Float, Lanes, Mask, Uint, Value};

/// Lanes that are the invocations of a shader. Its values exist only inside [`record`], and print
/// as their names.
#[derive(Clone, Copy, Debug)]
pub struct Recorded;

/// A WGSL identifier.
#[derive(Clone, Copy)]
pub struct Name(u32);

#[derive(Default)]
struct Recording {
    text: String,
    names: u32,
}

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

/// The WGSL statements that do what `body` does with [`Recorded`] lanes.
///
/// ```
/// use raywright_lanes::{Float, Recorded, record};
///
/// let body = record(|| {
///     let root = Float::wgsl("x").sqrt();
///     Recorded::statement(format_args!("return {root};"));
/// });
/// assert_eq!(body, "let v0 = x;\nlet v1 = sqrt(v0);\nreturn v1;\n");
/// ```
pub fn record(body: impl FnOnce()) -> String {
    let outer = RECORDING.replace(Some(Recording::default()));
    body();
    RECORDING.replace(outer).unwrap_or_default().text
}

fn with_recording<R>(action: impl FnOnce(&mut Recording) -> R) -> R {
    RECORDING.with_borrow_mut(|slot| action(slot.as_mut().expect("used inside `record`")))
}

impl Recorded {
    /// Writes a statement of the back end's own.
    pub fn statement(text: impl Display) {
        with_recording(|recording| writeln!(recording.text, "{text}")).expect("a string grows");
    }

    /// The first of `count` new names.
    fn reserve(count: usize) -> Name {
        with_recording(|recording| {
            recording.names += count as u32;
            Name(recording.names - count as u32)
        })
    }

    pub(crate) fn define(expression: impl Display) -> Name {
        let name = Self::reserve(1);
        Self::statement(format_args!("let {name} = {expression};"));
        name
    }
}

/// A value in mutable variables with consecutive names, so that it outlives the block that computes it.
#[derive(Clone, Copy)]
struct Variables(Name);

impl Variables {
    fn new<T: Value<Recorded>>(value: T) -> Self {
        let own = Self(Recorded::reserve(T::WORDS));
        own.assign("var ", value);
        own
    }

    fn set(self, value: impl Value<Recorded>) {
        self.assign("", value);
    }

    #[inline(never)]
    fn assign(mut self, keyword: &str, value: impl Value<Recorded>) {
        value.to_words(&mut |word| self = self.assign_first(keyword, word));
    }

    #[inline(never)]
    fn get<T: Value<Recorded>>(mut self) -> T {
        T::from_words(&mut || {
            let word = self.first();
            self = self.rest();
            word
        })
    }

    #[inline(never)]
    fn assign_first(self, keyword: &str, word: Uint<Recorded>) -> Self {
        Recorded::statement(format_args!("{keyword}{} = {word};", self.0));
        self.rest()
    }

    #[inline(never)]
    fn first(self) -> Uint<Recorded> {
        Uint::wgsl(self.0)
    }

    fn rest(self) -> Self {
        Self(Name(self.0.0 + 1))
    }
}

impl Lanes for Recorded {
    type Source<'a> = &'a str;
    type Place<'a> = (&'a str, Uint<Self>);

    fn when<T: Value<Self>>(mask: Mask<Self>, otherwise: T, body: impl Fn(Mask<Self>) -> T) -> T {
        let result = Variables::new(otherwise);
        Self::statement(format_args!("if {mask} {{"));
        result.set(body(Mask::all()));
        Self::statement("}");
        result.get()
    }

    fn repeat<T: Value<Self>>(
        mask: Mask<Self>,
        state: T,
        body: impl Fn(Mask<Self>, T) -> (T, Mask<Self>),
    ) -> T {
        let state = Variables::new(state);
        // The test is at the top: Mesa 22 garbles what leaves a loop from the middle of a turn.
        let running = Self::reserve(1);
        Self::statement(format_args!("var {running} = {mask}; while {running} {{"));
        let (stepped, again) = body(Mask::all(), state.get());
        state.set(stepped);
        Self::statement(format_args!("{running} = {again}; }}"));
        state.get()
    }

    fn locate<'a>(
        source: Self::Source<'a>,
        active: Mask<Self>,
        address: Uint<Self>,
        _: u32,
    ) -> Self::Place<'a> {
        (source, active.keep(address))
    }

    fn read_quad((source, address): Self::Place<'_>, offset: u32) -> [Uint<Self>; 4] {
        let quad = Self::define(format_args!("{source}({address} + {offset}u)"));
        ['x', 'y', 'z', 'w'].map(|component| Uint::wgsl(format_args!("{quad}.{component}")))
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

macro_rules! foreign {
    ($($type:ident),*) => {$(
        impl $type<Recorded> {
            /// The value of an expression of the back end's own, which must have this type.
            pub fn wgsl(expression: impl Display) -> Self {
                Self(Recorded::define(expression))
            }
        }

        impl Display for $type<Recorded> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

foreign!(Float, Uint, Mask);
