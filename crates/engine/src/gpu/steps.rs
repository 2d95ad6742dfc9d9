//! The shaders of a canvas's steps, and the uniforms that each dispatch gets.

use raywright_kernel::context::Uniforms;
use raywright_kernel::frame::plane::{HIT, RAY, SHEETS};
use raywright_kernel::frame::{Canvas, Frame, Spot};
use raywright_kernel::geometry::Hit;
use raywright_lanes::{Mask, Quad, Recorded, Scalar, Uint, Value, pack};

use super::shader::{self, Variant};
use super::traversal::traversal;
use super::wgsl::{function, heap, read};
use crate::backend::Pass;
use crate::program::Tool;

type R = Recorded;

/// The pixels of a workgroup, across and down.
pub const TILE: (u32, u32) = (16, 4);

/// A sheet's address has its bank's number from this bit on.
pub const BANK_SHIFT: u32 = 28;

/// The quads between the uniforms of two dispatches.
pub const BLOCK_QUADS: u32 = 64;

/// One dispatch's uniforms. `more` means what its shader likes.
pub fn block(
    pass: &Pass<'_>,
    frame: Frame<Scalar>,
    size: (u32, u32),
    more: [Quad; 2],
    sheets: &[u32],
) -> Vec<Quad> {
    let roots = pass.scene.roots();
    let mut quads = vec![[size.0, size.1, roots.flat, roots.top], more[0], more[1]];
    pack(pass.uniforms(pass.pixels.start), &mut quads);
    pack(frame, &mut quads);
    let start = 4 * quads.len();
    quads.resize(BLOCK_QUADS as usize, [0; 4]);
    quads.as_flattened_mut()[start..][..sheets.len()].copy_from_slice(sheets);
    quads
}

/// The same in WGSL.
pub fn declare_block() -> String {
    format!(
        "struct Block {{ size: vec2u, flat_root: u32, top_root: u32, more: array<vec4u, 2>,
            uniforms: array<vec4u, {}>, frame: array<vec4u, {}>, sheets: array<vec4u, {}> }}
        @group(0) @binding(0) var<uniform> wave: Block;\n",
        Uniforms::<R>::QUADS,
        Frame::<R>::QUADS,
        SHEETS.div_ceil(4),
    )
}

/// The canvas's buffers, from binding 1 on, and the ways into them.
pub fn declare_banks(banks: u32) -> String {
    let each = |line: &dyn Fn(u32) -> String| (0..banks).map(line).collect::<String>();
    let choose = |action: &dyn Fn(String) -> String| {
        each(&|bank| {
            let action = action(format!("bank{bank}[address - {}u]", bank << BANK_SHIFT));
            if bank + 1 < banks {
                format!("if address < {}u {{ {action} }}\n", (bank + 1) << BANK_SHIFT)
            } else {
                action
            }
        })
    };
    format!(
        "{}fn take(sheet: u32, pixel: u32) -> vec4u {{ let address = wave.sheets[sheet / 4u][sheet % 4u] + pixel; {} }}
        fn put(sheet: u32, pixel: u32, quad: vec4u) {{ let address = wave.sheets[sheet / 4u][sheet % 4u] + pixel; {} }}\n",
        each(&|bank| format!("@group(0) @binding({}) var<storage, read_write> bank{bank}: array<vec4u>;\n", bank + 1)),
        choose(&|place| format!("return {place};")),
        choose(&|place| format!("{place} = quad; return;")),
    )
}

/// The entry point that calls `run` with the index of each pixel, and with its column and row if `is_placed`.
pub fn each_pixel(is_placed: bool) -> String {
    format!(
        "@compute @workgroup_size({}, {}) fn main(@builtin(global_invocation_id) id: vec3u) {{
            if all(id.xy < wave.size) {{ run(id.y * wave.size.x + id.x{}); }}
        }}",
        TILE.0,
        TILE.1,
        if is_placed { ", id.xy" } else { "" },
    )
}

struct Sheets;

impl Canvas<R> for Sheets {
    fn read_quad(&self, sheet: usize, active: Mask<R>, pixel: Uint<R>) -> [Uint<R>; 4] {
        let pixel = active.keep(pixel);
        let (a, b, c, d) = read(|_| format!("take({sheet}u, {pixel})"));
        [a, b, c, d]
    }

    fn is_idle(&self, has_work: Mask<R>) -> bool {
        R::statement(format_args!("if !{has_work} {{ return; }}"));
        false
    }

    fn write_quad(&mut self, sheet: usize, [a, b, c, d]: [Uint<R>; 4]) {
        R::statement(format_args!("put({sheet}u, index, vec4u({a}, {b}, {c}, {d}));"));
    }
}

/// The shader of a step, or else of casting rays.
pub fn source(variant: Variant) -> String {
    let body = match variant.tool {
        Tool::Step(step) => function("run(index: u32, at: vec2u)", || {
            let (uniforms, frame) = (&shader::uniforms(), &read(|n| format!("wave.frame[{n}]")));
            let [pixel, x, y] = ["index", "at.x", "at.y"].map(Uint::wgsl);
            step.run(
                &Spot {
                    store: shader::store(variant),
                    uniforms,
                    frame,
                    active: Mask::all(),
                    pixel,
                    x,
                    y,
                },
                &mut Sheets,
            );
        }),
        _ => {
            traversal(
                variant,
                false,
                || Sheets.read(RAY, Mask::all(), Uint::wgsl("index")),
                || Sheets.write(HIT, read::<Hit<R>>(|_| "hit".into())),
            ) + "fn take_ray() -> u32 { return NO_RAY; }\nfn run(index: u32) { trace_all(index); }\n"
        }
    };
    let (banks, heap) = (
        declare_banks(variant.banks),
        heap((variant.pages, variant.page_quads), 1 + variant.banks),
    );
    [
        variant.directives().into(),
        declare_block(),
        banks,
        heap,
        body,
        each_pixel(variant.tool != Tool::Cast),
    ]
    .concat()
}
