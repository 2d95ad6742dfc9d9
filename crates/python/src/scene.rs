//! A scene with its animation, behind a lock that is never held while Python runs.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::sync::MutexExt;
use pyo3::types::PyDict;
use raywright::scene::glam::{DAffine3, DVec3, Quat};
use raywright::scene::stage::{self, Framing, Stage, Staging};
use raywright::scene::{
    Batch, ColorSpace, Environment, Handle, Material, Mesh, Node, Rect, Resource, SceneError, Sky,
    Texels, Texture, demo, shapes,
};
use raywright_io::{Import, ImportOptions, SceneFile};

use crate::arrays::{self, Rows, typed};
use crate::error::{Result, bad_type, bad_value};
use crate::fields::{Fields, assign};
use crate::value::{Any, AnyHandle, Read, Write, attribute, choose, each_keyword, named};

pub type Bytes<'py> = PyReadonlyArray1<'py, u8>;
type This<'a, 'py> = &'a Bound<'py, Scene>;

pub fn bytes<'a>(array: &'a Bytes) -> Result<&'a [u8]> {
    array.as_slice().map_err(|cause| bad_value(cause.to_string()))
}

#[pyclass(module = "raywright._native", frozen)]
pub struct Scene(Mutex<Import>);

#[pyclass(module = "raywright._native", frozen)]
pub struct Keyframe(pub raywright::Keyframe);

#[pyclass(module = "raywright._native", frozen)]
pub struct Rig(stage::Rig);

impl Scene {
    /// Runs `work` without the GIL.
    pub fn detached<T: Send>(&self, py: Python, work: impl FnOnce(&mut Import) -> T + Send) -> T {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

fn lock<'a>(this: This<'a, '_>) -> MutexGuard<'a, Import> {
    this.get().0.lock_py_attached(this.py()).unwrap_or_else(PoisonError::into_inner)
}

fn copy<T: Resource + Clone>(this: This, handle: Handle<T>) -> Result<T> {
    Ok(lock(this).scene.get(handle)?.clone())
}

/// Stores `value` in the place of `target`, or without one adds it.
fn put<'py, T: Resource>(this: This<'_, 'py>, target: Option<&Any>, value: T) -> Result<Any<'py>>
where
    Handle<T>: Read + Write,
{
    let handle = match target.map(Handle::read).transpose()? {
        Some(handle) => {
            lock(this).scene.get_mut(handle).map(|own| *own = value).map(|()| handle)?
        }
        None => lock(this).scene.add(value),
    };
    handle.write(this)
}

fn edit_node(this: This, node: Node, keywords: &Bound<PyDict>) -> Result<Node> {
    let (old, node) = (node.parent, node.with(keywords)?);
    // Under a parent that is not there, it would just vanish.
    if let Some(parent) = node.parent.filter(|&own| Some(own) != old) {
        lock(this).scene.get(parent)?;
    }
    Ok(node)
}

fn all<'py, T: Resource>(this: This<'_, 'py>) -> Result<Any<'py>>
where
    Handle<T>: Write,
{
    let mut handles = Vec::from_iter(lock(this).scene.iter::<T>().map(|own| own.0));
    handles.sort();
    handles.write(this)
}

fn rect([x, y, width, height]: [u32; 4]) -> Rect {
    Rect { x, y, width, height }
}

#[pymethods]
impl Scene {
    #[new]
    fn new() -> Self {
        Self(Mutex::default())
    }

    #[staticmethod]
    fn demo(name: &Any) -> Result<Self> {
        Ok(Self(Mutex::new(choose(demo::ALL, name)?().into())))
    }

    #[staticmethod]
    fn load(path: PathBuf, is_scene_file: bool, keywords: &Bound<PyDict>) -> Result<Self> {
        let mut options = ImportOptions::default();
        each_keyword(keywords, |name, value| {
            assign!(options, name, value; scene, variant, up, root, reads_any_file);
            Ok(false)
        })?;
        let import = keywords.py().detach(|| match is_scene_file {
            true => SceneFile::open(&path)?.load_with(&options),
            false => raywright_io::load_model_with(&path, &options),
        });
        Ok(Self(Mutex::new(import?)))
    }

    /// The importer's warnings, and the names of the file's scenes and variants.
    fn notes(this: This) -> (Vec<String>, Vec<String>, Vec<String>) {
        let own = lock(this);
        (own.warnings.clone(), own.scenes.clone(), own.variants.clone())
    }

    fn all<'py>(this: This<'_, 'py>, kind: &str) -> Result<Any<'py>> {
        match kind {
            "batches" => all::<Batch>(this),
            "materials" => all::<Material>(this),
            "meshes" => all::<Mesh>(this),
            "textures" => all::<Texture>(this),
            _ => all::<Node>(this),
        }
    }

    fn camera<'py>(this: This<'_, 'py>, name: &str) -> Result<Any<'py>> {
        let camera = lock(this).camera(name)?;
        camera.write(this)
    }

    fn remove(this: This, target: &Any) -> Result<()> {
        let handle = AnyHandle::read(target)?;
        let scene = &mut lock(this).scene;
        Ok(match handle {
            AnyHandle::Batch(own) => scene.remove(own).map(drop),
            AnyHandle::Material(own) => scene.remove(own).map(drop),
            AnyHandle::Mesh(own) => scene.remove(own).map(drop),
            AnyHandle::Node(own) => scene.remove(own).map(drop),
            AnyHandle::Texture(own) => scene.remove(own).map(drop),
        }?)
    }

    /// A field of `target`, or without one of the surroundings.
    fn get<'py>(this: This<'_, 'py>, target: &Any, name: &str) -> Result<Any<'py>> {
        match Option::read(target)? {
            None => {
                let surroundings = *lock(this).scene.surroundings();
                surroundings.field(name, this)
            }
            Some(AnyHandle::Node(own)) => copy(this, own)?.field(name, this),
            Some(AnyHandle::Material(own)) => copy(this, own)?.field(name, this),
            Some(AnyHandle::Batch(own)) => {
                let count = lock(this).scene.get(own)?.count();
                count.write(this)
            }
            Some(AnyHandle::Mesh(own)) => {
                let displacement = lock(this).scene.get(own)?.displacement().copied();
                displacement.write(this)
            }
            Some(AnyHandle::Texture(own)) => {
                let space = match lock(this).scene.get(own)?.texels() {
                    Texels::Bytes(_, space) => Some(*space),
                    Texels::Floats(_) => None,
                };
                space.write(this)
            }
        }
    }

    /// Sets all of these fields, or none.
    fn set(this: This, target: &Any, keywords: &Bound<PyDict>) -> Result<()> {
        match Option::read(target)? {
            None => {
                let old = *lock(this).scene.surroundings();
                let new = old.with(keywords)?;
                *lock(this).scene.surroundings_mut() = new;
                Ok(())
            }
            Some(AnyHandle::Node(own)) => {
                put(this, Some(target), edit_node(this, copy(this, own)?, keywords)?).map(drop)
            }
            Some(AnyHandle::Material(own)) => {
                put(this, Some(target), copy(this, own)?.with(keywords)?).map(drop)
            }
            Some(handle) => each_keyword(keywords, |name, value| {
                match (handle, name) {
                    (AnyHandle::Batch(own), "count") => {
                        let count = named(name, value)?;
                        lock(this).scene.get_mut(own)?.set_count(count)?;
                    }
                    (AnyHandle::Mesh(own), "displacement") => {
                        let displacement = named(name, value)?;
                        lock(this).scene.get_mut(own)?.set_displacement(displacement)?;
                    }
                    (AnyHandle::Texture(own), "color_space") => {
                        let space = named(name, value)?;
                        lock(this).scene.get_mut(own)?.set_color_space(space)?;
                    }
                    _ => return Ok(false),
                }
                Ok(true)
            }),
        }
    }

    fn add_node<'py>(this: This<'_, 'py>, keywords: &Bound<PyDict>) -> Result<Any<'py>> {
        put(this, None, edit_node(this, Node::default(), keywords)?)
    }

    fn add_material<'py>(this: This<'_, 'py>, keywords: &Bound<PyDict>) -> Result<Any<'py>> {
        put(this, None, Material::default().with(keywords)?)
    }

    fn world_transform<'py>(this: This<'_, 'py>, node: &Any) -> Result<Any<'py>> {
        let (mut next, mut world) = (Some(Handle::<Node>::read(node)?), DAffine3::IDENTITY);
        let mut seen = std::collections::HashSet::new();
        while let Some(handle) = next {
            if !seen.insert(handle) {
                return Err(SceneError::Cycle.into());
            }
            let node = copy(this, handle)?;
            (next, world) = (node.parent, node.transform * world);
        }
        world.write(this)
    }

    fn put_mesh<'py>(
        this: This<'_, 'py>,
        target: Option<&Any>,
        positions: Bytes,
        triangles: Bytes,
        is_dynamic: bool,
    ) -> Result<Any<'py>> {
        let mesh = Mesh::new(typed(bytes(&positions)?)?, typed(bytes(&triangles)?)?)?;
        put(this, target, if is_dynamic { mesh.into_dynamic() } else { mesh })
    }

    fn add_sphere<'py>(this: This<'_, 'py>, level: u8) -> Result<Any<'py>> {
        put(this, None, this.py().detach(|| shapes::sphere(level)))
    }

    fn add_box<'py>(this: This<'_, 'py>, low: &Any, high: &Any) -> Result<Any<'py>> {
        put(this, None, shapes::cuboid(named("low", low)?, named("high", high)?))
    }

    fn add_quad<'py>(this: This<'_, 'py>, centre: &Any, right: &Any, up: &Any) -> Result<Any<'py>> {
        let (right, up) = (named("half_right", right)?, named("half_up", up)?);
        put(this, None, shapes::quad(named("centre", centre)?, right, up))
    }

    fn subdivide(&self, mesh: &Any) -> Result<()> {
        let handle = Handle::<Mesh>::read(mesh)?;
        self.detached(mesh.py(), |own| {
            Ok(own.scene.get_mut(handle).map(|mesh| *mesh = mesh.subdivided())?)
        })
    }

    fn add_batch<'py>(this: This<'_, 'py>, transforms: Bytes) -> Result<Any<'py>> {
        put(this, None, Batch::new(typed(bytes(&transforms)?)?))
    }

    fn grow(this: This, batch: &Any, capacity: usize) -> Result<()> {
        let batch = Handle::<Batch>::read(batch)?;
        Ok(lock(this).scene.get_mut(batch).map(|own| own.grow(capacity))?)
    }

    fn swap_remove(this: This, batch: &Any, index: usize) -> Result<()> {
        let batch = Handle::<Batch>::read(batch)?;
        Ok(lock(this).scene.get_mut(batch)?.swap_remove(index)?)
    }

    fn count_rows(this: This, target: &Any, name: &str) -> Result<Option<usize>> {
        let handle = AnyHandle::read(target)?;
        Ok(Rows::of(&lock(this).scene, handle, name)?.map(|rows| rows.count()))
    }

    /// The rows of each run from a start to an end, joined.
    fn read_rows<'py>(
        this: This<'_, 'py>,
        target: &Any,
        name: &str,
        runs: Vec<[usize; 2]>,
    ) -> Result<Bound<'py, PyArray1<u8>>> {
        let (handle, mut all) = (AnyHandle::read(target)?, Vec::new());
        if let Some(rows) = Rows::of(&lock(this).scene, handle, name)? {
            runs.into_iter().try_for_each(|[start, end]| rows.append(start..end, &mut all))?;
        }
        Ok(PyArray1::from_vec(this.py(), all))
    }

    fn write_rows(
        this: This,
        target: &Any,
        name: &str,
        runs: Vec<[usize; 2]>,
        rows: Bytes,
    ) -> Result<()> {
        let (handle, mut left) = (AnyHandle::read(target)?, bytes(&rows)?);
        let scene = &mut lock(this).scene;
        for [start, end] in runs {
            let size = Rows::of(scene, handle, name)?.map(|rows| rows.size(&(start..end)));
            let run = size.transpose()?.and_then(|size| left.split_off(..size));
            let run = run.ok_or_else(|| bad_value(format!("{name}: the rows do not fit")))?;
            arrays::write(scene, (handle, name), start..end, run)?;
        }
        Ok(())
    }

    fn replace_rows(this: This, target: &Any, name: &str, rows: Option<Bytes>) -> Result<()> {
        let (handle, rows) = (AnyHandle::read(target)?, rows.as_ref().map(bytes).transpose()?);
        arrays::replace(&mut lock(this).scene, (handle, name), rows)
    }

    /// Without a colour space, the texels are floats.
    fn put_texture<'py>(
        this: This<'_, 'py>,
        target: Option<&Any>,
        size: [u32; 2],
        texels: Bytes,
        space: &Any,
    ) -> Result<Any<'py>> {
        let texels = match named("color_space", space)? {
            Some(space) => Texels::Bytes(typed(bytes(&texels)?)?, space),
            None => Texels::Floats(typed(bytes(&texels)?)?),
        };
        put(this, target, Texture::new(size[0], size[1], texels)?)
    }

    fn load_texture<'py>(this: This<'_, 'py>, path: PathBuf, space: &Any) -> Result<Any<'py>> {
        let space: ColorSpace = named("color_space", space)?;
        put(this, None, this.py().detach(|| raywright_io::load_texture(&path, space))?)
    }

    fn load_ies<'py>(this: This<'_, 'py>, path: PathBuf) -> Result<(f32, Any<'py>)> {
        let profile = raywright_io::load_ies(&path)?;
        Ok((profile.candela, put(this, None, profile.texture)?))
    }

    fn texture_size(this: This, texture: &Any) -> Result<(u32, u32)> {
        let texture = Handle::<Texture>::read(texture)?;
        Ok(lock(this).scene.get(texture).map(|own| (own.width(), own.height()))?)
    }

    fn read_texels<'py>(
        this: This<'_, 'py>,
        texture: &Any,
        place: [u32; 4],
    ) -> Result<Bound<'py, PyArray1<u8>>> {
        let texture = Handle::read(texture)?;
        let texels = arrays::read_texels(lock(this).scene.get(texture)?, rect(place))?;
        Ok(PyArray1::from_vec(this.py(), texels))
    }

    fn write_texels(this: This, texture: &Any, place: [u32; 4], texels: Bytes) -> Result<()> {
        let texture = Handle::read(texture)?;
        arrays::write_texels(lock(this).scene.get_mut(texture)?, rect(place), bytes(&texels)?)
    }

    /// From `None`, `"studio"`, a path, or a size and texels.
    fn set_environment(this: This, source: &Any) -> Result<()> {
        let environment = if let Ok(([width, height], texels)) =
            source.extract::<([u32; 2], Bytes)>()
        {
            Some(Environment::new(width, height, typed(bytes(&texels)?)?)?)
        } else if String::read(source).is_ok_and(|name| name == "studio") {
            Some(Environment::studio())
        } else {
            let path = Option::<PathBuf>::read(source)?;
            this.py().detach(|| path.map(|own| raywright_io::load_environment(&own))).transpose()?
        };
        lock(this).scene.set_environment(environment);
        Ok(())
    }

    /// Sets the environment, and gives the sun and its transform.
    fn set_sky<'py>(this: This<'_, 'py>, sky: &Any) -> Result<(Any<'py>, Any<'py>)> {
        let sky = Sky {
            elevation: attribute(sky, "elevation")?,
            azimuth: attribute(sky, "azimuth")?,
            turbidity: attribute(sky, "turbidity")?,
            ground: attribute(sky, "ground")?,
        };
        let light = this.py().detach(|| sky.daylight())?;
        lock(this).scene.set_environment(Some(light.environment));
        // Or else the sky would part from its sun.
        lock(this).scene.surroundings_mut().rotation = Quat::IDENTITY;
        Ok((light.sun.write(this)?, light.world_from_sun.write(this)?))
    }

    fn bounds(&self, py: Python) -> Result<Option<[[f64; 3]; 2]>> {
        let bounds = self.detached(py, |own| own.scene.bounds())?;
        Ok(bounds.map(|own| [own.low, own.high].map(DVec3::into)))
    }

    fn has_light(&self, py: Python) -> bool {
        self.detached(py, |own| own.scene.has_light())
    }

    fn lights_itself(&self, py: Python) -> Result<bool> {
        Ok(self.detached(py, |own| stage::lights_itself(&own.scene))?)
    }

    fn clips(this: This) -> Vec<(String, f64)> {
        lock(this).animation.clips().iter().map(|own| (own.name.clone(), own.duration())).collect()
    }

    fn pose(&self, py: Python, seconds: f64, names: Option<Vec<String>>) -> Result<()> {
        self.detached(py, |own| {
            let mut clips = Vec::new();
            match names {
                None => clips = own.animation.default_clips(),
                Some(names) => {
                    for name in names {
                        clips.extend(own.clips(&name)?);
                    }
                }
            }
            Ok(own.animation.pose(&mut own.scene, &clips, seconds)?)
        })
    }

    fn keyframe(&self, py: Python) -> Result<Keyframe> {
        Ok(Keyframe(self.detached(py, |own| raywright::Keyframe::new(&own.scene))?))
    }

    fn stage<'py>(
        this: This<'_, 'py>,
        aspect: f64,
        keywords: &Bound<PyDict>,
    ) -> Result<(Rig, Any<'py>, Any<'py>)> {
        let (mut staging, mut view) = (Staging::default(), [None; 3]);
        each_keyword(keywords, |name, value| {
            assign!(staging, name, value; stage, ground, camera, turns);
            let place = ["azimuth", "elevation", "distance"].iter().position(|&own| own == name);
            let Some(place) = place else { return Ok(false) };
            view[place] = named(name, value)?;
            Ok(true)
        })?;
        if view != [None; 3] {
            if staging.camera.is_some() {
                return Err(bad_type("a camera excludes azimuth, elevation and distance".into()));
            }
            let usual = staging.stage.unwrap_or(Stage::Studio).framing();
            staging.framing = Some(Framing {
                azimuth: view[0].unwrap_or(usual.azimuth),
                elevation: view[1].unwrap_or(usual.elevation),
                distance: view[2].unwrap_or(usual.distance),
            });
        }
        let rig = this.get().detached(this.py(), |own| staging.apply(&mut own.scene, aspect))?;
        Ok((Rig(rig), rig.camera.write(this)?, rig.stage.write(this)?))
    }

    fn turn(this: This, rig: &Rig, angle: f64) -> Result<()> {
        Ok(rig.0.turn(&mut lock(this).scene, angle)?)
    }
}
