//! `raywright._native`: the engine's types, with as little around them as will do.
//!
//! The API that people use is the typed Python in `python/raywright`.

mod arrays;
mod denoiser;
mod device;
mod engine;
mod error;
mod fields;
mod picture;
mod records;
mod render;
mod scene;
mod settings;
mod value;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<device::Device>()?;
    module.add_class::<engine::Engine>()?;
    module.add_class::<picture::Picture>()?;
    module.add_class::<render::Render>()?;
    module.add_class::<scene::Keyframe>()?;
    module.add_class::<scene::Rig>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<value::Key>()?;
    module.add_function(wrap_pyfunction!(settings::check_display, module)?)?;
    module.add_function(wrap_pyfunction!(settings::check_passes, module)?)?;
    module.add_function(wrap_pyfunction!(picture::check_output, module)?)?;
    module.add_function(wrap_pyfunction!(picture::save_exr, module)?)?;
    module.add_function(wrap_pyfunction!(records::black_body, module)?)?;
    module.add_function(wrap_pyfunction!(records::look_at, module)?)?;
    module.add_function(wrap_pyfunction!(records::pose_from_extrinsics, module)?)
}
