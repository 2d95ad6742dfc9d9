//! What the host knows of a temporal denoiser's history, and how each frame follows it.

use raywright_kernel::camera::Camera;
use raywright_kernel::frame::Past;
use raywright_lanes::{Mask, Scalar, Uint, Value, words};

use crate::commit::Space;

/// The frames after which the young history replaces the old. An edit is forgotten within twice as many.
const YOUTH: u32 = 4;

/// As the last frame left it.
#[derive(Clone, Copy)]
pub struct History {
    camera: Camera<Scalar>,
    space: Space,
    edits: u64,
    /// The frames in the young history, and whether there was an edit among them.
    young: Option<(u32, bool)>,
}

impl History {
    /// How a frame of `camera`, in a scene with this space and count of edits, follows `last`, and what it leaves.
    pub fn advance(
        last: Option<Self>,
        camera: Camera<Scalar>,
        space: Space,
        edits: u64,
    ) -> (Past<Scalar>, Self) {
        let mut next = Self { camera, space, edits, young: None };
        let Some(last) = last.filter(|own| own.space == space) else {
            return (Past { camera, ..Past::zero() }, next);
        };
        let (is_edited, promotes) =
            (last.edits != edits, last.young.is_some_and(|(frames, _)| frames == YOUTH));
        let young = match last.young {
            Some((_, is_tainted)) if promotes => (is_tainted || is_edited).then_some((0, false)),
            Some((frames, is_tainted)) => Some((frames, is_tainted || is_edited)),
            None => is_edited.then_some((0, false)),
        };
        next.young = young.map(|(frames, is_tainted)| (frames + 1, is_tainted));
        let past = Past {
            exists: Mask::all(),
            camera: last.camera,
            has_moved: Mask::of(words::<_, 32>(last.camera) != words::<_, 32>(camera)),
            is_edited: Mask::of(is_edited),
            is_stale: Mask::of(young.is_some() || promotes),
            young: Uint::of(young.map_or(0, |(frames, _)| frames)),
            promotes: Mask::of(promotes),
        };
        (past, next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_edits_are_forgotten_within_eight_frames() {
        for edited in 1..1u32 << 10 {
            // The oldest frames in the two histories.
            let (mut last, mut edits, mut old, mut young, mut last_edit) = (None, 0, 0, 0, 0);
            for frame in 0..24 {
                if frame > 0 && edited >> (frame - 1) & 1 == 1 {
                    (edits, last_edit) = (edits + 1, frame);
                }
                let (past, next) = History::advance(last, Camera::zero(), Space::default(), edits);
                old = if past.promotes.get() { young } else { old };
                young = if past.young.get() == 0 { frame } else { young };
                assert!(old >= last_edit || frame < last_edit + 8, "{edited:b} at {frame}");
                assert!(!past.is_stale.get() || frame < last_edit + 8);
                last = Some(next);
            }
        }
    }
}
