//! The arrays of meshes, batches and textures, as bytes. Python knows their types and shapes.

use std::ops::Range;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use raywright::scene::{Rect, Scene, Texels, Texture, UvSet};

use crate::error::{Result, bad_value};
use crate::value::AnyHandle;

/// A copy of `bytes`, which need not be aligned.
pub fn typed<T: Pod>(bytes: &[u8]) -> Result<Vec<T>> {
    if !bytes.len().is_multiple_of(size_of::<T>()) {
        return Err(bad_value("the array does not hold whole rows".into()));
    }
    Ok(bytemuck::pod_collect_to_vec(bytes))
}

fn unknown<T>(name: &str) -> Result<T> {
    Err(bad_value(format!("there is no such array as {name}")))
}

fn uv_set(name: &str) -> UvSet {
    if name == "uvs" { UvSet::First } else { UvSet::Second }
}

/// One array, wherever its rows are.
pub enum Rows<'a> {
    /// The bytes, and those of a row.
    Stored(&'a [u8], usize),
    FaceMaterials(&'a raywright::scene::Mesh),
}

impl<'a> Rows<'a> {
    /// The array of this name, if it is there.
    pub fn of(scene: &'a Scene, handle: AnyHandle, name: &str) -> Result<Option<Self>> {
        fn stored<T: Pod>(rows: &[T]) -> Rows<'_> {
            Rows::Stored(cast_slice(rows), size_of::<T>())
        }
        Ok(match (handle, name) {
            (AnyHandle::Mesh(mesh), _) => match (scene.get(mesh)?, name) {
                (mesh, "positions") => Some(stored(mesh.positions())),
                (mesh, "triangles") => Some(stored(mesh.triangles())),
                (mesh, "normals") => mesh.normals().map(stored),
                (mesh, "tangents") => mesh.tangents().map(stored),
                (mesh, "colors") => mesh.colors().map(stored),
                (mesh, "uvs" | "second_uvs") => mesh.uvs(uv_set(name)).map(stored),
                (mesh, "face_materials") => Some(Self::FaceMaterials(mesh)),
                _ => unknown(name)?,
            },
            (AnyHandle::Batch(batch), "transforms") => Some(stored(scene.get(batch)?.transforms())),
            (AnyHandle::Batch(batch), "closing") => scene.get(batch)?.closing().map(stored),
            (AnyHandle::Batch(batch), "colors") => scene.get(batch)?.colors().map(stored),
            _ => unknown(name)?,
        })
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Stored(bytes, row) => bytes.len() / row,
            Self::FaceMaterials(mesh) => mesh.triangles().len(),
        }
    }

    /// The bytes of these rows, if they are there.
    pub fn size(&self, rows: &Range<usize>) -> Result<usize> {
        match self {
            _ if rows.start > rows.end || rows.end > self.count() => {
                Err(bad_value(format!("the rows {rows:?} do not lie within 0..{}", self.count())))
            }
            Self::Stored(_, row) => Ok(rows.len() * row),
            Self::FaceMaterials(_) => Ok(rows.len() * size_of::<u16>()),
        }
    }

    pub fn append(&self, rows: Range<usize>, to: &mut Vec<u8>) -> Result<()> {
        let size = self.size(&rows)?;
        match self {
            Self::Stored(bytes, row) => to.extend(&bytes[rows.start * row..][..size]),
            Self::FaceMaterials(mesh) => {
                to.extend(rows.flat_map(|face| (mesh.face_material(face) as u16).to_ne_bytes()));
            }
        }
        Ok(())
    }
}

/// Overwrites some rows, which are all that the scene notes as edited. `bytes` must be as many as theirs.
pub fn write(
    scene: &mut Scene,
    (handle, name): (AnyHandle, &str),
    rows: Range<usize>,
    bytes: &[u8],
) -> Result<()> {
    let target: &mut [u8] = match handle {
        AnyHandle::Mesh(mesh) => match (scene.get_mut(mesh)?, name) {
            (mesh, "positions") => cast_slice_mut(mesh.positions_mut(rows)?),
            (mesh, "normals") => cast_slice_mut(mesh.normals_mut(rows)?),
            (mesh, "tangents") => cast_slice_mut(mesh.tangents_mut(rows)?),
            (mesh, "colors") => cast_slice_mut(mesh.colors_mut(rows)?),
            (mesh, "uvs" | "second_uvs") => cast_slice_mut(mesh.uvs_mut(uv_set(name), rows)?),
            (mesh, "triangles") => return Ok(mesh.set_triangles(rows.start, &typed(bytes)?)?),
            (mesh, "face_materials") => {
                return Ok(mesh.set_face_materials(rows.start, &typed(bytes)?)?);
            }
            _ => unknown(name)?,
        },
        AnyHandle::Batch(batch) => match (scene.get_mut(batch)?, name) {
            (batch, "transforms") => cast_slice_mut(batch.transforms_mut(rows)?),
            (batch, "closing") => cast_slice_mut(batch.closing_mut(rows)?),
            (batch, "colors") => cast_slice_mut(batch.colors_mut(rows)?),
            _ => unknown(name)?,
        },
        _ => unknown(name)?,
    };
    target.copy_from_slice(bytes);
    Ok(())
}

/// Adds, replaces or drops an optional array.
pub fn replace(
    scene: &mut Scene,
    (handle, name): (AnyHandle, &str),
    bytes: Option<&[u8]>,
) -> Result<()> {
    fn all<T: Pod>(bytes: Option<&[u8]>) -> Result<Option<Vec<T>>> {
        bytes.map(typed).transpose()
    }
    match (handle, name) {
        (AnyHandle::Mesh(mesh), _) => match (scene.get_mut(mesh)?, name) {
            (mesh, "normals") => mesh.set_normals(all(bytes)?)?,
            (mesh, "tangents") => mesh.set_tangents(all(bytes)?)?,
            (mesh, "colors") => mesh.set_colors(all(bytes)?)?,
            (mesh, "uvs" | "second_uvs") => mesh.set_uvs(uv_set(name), all(bytes)?)?,
            _ => unknown(name)?,
        },
        (AnyHandle::Batch(batch), "colors") => scene.get_mut(batch)?.set_colors(all(bytes)?)?,
        (AnyHandle::Batch(batch), "closing") => match (scene.get_mut(batch)?, all(bytes)?) {
            (batch, None) => batch.clear_closing(),
            (batch, Some(all)) if all.len() == batch.capacity() => {
                batch.closing_mut(..)?.copy_from_slice(&all);
            }
            _ => return Err(bad_value("closing: expected a matrix for each instance".into())),
        },
        _ => unknown(name)?,
    }
    Ok(())
}

pub fn read_texels(texture: &Texture, rect: Rect) -> Result<Vec<u8>> {
    let (all, size): (&[u8], _) = match texture.texels() {
        Texels::Bytes(all, _) => (cast_slice(all), 4),
        Texels::Floats(all) => (cast_slice(all), 16),
    };
    let rows = rect.rows(texture.width(), texture.height())?;
    Ok(Vec::from_iter(rows.map(|row| &all[row.start * size..row.end * size])).concat())
}

pub fn write_texels(texture: &mut Texture, rect: Rect, bytes: &[u8]) -> Result<()> {
    Ok(match texture.texels() {
        Texels::Bytes(..) => texture.write_bytes(rect, &typed(bytes)?),
        Texels::Floats(_) => texture.write_floats(rect, &typed(bytes)?),
    }?)
}
