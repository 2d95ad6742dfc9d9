//! Finding adapters, and keeping one open through its losses.

use std::sync::{Arc, Mutex, PoisonError};

use wgpu::DeviceType;

use super::Connection;
use crate::{DeviceInfo, DeviceKind, DeviceOptions, Error};

/// The adapters of this machine, the likely fastest first.
pub fn adapters() -> Vec<wgpu::Adapter> {
    let descriptor = wgpu::InstanceDescriptor {
        backends: wgpu::Backends::PRIMARY,
        flags: wgpu::InstanceFlags::empty().with_env(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let mut adapters = crate::threads::block_on(
        wgpu::Instance::new(descriptor).enumerate_adapters(wgpu::Backends::PRIMARY),
    );
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    });
    adapters
}

pub fn describe(info: &wgpu::AdapterInfo) -> DeviceInfo {
    let kind =
        if info.device_type == DeviceType::Cpu { DeviceKind::SoftwareGpu } else { DeviceKind::Gpu };
    let name = match info.backend {
        // Most browsers keep the adapter's name to themselves.
        wgpu::Backend::BrowserWebGpu => format!("WebGPU {}", info.name).trim_end().into(),
        backend => format!("{} ({backend:?})", info.name),
    };
    DeviceInfo { name, kind }
}

/// A GPU that outlasts its connections.
pub struct Link {
    current: Mutex<Arc<Connection>>,
    options: DeviceOptions,
}

impl Link {
    pub fn open(adapter: &wgpu::Adapter, options: &DeviceOptions) -> Result<Self, Error> {
        Ok(Self { current: Mutex::new(connect(adapter, options)?), options: options.clone() })
    }

    /// Uses the embedder's device, and leaves its callbacks alone.
    pub fn adopt(
        device: wgpu::Device,
        queue: wgpu::Queue,
        options: &DeviceOptions,
    ) -> Result<Self, Error> {
        Ok(Self {
            current: Mutex::new(Arc::new(Connection::new(device, queue, options)?)),
            options: options.clone(),
        })
    }

    pub fn replace(&self, device: wgpu::Device, queue: wgpu::Queue) -> Result<(), Error> {
        let new = Arc::new(Connection::new(device, queue, &self.options)?);
        let old = std::mem::replace(
            &mut *self.current.lock().unwrap_or_else(PoisonError::into_inner),
            new,
        );
        let _ = old.lost.set("it was replaced".into());
        Ok(())
    }

    /// The connection, be it lost.
    pub fn last(&self) -> Arc<Connection> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The connection, opened again on the same adapter if it was lost.
    pub fn connection(&self) -> Result<Arc<Connection>, Error> {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        if let Err(loss) = current.check() {
            let same = adapters()
                .into_iter()
                .find(|adapter| describe(&adapter.get_info()) == current.info);
            *current = connect(&same.ok_or(loss)?, &self.options)?;
        }
        Ok(current.clone())
    }
}

fn connect(adapter: &wgpu::Adapter, options: &DeviceOptions) -> Result<Arc<Connection>, Error> {
    let descriptor = options.wgpu_descriptor(adapter);
    let (device, queue) =
        crate::threads::block_on(adapter.request_device(&descriptor)).map_err(Error::device)?;
    let connection = Connection::new(device, queue, options)?;
    let lost = connection.lost.clone();
    connection.device.set_device_lost_callback(move |reason, message| {
        drop(lost.set(format!("{reason:?} {message}")))
    });
    Ok(Arc::new(connection))
}
