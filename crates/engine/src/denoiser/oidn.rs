//! Intel Open Image Denoise 2, loaded at run time through its C interface, `oidn.h`.

#![expect(unsafe_code, reason = "it calls a C library")]

use std::ffi::{CStr, OsString, c_char, c_int, c_void};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use libloading::Library;

use super::{Denoise, Guides, Needs};

pub const NAME: &str = "oidn";

const VARIABLE: &str = "RAYWRIGHT_OIDN";
const FILE: &str = if cfg!(windows) {
    "OpenImageDenoise.dll"
} else if cfg!(target_os = "macos") {
    "libOpenImageDenoise.2.dylib"
} else {
    "libOpenImageDenoise.so.2"
};
const DEVICE_TYPE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;

type Handle = *mut c_void;

macro_rules! interface {
    ($($field:ident = $symbol:literal: fn($($argument:ty),*) $(-> $result:ty)?;)*) => {
        struct Interface {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Interface {
            fn of(library: &'static Library) -> Result<Self, libloading::Error> {
                // SAFETY: these are the signatures in `oidn.h` of version 2, and the library is never unloaded.
                Ok(unsafe { Self { $($field: *library.get($symbol)?,)* } })
            }
        }
    };
}

interface! {
    new_device = b"oidnNewDevice": fn(c_int) -> Handle;
    set_device_bool = b"oidnSetDeviceBool": fn(Handle, *const c_char, bool);
    commit_device = b"oidnCommitDevice": fn(Handle);
    device_error = b"oidnGetDeviceError": fn(Handle, *mut *const c_char) -> c_int;
    release_device = b"oidnReleaseDevice": fn(Handle);
    new_filter = b"oidnNewFilter": fn(Handle, *const c_char) -> Handle;
    set_image = b"oidnSetSharedFilterImage": fn(Handle, *const c_char, *mut c_void, c_int, usize, usize, usize, usize, usize);
    set_filter_bool = b"oidnSetFilterBool": fn(Handle, *const c_char, bool);
    commit_filter = b"oidnCommitFilter": fn(Handle);
    execute_filter = b"oidnExecuteFilter": fn(Handle);
    release_filter = b"oidnReleaseFilter": fn(Handle);
}

pub struct Oidn {
    interface: Interface,
    device: Mutex<Device>,
}

struct Device(Handle);

// SAFETY: the library's functions may be called from any thread.
unsafe impl Send for Device {}

/// Whether the user has said where the library is, and so expects it to be used.
pub fn is_named() -> bool {
    std::env::var_os(VARIABLE).is_some_and(|path| !path.is_empty())
}

fn open() -> Result<Library, libloading::Error> {
    // SAFETY: loading runs the initialisers of a library that the user has installed for this.
    let load = |name: OsString| unsafe { Library::new(name) };
    if let Some(path) = std::env::var_os(VARIABLE).filter(|_| is_named()) {
        return load(path);
    }
    load(FILE.into()).or_else(|cause| {
        let folder = if cfg!(windows) { "Library/bin" } else { "lib" };
        let prefix = std::env::var_os("CONDA_PREFIX").filter(|own| Path::new(own).is_absolute());
        prefix
            .and_then(|own| load(Path::new(&own).join(folder).join(FILE).into()).ok())
            .ok_or(cause)
    })
}

impl Oidn {
    pub fn load() -> Result<Self, String> {
        // Its threads outlive its devices, so it must stay loaded.
        let interface = open().and_then(|library| Interface::of(Box::leak(Box::new(library))));
        let interface = interface.map_err(|cause| {
            format!(
                "{cause}. Install Open Image Denoise 2, as with `conda install -c conda-forge \
                 openimagedenoise`, and if it is not found set {VARIABLE} to the path of its {FILE}"
            )
        })?;
        // SAFETY: a device that could not be made is null, and is not used.
        let device = unsafe {
            let device = (interface.new_device)(DEVICE_TYPE_CPU);
            if !device.is_null() {
                // It would pin threads that the rest of the process shares.
                (interface.set_device_bool)(device, c"setAffinity".as_ptr(), false);
                (interface.commit_device)(device);
            }
            device
        };
        let oidn = Self { interface, device: Mutex::new(Device(device)) };
        oidn.check(device).map(|()| oidn)
    }

    fn check(&self, device: Handle) -> Result<(), String> {
        let mut message = std::ptr::null();
        // SAFETY: `device` is this one's or null, and a message is a C string that lasts until the next call.
        match unsafe { (self.interface.device_error)(device, &mut message) } {
            0 => Ok(()),
            code if message.is_null() => Err(format!("error {code}")),
            // SAFETY: as above.
            _ => Err(unsafe { CStr::from_ptr(message) }.to_string_lossy().into()),
        }
    }
}

impl Denoise for Oidn {
    fn name(&self) -> &str {
        NAME
    }

    fn needs(&self) -> Needs {
        Needs { surfaces: true, variance: false }
    }

    fn denoise(&self, pixels: &mut [[f32; 4]], guides: &Guides) -> Result<(), String> {
        let (width, height) = (guides.width as usize, guides.height as usize);
        if [pixels.len(), guides.albedo.len(), guides.normal.len()] != [width * height; 3] {
            return Err("the guides do not have the picture's size".into());
        }
        let (oidn, device) =
            (&self.interface, self.device.lock().unwrap_or_else(PoisonError::into_inner));
        let color: *mut c_void = pixels.as_mut_ptr().cast();
        let guide = |values: &[[f32; 3]]| values.as_ptr().cast_mut().cast();
        let images = [
            (c"color", color, 16),
            (c"output", color, 16),
            (c"albedo", guide(&guides.albedo), 12),
            (c"normal", guide(&guides.normal), 12),
        ];
        // SAFETY: each image has the size and the strides given and outlives the filter, which writes only
        // the output, and may do that in place.
        unsafe {
            let filter = (oidn.new_filter)(device.0, c"RT".as_ptr());
            if !filter.is_null() {
                for (name, start, stride) in images {
                    (oidn.set_image)(
                        filter,
                        name.as_ptr(),
                        start,
                        FORMAT_FLOAT3,
                        width,
                        height,
                        0,
                        stride,
                        stride * width,
                    );
                }
                (oidn.set_filter_bool)(filter, c"hdr".as_ptr(), true);
                (oidn.commit_filter)(filter);
                (oidn.execute_filter)(filter);
                (oidn.release_filter)(filter);
            }
        }
        self.check(device.0)
    }
}

impl Drop for Oidn {
    fn drop(&mut self) {
        let Device(device) = *self.device.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !device.is_null() {
            // SAFETY: it is released once, and no filter is left.
            unsafe { (self.interface.release_device)(device) };
        }
    }
}
