//! Listing and opening devices.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use raywright::wgpu::{self, Backends, DeviceType};
use raywright::{DeviceChoice, DeviceInfo, DeviceKind, DeviceOptions, Error};

use crate::error::Result;
use crate::fields::assign;
use crate::value::each_keyword;

#[pyclass(module = "raywright._native", frozen)]
pub struct Device(pub raywright::Device);

fn describe(info: &DeviceInfo) -> (String, &'static str) {
    let kind = match info.kind {
        DeviceKind::Cpu => "cpu",
        DeviceKind::Gpu => "gpu",
        DeviceKind::SoftwareGpu => "software-gpu",
    };
    (info.name.clone(), kind)
}

/// Opens one of several GPUs that a `DeviceChoice` cannot tell apart: those whose names hold `name`,
/// or for `gpu` all hardware.
fn open_numbered(
    name: &str,
    number: usize,
    options: &DeviceOptions,
) -> std::result::Result<raywright::Device, Error> {
    // One API alone, since each would list the same GPU again.
    let backends = if cfg!(target_vendor = "apple") { Backends::METAL } else { Backends::VULKAN };
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty().with_env(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let mut all = pollster::block_on(instance.enumerate_adapters(backends));
    all.retain(|adapter| match adapter.get_info() {
        info if name == "gpu" => info.device_type != DeviceType::Cpu,
        info => info.name.to_lowercase().contains(name),
    });
    all.sort_by_key(|adapter| adapter.get_info().device_type != DeviceType::DiscreteGpu);
    let adapter = all.get(number).ok_or_else(|| {
        Error::NoDevice(format!("there is no {name}:{number}: this machine has {}", all.len()))
    })?;
    let request = adapter.request_device(&options.wgpu_descriptor(adapter));
    let (device, queue) =
        pollster::block_on(request).map_err(|cause| Error::Device(cause.to_string()))?;
    raywright::Device::from_wgpu(device, queue, options)
}

#[pymethods]
impl Device {
    #[new]
    fn new(choice: &str, keywords: &Bound<PyDict>) -> Result<Self> {
        let mut options = DeviceOptions::default();
        each_keyword(keywords, |name, value| {
            assign!(options, name, value; threads, shader_cache, memory_budget, ray_queries);
            Ok(false)
        })?;
        let numbered = choice.rsplit_once(':').and_then(|(name, n)| Some((name, n.parse().ok()?)));
        let Ok(choice) = choice.parse::<DeviceChoice>();
        let device = keywords.py().detach(|| match numbered {
            Some((name, number)) => open_numbered(&name.to_lowercase(), number, &options),
            None => raywright::Device::open_with(&choice, &options),
        });
        Ok(Self(device?))
    }

    #[staticmethod]
    fn all(py: Python) -> Vec<(String, &'static str)> {
        py.detach(raywright::Device::list).iter().map(describe).collect()
    }

    fn info(&self) -> (String, &'static str) {
        describe(self.0.info())
    }

    fn threads(&self) -> usize {
        self.0.threads()
    }
}
