//! Converts FBX's cameras.

use raywright_scene::Camera;

use super::{affine, place};
use crate::warnings::Warnings;

/// Files hold an editor's spare cameras too, so a broken one is only a warning.
pub(super) fn convert(
    own: &ufbx::Camera,
    node: &ufbx::Node,
    warnings: &mut Warnings,
) -> Option<Camera> {
    let camera = match own.projection_mode {
        ufbx::ProjectionMode::Perspective => {
            Camera::Perspective { yfov: own.field_of_view_deg.y.to_radians() as f32 }
        }
        ufbx::ProjectionMode::Orthographic => {
            let scale = affine(&node.node_to_world).y_axis.length();
            Camera::Orthographic { half_height: (own.orthographic_size.y * scale / 2.0) as f32 }
        }
    };
    let lose = |cause| {
        warnings.add(format_args!("{} is left out: {cause}", place("camera", &node.element)))
    };
    camera.validate().map_err(lose).ok().map(|()| camera)
}
