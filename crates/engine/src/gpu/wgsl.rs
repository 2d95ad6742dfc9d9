//! Carrying recorded values and functions into WGSL's text, and out of it.

use std::fmt::Display;

use raywright_kernel::math::Vec3;
use raywright_lanes::{Float, Recorded as R, Uint, Value, record};

/// A WGSL function that does what `body` does.
pub fn function(signature: &str, body: impl FnOnce()) -> String {
    format!("fn {signature} {{\n{}}}\n", record(body))
}

/// The heap's pages, from the binding `first` on, and the way into them.
pub fn heap((pages, page_quads): (u32, u32), first: u32) -> String {
    let (mut text, mut choice) = (String::new(), String::new());
    for page in 0..pages {
        text += &format!(
            "@group(0) @binding({}) var<storage, read> page{page}: array<vec4u>;\n",
            first + page
        );
        let read = format!("return page{page}[address - {}u];", page * page_quads);
        choice += &if page + 1 < pages {
            format!("if address < {}u {{ {read} }}\n", (page + 1) * page_quads)
        } else {
            read
        };
    }
    if pages == 0 {
        text
    } else {
        text + &format!("fn heap(address: u32) -> vec4u {{ {choice} }}\n")
    }
}

/// The value whose quad `n` is the WGSL expression `quad(n)`.
pub fn read<T: Value<R>>(quad: impl Fn(u32) -> String) -> T {
    let name = |n: u32| format!("{}", Uint::<R>::wgsl(quad(n)));
    let names: Vec<String> = (0..T::QUADS).map(name).collect();
    let mut words =
        names.iter().flat_map(|name| ['x', 'y', 'z', 'w'].map(|part| format!("{name}.{part}")));
    T::from_words(&mut || Uint::wgsl(words.next().expect("the quads hold the words")))
}

/// Assigns quad `n` of `value` to the WGSL place `quad(n)`.
pub fn write<T: Value<R>>(value: T, quad: impl Fn(u32) -> String) {
    let mut words = Vec::new();
    value.to_words(&mut |word| words.push(word.to_string()));
    words.resize(4 * T::QUADS as usize, "0u".into());
    for (n, words) in (0..).zip(words.chunks(4)) {
        R::statement(format_args!("{} = vec4u({});", quad(n), words.join(", ")));
    }
}

pub fn vector(name: &str) -> Vec3<R> {
    let [x, y, z] = ['x', 'y', 'z'].map(|part| Float::wgsl(format_args!("{name}.{part}")));
    Vec3::new(x, y, z)
}

pub fn spell(Vec3 { x, y, z }: Vec3<R>) -> String {
    format!("vec3f({x}, {y}, {z})")
}

pub fn only_if(condition: impl Display, body: impl FnOnce()) {
    R::statement(format_args!("if {condition} {{"));
    body();
    R::statement("}");
}
