//! The operations that make a frame, and those that denoise a finished picture.

use raywright_kernel::context::Features;
use raywright_kernel::frame::Step;
use raywright_kernel::frame::plane::{AGEING, FINISHED, PICTURE, SHOWN, SIFTED, SIGNALS, TALLY};

use crate::backend::{DEVELOPED, TALLIES};
use crate::program::Op;
use crate::{Mode, RenderSettings};

/// The see-through surfaces in a row that guides follow, and that are shaded with no rays.
const LAYERS: u32 = 4;

/// The distances between the taps of each level of the wavelet.
const STRIDES: [u32; 4] = [1, 2, 4, 8];

/// What decides the operations of a frame.
#[derive(Clone, Copy)]
pub struct Recipe {
    pub settings: RenderSettings,
    pub features: Features,
    pub is_temporal: bool,
    pub smooths: bool,
    pub rasterises: bool,
}

/// Follows the canvas's hits to the guides, which hold `held` samples.
pub fn survey(ops: &mut Vec<Op>, features: Features, held: u32) {
    // Mirrors are no feature of a scene, so one is always allowed for.
    let last = if features.transmission { LAYERS } else { 1 };
    for turn in 0..=last {
        ops.extend((turn > 0).then_some(Op::Cast));
        ops.push(Op::Step(Step::Survey, [held, (turn == last).into()]));
    }
}

/// Filters the signals that were last sifted, of which the second is shiny light or else alpha.
pub fn sift(ops: &mut Vec<Op>, is_shiny: bool) {
    ops.push(Op::plain(Step::Prepare));
    for stride in STRIDES {
        ops.extend([Op::Step(Step::Sift, [stride, is_shiny.into()]), Op::Swap(SIGNALS, SIFTED)]);
    }
}

impl Recipe {
    /// Fog and detours move a path's first vertex off the surface that reuse takes it to be on.
    fn reuses(&self) -> bool {
        let Self { settings, features, .. } = self;
        settings.mode == Mode::Realtime
            && settings.reuses_samples
            && !features.media
            && !features.has_detours()
    }

    /// The operations of a frame of `pixels`, whose samples follow `held` in layer `front`. With no
    /// `front`, the film is left alone.
    pub fn ops(&self, pixels: u32, held: u32, front: Option<usize>) -> Vec<Op> {
        let mut ops = vec![Op::Hold(held)];
        if self.settings.paints() {
            self.paint(&mut ops, held);
            if let Some(front) = front {
                let loads = [
                    Op::Load { layer: front, plane: PICTURE },
                    Op::Load { layer: TALLIES, plane: TALLY },
                ];
                ops.extend(loads.into_iter().filter(|_| held > 0));
                ops.extend([
                    Op::plain(Step::Expose),
                    Op::Store { plane: PICTURE, layer: 1 - front, pixels: 0..pixels },
                    Op::Store { plane: TALLY, layer: TALLIES, pixels: 0..pixels },
                ]);
            }
        } else {
            self.trace(&mut ops, held, front);
        }
        if self.smooths {
            ops.extend([
                Op::plain(Step::Smooth),
                Op::Store { plane: FINISHED, layer: DEVELOPED, pixels: 0..pixels },
            ]);
        }
        if self.is_temporal {
            let pixels = 0..self.settings.pixels() as u32;
            ops.extend([
                Op::plain(Step::Resolve),
                Op::Store { plane: SHOWN, layer: DEVELOPED, pixels },
            ]);
            ops.extend(AGEING.map(|(now, before)| Op::Swap(now, before)));
        }
        ops
    }

    fn paint(&self, ops: &mut Vec<Op>, held: u32) {
        let Features { transmission, cutouts, catchers, .. } = self.features;
        let last = if transmission || cutouts || catchers { LAYERS } else { 0 };
        ops.push(Op::plain(Step::Aim));
        for layer in 0..=last {
            match self.rasterises {
                true => ops.extend([Op::Raster { layer: Some(layer) }, Op::plain(Step::Pin)]),
                false => ops.push(Op::Cast),
            }
            ops.extend((self.is_temporal && layer == 0).then_some(Op::plain(Step::Locate)));
            ops.push(Op::Step(
                Step::Paint,
                [(layer == last).into(), self.settings.sample_offset + held],
            ));
        }
    }

    fn trace(&self, ops: &mut Vec<Op>, held: u32, front: Option<usize>) {
        let (count, has_hits) = (self.settings.paths_each(), self.rasterises);
        ops.extend((self.is_temporal || has_hits).then_some(Op::plain(Step::Aim)));
        if has_hits {
            ops.extend([Op::Raster { layer: None }, Op::plain(Step::Pin)]);
        }
        for number in 0..count {
            let front = front.map(|layer| (layer + number as usize) % 2);
            ops.extend([Op::Hold(held + number), Op::Paths { front, has_hits }]);
            if self.is_temporal && number == 0 {
                ops.push(Op::plain(Step::Locate));
                survey(ops, self.features, 0);
            }
            ops.extend(self.is_temporal.then_some(Op::Step(Step::Split, [number, count])));
        }
        if self.is_temporal {
            if self.reuses() {
                ops.extend([Op::plain(Step::Recall), Op::plain(Step::Borrow), Op::Cast]);
            }
            ops.push(Op::Step(Step::Remember, [self.reuses().into(), 0]));
            sift(ops, true);
            ops.push(Op::plain(Step::Compose));
        }
    }
}
