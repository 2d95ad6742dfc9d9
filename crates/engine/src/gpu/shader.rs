//! Assembling each stage's WGSL from recorded kernel functions and the hand-written parts.

use std::fmt::Display;

use raywright_kernel::context::{Features, Store, Uniforms};
use raywright_kernel::film::{self, Gain, Tally};
use raywright_kernel::frame::Plane;
use raywright_kernel::frame::plane::{DIRECT, HIT, LANDING, SCATTER, SEEN, TAPS, TOTAL};
use raywright_kernel::geometry::Hit;
use raywright_kernel::medium::Nest;
use raywright_kernel::path::{self, Path, Scatter, Shadow, Stash};
use raywright_lanes::{Mask, Memory, Recorded, Uint, Value};

use super::pipelines::WORK_BINDINGS;
use super::traversal::traversal;
use super::wgsl::{function, heap, only_if, read, write};
use crate::program::Tool;

type R = Recorded;

/// The invocations in a workgroup.
pub const GROUP: u32 = 64;

/// The most items of one workgroup.
pub const MOST_ITEMS: u32 = 4 * GROUP;

/// So many invocations start with the ray of their own number. They all run at once on a large GPU, and a
/// software one has no more rays.
const ASSIGNED: u32 = 1 << 16;

/// Paths begin in blocks of so many slots.
pub const BLOCK: u32 = 1 << 10;

/// The first column of each queue in the work buffer. A column is a quad for each of its places.
mod column {
    use super::{Hit, Path, R, Shadow, Value};

    pub const HITS: u32 = 0;
    pub const SHADOWS: u32 = HITS + Hit::<R>::QUADS;
    /// Two queues, which swap roles at each turn.
    pub const PATHS: u32 = SHADOWS + Shadow::<R>::QUADS;
    /// One beside each of those, in scenes with solids.
    pub const NESTS: u32 = PATHS + 2 * Path::<R>::QUADS;
}

/// The quads for each place in the queues. The work buffer starts with the hits.
pub fn quads_per_place(features: Features) -> u32 {
    column::NESTS + if features.transmission { 2 * Nest::<R>::QUADS } else { 0 }
}

/// After the queues come columns with a quad for each slot: the samples, any stashes, and any taps.
const SAMPLES: u32 = 0;
const STASHES: u32 = SAMPLES + Gain::<R>::QUADS;

/// The column, among those, of one of [`TAPS`].
pub fn tap_column(features: Features, plane: Plane) -> u32 {
    let first = STASHES + if features.has_detours() { Stash::<R>::QUADS } else { 0 };
    let place = TAPS.iter().position(|&own| own == plane).expect("it is a tap");
    if plane == TOTAL { SAMPLES } else { first + place as u32 }
}

pub fn quads_per_slot(features: Features) -> u32 {
    tap_column(features, TAPS[0]) + if features.taps { TAPS.len() as u32 - 1 } else { 0 }
}

/// All that a shader depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub tool: Tool,
    pub features: Features,
    /// The number of the canvas's buffers.
    pub banks: u32,
    /// The number of the heap's pages.
    pub pages: u32,
    /// The quads in a page.
    pub page_quads: u32,
    /// The entries of the traversal stack, if our own trees are traversed.
    pub stack: Option<u32>,
}

impl Variant {
    pub fn has_ray_queries(self) -> bool {
        self.stack.is_none() && matches!(self.tool, Tool::Paths | Tool::Cast)
    }

    /// What its source starts with.
    pub fn directives(self) -> &'static str {
        if self.has_ray_queries() { "enable wgpu_ray_query;\n" } else { "" }
    }
}

/// One compute shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Plan,
    Generate,
    IntersectClosest,
    Shade,
    IntersectShadow,
    Accumulate,
}

impl Stage {
    pub const ALL: [Self; 6] = [
        Self::Plan,
        Self::Generate,
        Self::IntersectClosest,
        Self::Shade,
        Self::IntersectShadow,
        Self::Accumulate,
    ];
}

pub fn store(variant: Variant) -> Store<'static, R> {
    Store { memory: Memory("heap"), features: variant.features }
}

pub fn source(variant: Variant, stage: Stage) -> String {
    let (store, run) = (store(variant), "run(index: u32)");
    let queued = |queue: String| move || read(item(&queue, "index"));
    let entry = |body: &str| {
        format!(
            "@compute @workgroup_size(GROUP)
            fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {{
                let threads = groups.x * GROUP; {body}
            }}"
        )
    };
    let each = |count: &str| {
        entry(&format!(
            "for (var index = id.x; index < {count}; index += threads) {{ run(index); }}"
        ))
    };
    // An invocation takes whichever ray is next, until none is left.
    let each_ray = |count: &str, queue: u32| {
        format!(
            "var<private> handed_out: u32;
            fn ray_at(index: u32) -> u32 {{ return select(NO_RAY, index, index < {count}); }}
            fn take_ray() -> u32 {{
                if ray_at(handed_out) == NO_RAY {{ return NO_RAY; }}
                return ray_at(handed_out + atomicAdd(&progress.taken[{queue}], 1u));
            }}\n"
        ) + &entry(&format!(
            "handed_out = min(threads, {ASSIGNED}u);
            var first = ray_at(id.x);
            if id.x >= handed_out {{ first = take_ray(); }}
            trace_all(first);"
        ))
    };
    let body = match stage {
        Stage::Plan => "@compute @workgroup_size(1) fn main() { plan(); }".into(),
        Stage::Generate => function(run, || generate(store)) + &each("progress.new_slots.y"),
        Stage::Shade => {
            function(run, || shade(store))
                + &format!(
                    "fn is_hit(index: u32) -> bool {{ return {}.x != 0u; }}\n",
                    item(column::HITS, "index")(0)
                )
                + include_str!("sorted.wgsl")
        }
        Stage::Accumulate => function(run, || accumulate(variant.features)) + &each("wave.pixels"),
        Stage::IntersectClosest => {
            traversal(variant, false, queued(paths_at(THIS_TURN)), keep_hit)
                + &each_ray("path_count()", 0)
        }
        Stage::IntersectShadow => {
            traversal(variant, true, queued(column::SHADOWS.to_string()), || {
                deliver(variant.features)
            }) + &each_ray("progress.shadows", 1)
        }
    };
    format!(
        "{}const GROUP = {GROUP}u; const MOST_ITEMS = {MOST_ITEMS}u; const BLOCK = {BLOCK}u; const UNIFORM_QUADS = {}u;\n{}{}{body}",
        variant.directives(),
        Uniforms::<R>::QUADS,
        include_str!("queues.wgsl"),
        heap((variant.pages, variant.page_quads), 1 + WORK_BINDINGS),
    )
}

/// The quads of item `index` of the part of the work buffer that starts at `column`.
fn item(column: impl Display, index: impl Display) -> impl Fn(u32) -> String {
    move |n| format!("work[({column} + {n}) * wave.capacity + {index}]")
}

/// The quads of `slot` in the columns after the queues, from `column` on.
fn kept(features: Features, column: u32, slot: Uint<R>) -> impl Fn(u32) -> String {
    let queues = quads_per_place(features);
    move |n| format!("work[{queues}u * wave.capacity + {}u * wave.paths + {slot}]", column + n)
}

const THIS_TURN: &str = "progress.turn";
const NEXT_TURN: &str = "(progress.turn + 1u)";

/// The first column of a turn's queue of paths.
fn paths_at(turn: &str) -> String {
    format!("{}u + ({turn} & 1u) * {}u", column::PATHS, Path::<R>::QUADS)
}

fn nests_at(turn: &str) -> String {
    format!("{}u + ({turn} & 1u) * {}u", column::NESTS, Nest::<R>::QUADS)
}

pub fn uniforms() -> Uniforms<R> {
    read(|n| format!("wave.uniforms[{n}]"))
}

fn add_to_sample(features: Features, slot: Uint<R>, gain: Gain<R>) {
    let sample = || kept(features, SAMPLES, slot);
    write(read::<Gain<R>>(sample()).plus(gain), sample());
}

fn generate(store: Store<'_, R>) {
    let (uniforms, slot) = (uniforms(), Uint::<R>::wgsl("begin_slot(index)"));
    only_if("wave.is_sparse != 0u", || {
        let pixel = slot >> uniforms.batch.samples_log2;
        let tally: Tally<R> = read(|_| format!("film[wave.tallies + {pixel}]"));
        only_if(!tally.takes_samples(&uniforms), || R::statement("return;"));
    });
    let place = Uint::<R>::wgsl("push_newcomer(index)");
    write(path::generate(store, &uniforms, Mask::all(), slot), item(paths_at(THIS_TURN), place));
    write(Gain::<R>::zero(), kept(store.features, SAMPLES, slot));
}

fn shade(store: Store<'_, R>) {
    let (uniforms, all) = (uniforms(), Mask::all());
    let path: Path<R> = read(item(paths_at(THIS_TURN), "index"));
    R::statement(format_args!("let depth = depth_of({});", path.ray.slot));
    let hit: Hit<R> = read(item(column::HITS, "index"));
    let mut nest = uniforms.view.nest;
    if store.features.transmission {
        nest =
            all.when(Mask::wgsl("depth != 0u"), nest, |_| read(item(nests_at(THIS_TURN), "index")));
    }
    let (depth, waiting) = (Uint::wgsl("depth"), || kept(store.features, STASHES, path.ray.slot));
    let shaded = if store.features.has_detours() {
        let (shaded, stash) = path::shade_with_detours(
            store,
            &uniforms,
            all,
            depth,
            (path, nest),
            (hit, read(waiting())),
        );
        write(stash, waiting());
        shaded
    } else {
        path::shade_any(store, &uniforms, all, depth, (&path, nest), (hit, None))
    };
    if store.features.taps {
        let tap = |plane| kept(store.features, tap_column(store.features, plane), path.ray.slot);
        only_if("depth == 0u", || {
            let (scatter, landing) = Scatter::of(&shaded);
            write(hit, tap(HIT));
            write(shaded.tap.seen, tap(SEEN));
            write(Gain::<R>::zero(), tap(DIRECT));
            write(scatter, tap(SCATTER));
            write(landing, tap(LANDING));
        });
        only_if("depth == 1u", || write(shaded.tap.landing, tap(LANDING)));
    }
    only_if(shaded.gain.counts(), || add_to_sample(store.features, path.ray.slot, shaded.gain));
    only_if(shaded.casts_shadow(), || {
        write(shaded.shadow, item(column::SHADOWS, Uint::<R>::wgsl("push_shadow()")))
    });
    only_if(shaded.goes_on(), || {
        let place = Uint::<R>::wgsl("push_path()");
        write(shaded.next, item(paths_at(NEXT_TURN), place));
        if store.features.transmission {
            write(shaded.nest, item(nests_at(NEXT_TURN), place));
        }
    });
}

fn accumulate(features: Features) {
    let (uniforms, layer) =
        (uniforms(), |name: &'static str| move |_| format!("film[wave.{name} + index]"));
    let first = Uint::wgsl("index") << uniforms.batch.samples_log2;
    let before = (read(layer("front")), read(layer("tallies")));
    let (pixel, tally) = film::accumulate(&uniforms, Mask::all(), before, |_, number| {
        read(kept(features, SAMPLES, first + number))
    });
    write(pixel, layer("back"));
    write(tally, layer("tallies"));
}

fn keep_hit() {
    write(read::<Hit<R>>(|_| "hit".into()), item(column::HITS, "index"));
}

fn deliver(features: Features) {
    only_if("hit.x == 0u", || {
        let shadow: Shadow<R> = read(item(column::SHADOWS, "index"));
        add_to_sample(features, shadow.ray.slot, shadow.gain);
        if features.taps {
            // It was cast in the turn before.
            only_if(format_args!("depth_of({}) == 1u", shadow.ray.slot), || {
                write(shadow.gain, kept(features, tap_column(features, DIRECT), shadow.ray.slot))
            });
        }
    });
}

#[cfg(test)]
mod tests {
    use raywright_kernel::frame::Step;

    use super::*;
    use crate::gpu::{raster, steps};

    fn validate(text: &str) {
        let module = naga::front::wgsl::parse_str(text)
            .unwrap_or_else(|e| panic!("{}", e.emit_to_string(text)));
        let mut capabilities = naga::valid::Capabilities::default();
        capabilities.set(naga::valid::Capabilities::RAY_QUERY, text.starts_with("enable"));
        let mut validator = naga::valid::Validator::new(Default::default(), capabilities);
        validator.validate(&module).unwrap_or_else(|e| panic!("{}", e.emit_to_string(text)));
    }

    #[test]
    fn every_variant_is_valid_wgsl_with_no_optional_capability_but_ray_queries() {
        for bits in [0, 1, 2, 3, 4, 8, 13, 20, 32, 64, 128, 256, 511] {
            let mut features = Features {
                independent: bits % 3 == 0,
                parts: bits % 7 == 0,
                forks: bits % 5 == 0,
                taps: bits % 2 == 1,
                hybrid: bits % 4 == 3,
                ..Features::default()
            };
            (0..).zip(features.of_scene()).for_each(|(bit, on)| *on = bits >> bit & 1 > 0);
            let (tool, banks) = (Tool::Paths, 1 + bits % 3);
            let variant = Variant {
                tool,
                features,
                banks,
                pages: 1 + bits % 5,
                page_quads: 1 << 23,
                stack: (bits != 13).then_some(32),
            };
            if bits % 511 == 0 {
                let tools = Step::ALL.iter().map(|&step| Tool::Step(step)).chain([Tool::Cast]);
                tools.for_each(|tool| validate(&steps::source(Variant { tool, ..variant })));
                raster::sources(variant).iter().for_each(|text| validate(text));
            }
            Stage::ALL.into_iter().for_each(|stage| validate(&source(variant, stage)));
        }
        for kind in [crate::TextureKind::Display, crate::TextureKind::Linear] {
            validate(&crate::gpu::present::source(kind));
        }
    }
}
