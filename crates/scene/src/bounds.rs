//! Where a scene's objects are.

use std::collections::HashMap;

use glam::{BVec3, DAffine3, DVec3};

use crate::{Handle, Mesh, Placed, Scene, SceneError};

/// A box along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// Its least corner.
    pub low: DVec3,
    /// Its greatest.
    pub high: DVec3,
}

impl Bounds {
    /// What stands in for an empty scene's.
    pub const UNIT: Self = Self { low: DVec3::NEG_ONE, high: DVec3::ONE };

    /// The box around both.
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Its middle.
    pub fn centre(self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    /// Its longest side.
    pub fn size(self) -> f64 {
        (self.high - self.low).max_element()
    }

    /// All eight.
    pub fn corners(self) -> impl Iterator<Item = DVec3> + Clone {
        (0..8).map(move |i| {
            DVec3::select(BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0), self.high, self.low)
        })
    }

    /// The bounds of this box's image, if that is finite.
    pub fn transformed(self, transform: DAffine3) -> Option<Self> {
        let centre = transform.transform_point3(self.centre());
        let half = transform.matrix3.abs() * (self.high - self.low) / 2.0;
        (centre.is_finite() && half.is_finite())
            .then_some(Self { low: centre - half, high: centre + half })
    }
}

/// The finite corners of the triangles of `mesh`, under `transform`.
pub(crate) fn used_vertices(mesh: &Mesh, transform: DAffine3) -> impl Iterator<Item = DVec3> {
    let used = mesh.triangles().iter().flatten().map(|&vertex| mesh.positions()[vertex as usize]);
    used.map(move |own| transform.transform_point3(own.into())).filter(|own| own.is_finite())
}

fn measure(mesh: &Mesh, transform: DAffine3) -> Option<Bounds> {
    used_vertices(mesh, transform).map(|own| Bounds { low: own, high: own }).reduce(Bounds::join)
}

impl Scene {
    /// Calls `visit` with the mesh and the world transform of each visible instance.
    pub fn for_each_instance(
        &self,
        mut visit: impl FnMut(Handle<Mesh>, &Mesh, DAffine3),
    ) -> Result<(), SceneError> {
        for Placed { node, world_from_node, .. } in self.placed_nodes()? {
            let Some(object) = &node.object else { continue };
            let mesh = self.get(object.mesh)?;
            match object.batch.map(|batch| self.get(batch)).transpose()? {
                Some(batch) => batch.transforms()[..batch.count()]
                    .iter()
                    .for_each(|own| visit(object.mesh, mesh, world_from_node * own.as_daffine3())),
                None => visit(object.mesh, mesh, world_from_node),
            }
        }
        Ok(())
    }

    /// The bounds of what is visible, in the world and without displacement. The lowest point is exact.
    pub fn bounds(&self) -> Result<Option<Bounds>, SceneError> {
        let (mut boxes, mut all) = (HashMap::new(), None::<Bounds>);
        self.for_each_instance(|handle, mesh, transform| {
            let own = *boxes.entry(handle).or_insert_with(|| measure(mesh, DAffine3::IDENTITY));
            let Some(loose) = own.and_then(|own| own.transformed(transform)) else { return };
            // Only an instance that is turned, and that may stick out, is worth its vertices.
            let is_turned =
                transform.matrix3.to_cols_array().iter().filter(|&&own| own != 0.0).count() > 3;
            let sticks_out = all.is_none_or(|all| {
                all.join(loose).size() > all.size() * 1.01
                    || loose.low.y < all.low.y - 1e-6 * all.size()
            });
            let own = if is_turned && sticks_out { measure(mesh, transform) } else { Some(loose) };
            all = all.into_iter().chain(own).reduce(Bounds::join);
        })?;
        Ok(all)
    }
}
