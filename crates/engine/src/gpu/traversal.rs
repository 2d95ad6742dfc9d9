//! The WGSL that traces rays: the kernel's tests, under our own traversal or under ray queries.

use raywright_kernel::context::{Store, Uniforms};
use raywright_kernel::geometry::Ray;
use raywright_kernel::geometry::instance::Instance;
use raywright_kernel::geometry::intersect::{Slopes, TAGS, cross_triangle, roll};
use raywright_kernel::material::coverage;
use raywright_lanes::{Float, Mask, Recorded as R, Uint};

use super::hardware;
use super::pipelines::WORK_BINDINGS;
use super::shader::{Variant, store, uniforms};
use super::wgsl::{function, read, spell, vector};
use crate::accel::compressed::LINKED;
use crate::program::Tool;

/// The function `trace_all(index)`, which traces the `ray` of that index, lets `finish` take its `hit`, and goes
/// on with the index that `take_ray()` gives.
pub fn traversal(
    variant: Variant,
    any: bool,
    ray: impl FnOnce() -> Ray<R>,
    finish: impl FnOnce(),
) -> String {
    let store = store(variant);
    let common = [
        format!("const NO_RAY = 0xffffffffu; const ANY_HIT = {any}; const TAGS = {TAGS}u;\n"),
        "struct Ray { origin: vec3f, reach: f32, direction: vec3f, temper: u32, time: f32, is_sound: bool }\n".into(),
        function("read_ray(index: u32) -> Ray", || read_ray(store, ray())),
        function("stops_ray(hit: vec4u, temper: u32, is_back: bool) -> bool", || stops_ray(store, any)),
        function("finish(index: u32, hit: vec4u)", finish),
    ]
    .concat();
    let Some(stack) = variant.stack else {
        let own = if variant.tool == Tool::Paths { WORK_BINDINGS } else { variant.banks };
        return common + &hardware::source(1 + own + variant.pages);
    };
    [
        common,
        format!("const STACK = {stack}u; const LINKED = {LINKED}u;\n"),
        function("aim_ray(origin: vec3f, direction: vec3f) -> Aim", aim_ray),
        function("enter(address: u32, ray: Ray) -> Entered", || enter(store)),
        function(
            "cross_triangle(a: vec3f, b: vec3f, c: vec3f, aim: Aim, reach: f32) -> Crossing",
            crossing,
        ),
        include_str!("traverse.wgsl").into(),
    ]
    .concat()
}

fn read_ray(store: Store<'_, R>, ray: Ray<R>) {
    let uniforms @ Uniforms { view, .. } = uniforms();
    let time = uniforms.time(store.features, ray.slot).unwrap_or(Float::of(0.0));
    let (temper, is_sound) = (coverage::ray_temper(store.features, &view, &ray), ray.is_sound());
    let (origin, direction) = (spell(ray.origin), spell(ray.direction));
    R::statement(format_args!(
        "return Ray({origin}, {}, {direction}, {temper}, {time}, {is_sound});",
        ray.reach
    ));
}

fn aim_ray() {
    let Slopes { inverse, major_axis, shear } = Slopes::new(vector("direction"));
    R::statement(format_args!(
        "return Aim(origin, {}, {}, {major_axis});",
        spell(inverse),
        spell(shear)
    ));
}

fn enter(store: Store<'_, R>) {
    let address = Uint::wgsl("address");
    let instance = Instance::load(
        store.memory,
        Mask::all(),
        address,
        store.features.motion.then(|| Float::wgsl("ray.time")),
    );
    let (origin, direction) = instance.enter(vector("ray.origin"), vector("ray.direction"));
    let (origin, direction, tagged) =
        (spell(origin), spell(direction), address | instance.look.cutout);
    R::statement(format_args!(
        "return Entered({origin}, {direction}, {}, {tagged});",
        instance.look.root
    ));
}

fn crossing() {
    let corners = ["a", "b", "c"]
        .map(|name| roll(vector(name) - vector("aim.origin"), Uint::wgsl("aim.major_axis")));
    let found = cross_triangle(corners, vector("aim.shear"), Float::wgsl("reach"));
    let (u, v) = (found.barycentric.x.to_bits(), found.barycentric.y.to_bits());
    R::statement(format_args!(
        "return Crossing({}, {}, vec2u({u}, {v}), {});",
        found.hits, found.distance, found.is_back
    ));
}

fn stops_ray(mut store: Store<'_, R>, is_shadow: bool) {
    if is_shadow {
        (store.features.hidden_backs, store.features.transmission) = (false, false);
    }
    let own = (Uint::wgsl("temper"), Mask::wgsl("is_back"));
    let stops = coverage::stops_ray(store, Mask::all(), read(|_| "hit".into()), own);
    R::statement(format_args!("return {stops};"));
}
