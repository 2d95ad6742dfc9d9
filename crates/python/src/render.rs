//! One picture in progress. All its work is done without the GIL.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, TryLockError};
use std::time::{Duration, Instant};

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use raywright::scene::opencv::extrinsics_from_pose;
use raywright::{Aov, Checkpoint, Denoiser, Goal, Pick, Status, Values};

use crate::denoiser::Callback;
use crate::error::{Error, Result};
use crate::picture::Picture;
use crate::scene::Keyframe;
use crate::settings::settings;
use crate::value::{Any, Read, Write, build, choose, named};

/// How often Python gets to handle signals. Taking the GIL can cost 5 ms while other threads run.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// The render, and its denoiser if that is Python's.
#[pyclass(module = "raywright._native", frozen)]
pub struct Render(Mutex<(raywright::Render, Option<Arc<Callback>>)>);

impl Render {
    pub fn new(render: raywright::Render) -> Self {
        Self(Mutex::new((render, None)))
    }

    fn with_callback<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut raywright::Render, &mut Option<Arc<Callback>>) -> Result<T> + Send,
    ) -> Result<T> {
        py.detach(|| {
            let (render, callback) = &mut *match self.0.try_lock() {
                Ok(own) => own,
                Err(TryLockError::Poisoned(own)) => own.into_inner(),
                // Waiting would hang a progress callback that uses its own render.
                Err(TryLockError::WouldBlock) => {
                    return Err(Error::new_err("the render is busy with another call").into());
                }
            };
            let result = work(render, callback);
            let raised = callback.as_ref().and_then(|own| own.swap_raised(None));
            raised.map_or(result, |error| Err(error.into()))
        })
    }

    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut raywright::Render) -> std::result::Result<T, raywright::Error> + Send,
    ) -> Result<T> {
        self.with_callback(py, |render, _| Ok(work(render)?))
    }
}

impl Write for Status {
    fn write<'py>(&self, any: &Any<'py>) -> Result<Any<'py>> {
        let Self { samples, mean_samples, partial, showing, is_compiling, .. } = self;
        let denoise_seconds = self.denoise_time;
        build!(
            any,
            "Status",
            samples,
            mean_samples,
            partial,
            showing,
            is_compiling,
            denoise_seconds
        )
    }
}

impl Write for Pick {
    #[rustfmt::skip]
    fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
        let Self {
            node, instance, triangle, barycentric, material, position, normal, shading_normal,
            albedo, roughness, uv, depth, distance, ..
        } = self;
        build!(scene, "Pick", node, instance, triangle, barycentric, material, position, normal,
            shading_normal, albedo, roughness, uv, depth, distance)
    }
}

#[pymethods]
impl Render {
    fn set_settings(&self, keywords: &Bound<PyDict>) -> Result<()> {
        let settings = settings(keywords)?;
        self.with(keywords.py(), |own| own.set_settings(settings))
    }

    fn set_denoiser(&self, choice: &Any) -> Result<()> {
        type Make = fn(raywright::Mode) -> std::result::Result<Denoiser, raywright::Error>;
        const ALL: [(&str, Make); 6] = [
            ("usual", |_| Ok(Denoiser::Usual)),
            ("best", Denoiser::best),
            ("none", |_| Ok(Denoiser::None)),
            ("atrous", |_| Ok(Denoiser::Atrous)),
            ("temporal", |_| Ok(Denoiser::Temporal)),
            ("oidn", |_| Denoiser::oidn()),
        ];
        if choice.is_callable() {
            let new = Arc::new(Callback::new(choice.clone().unbind()));
            return self.with_callback(choice.py(), |own, callback| {
                Ok(own.set_denoiser(Denoiser::External(callback.insert(new).clone()))?)
            });
        }
        let make = choose(&ALL, choice)?;
        self.with(choice.py(), |own| own.set_denoiser(make(own.settings().mode)?))
    }

    fn status<'py>(this: &Bound<'py, Self>) -> Result<Any<'py>> {
        this.get().with(this.py(), |own| Ok(own.status()))?.write(this)
    }

    fn refine<'py>(&self, seconds: &Any<'py>) -> Result<Any<'py>> {
        let budget = named("seconds", seconds)?;
        self.with(seconds.py(), |own| own.refine(budget))?.write(seconds)
    }

    /// `progress` cancels it by returning something true.
    fn converge<'py>(
        &self,
        samples: &Any<'py>,
        time_limit: &Any,
        noise: &Any,
        progress: Option<Py<PyAny>>,
    ) -> Result<Any<'py>> {
        let mut goal = Goal::from(named::<u32>("samples", samples)?);
        (goal.time_limit, goal.noise) = (named("time_limit", time_limit)?, named("noise", noise)?);
        let (mut raised, mut asked) = (None, Instant::now());
        let mut cancels = |status: Status| {
            if progress.is_none() && asked.elapsed() < SIGNAL_INTERVAL {
                return Ok(false);
            }
            asked = Instant::now();
            Python::attach(|py| -> Result<bool> {
                py.check_signals()?;
                let Some(progress) = progress.as_ref().map(|own| own.bind(py)) else {
                    return Ok(false);
                };
                Ok(progress.call1((status.write(progress)?,))?.is_truthy()?)
            })
        };
        let stop = self.with(samples.py(), |own| {
            own.converge_with(goal, |status| {
                match cancels(status).map_err(|fault| raised = Some(fault)) {
                    Ok(false) => ControlFlow::Continue(()),
                    _ => ControlFlow::Break(()),
                }
            })
        });
        raised.map_or(stop, Err)?.write(samples)
    }

    fn read(&self, py: Python, is_denoised: bool) -> Result<Picture> {
        self.with(py, |own| if is_denoised { own.read_pixels() } else { own.read_samples() })
            .map(Picture::new)
    }

    /// The camera's intrinsics at this render's size, and its extrinsics.
    fn opencv<'py>(this: &Bound<'py, Self>) -> Result<(Option<[f64; 4]>, Any<'py>)> {
        let (size, (camera, pose)) =
            this.get().with(this.py(), |own| Ok((own.settings(), own.camera()?)))?;
        let intrinsics = camera.intrinsics(size.width, size.height);
        let extrinsics = extrinsics_from_pose(pose).write(this)?;
        Ok((intrinsics.map(|own| [own.fx, own.fy, own.cx, own.cy]), extrinsics))
    }

    fn pick<'py>(&self, scene: &Any<'py>, pixel: &Any) -> Result<Any<'py>> {
        let [x, y] = named("the pixel", pixel)?;
        self.with(scene.py(), |own| own.pick(x, y))?.write(scene)
    }

    /// Each channel's name, and its values.
    fn passes<'py>(
        &self,
        names: &Any<'py>,
        other: Option<&Keyframe>,
    ) -> Result<Vec<(String, Any<'py>)>> {
        let (py, passes) = (names.py(), Vec::<Aov>::read(names)?);
        let channels = self.with(py, |own| own.passes(&passes, other.map(|own| &own.0)))?;
        let array = |values| match values {
            Values::Floats(all) => PyArray1::from_vec(py, all).into_any(),
            Values::Integers(all) => PyArray1::from_vec(py, all).into_any(),
        };
        Ok(channels.into_iter().map(|own| (own.name, array(own.values))).collect())
    }

    fn checkpoint(&self, py: Python) -> Result<Vec<u8>> {
        self.with(py, |own| Ok(own.checkpoint()?.to_bytes()))
    }

    fn resume(&self, py: Python, checkpoint: &[u8]) -> Result<()> {
        self.with(py, |own| own.resume(&Checkpoint::from_bytes(checkpoint)?))
    }
}
