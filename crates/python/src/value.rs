//! Numbers, vectors, names and handles, from Python and back.

use std::path::PathBuf;
use std::time::Duration;

use numpy::{PyArray1, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use raywright::scene::glam::{Affine2, DAffine3, DMat4, DVec3, Quat, Vec2, Vec3};
use raywright::scene::{Batch, Handle, Material, Mesh, Node, Texture};

use crate::error::{Fault, Result, bad_type, bad_value};

pub type Any<'py> = Bound<'py, PyAny>;

/// What can be read from a Python object.
pub trait Read: Sized {
    fn read(value: &Any) -> Result<Self>;
}

/// What can become one. Handles become objects of `scene`, which for anything else may be `None`.
pub trait Write {
    fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>>;
}

/// Reads `value`, and names it in a complaint.
pub fn named<T: Read>(name: &str, value: &Any) -> Result<T> {
    let py = value.py();
    T::read(value).map_err(|Fault(error)| {
        let message = format!("{name}: {}", error.value(py));
        match () {
            () if error.is_instance_of::<PyTypeError>(py) => bad_type(message),
            () if error.is_instance_of::<PyValueError>(py) => bad_value(message),
            () if error.is_instance_of::<PyOverflowError>(py) => bad_value(message),
            () => Fault(error),
        }
    })
}

pub fn attribute<T: Read>(record: &Any, name: &str) -> Result<T> {
    named(name, &record.getattr(name)?)
}

/// Hands `set` each keyword argument. It says whether it knows the name.
pub fn each_keyword(
    keywords: &Bound<PyDict>,
    mut set: impl FnMut(&str, &Any) -> Result<bool>,
) -> Result<()> {
    for (name, value) in keywords {
        let name = String::read(&name)?;
        if !set(&name, &value)? {
            return Err(bad_type(format!("unexpected keyword argument '{name}'")));
        }
    }
    Ok(())
}

/// A class of the Python package.
pub fn class<'py>(py: Python<'py>, name: &str) -> Result<Any<'py>> {
    Ok(py.import("raywright")?.getattr(name)?)
}

/// An instance of a dataclass of the package, from variables that are named as its fields.
macro_rules! build {
    ($scene:expr, $class:literal $(, $field:ident)*) => {{
        let fields = pyo3::types::PyDict::new($scene.py());
        $(fields.set_item(stringify!($field), $field.write($scene)?)?;)*
        Ok($crate::value::class($scene.py(), $class)?.call((), Some(&fields))?)
    }};
}
pub(crate) use build;

/// The one of `choices` that `value` names.
pub fn choose<T: Copy>(choices: &[(&str, T)], value: &Any) -> Result<T> {
    let name = String::read(value)?;
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|choice| choice.0));
        bad_value(format!("'{name}' is none of {}", names.join(", ")))
    })
}

/// Makes an enum's variants strings.
macro_rules! names {
    ($type:ty: $($variant:ident $name:literal),*) => {
        impl Read for $type {
            fn read(value: &Any) -> Result<Self> {
                $crate::value::choose(&[$(($name, Self::$variant)),*], value)
            }
        }

        impl Write for $type {
            fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
                let name = [$(($name, Self::$variant)),*].into_iter().find(|own| own.1 == *self);
                name.map(|own| own.0.to_owned()).write(scene)
            }
        }
    };
}
pub(crate) use names;

macro_rules! plain {
    ($($type:ty),*) => {$(
        impl Read for $type {
            fn read(value: &Any) -> Result<Self> {
                Ok(value.extract::<Self>().map_err(PyErr::from)?)
            }
        }

        impl Write for $type {
            fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
                Ok(self.into_bound_py_any(scene.py())?)
            }
        }
    )*};
}
plain!(bool, u8, u32, u64, usize, f32, f64, String, PathBuf);

/// Makes a type the one that it converts from and to.
macro_rules! through {
    ($type:ty, $plain:ty, $read:expr, $write:expr) => {
        impl Read for $type {
            fn read(value: &Any) -> Result<Self> {
                <$plain>::read(value).and_then($read)
            }
        }

        impl Write for $type {
            fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
                <$plain>::write(&$write(*self), scene)
            }
        }
    };
}
through!(Vec2, [f32; 2], |own| Ok(own.into()), Into::into);
through!(DVec3, [f64; 3], |own| Ok(own.into()), Into::into);
through!(Quat, [f32; 4], |own| Ok(Quat::from_array(own)), Into::into);
through!(
    Duration,
    f64,
    |own| Duration::try_from_secs_f64(own).map_err(|cause| bad_value(cause.to_string())),
    |own: Duration| own.as_secs_f64()
);
through!(
    Affine2,
    [[f32; 3]; 2],
    |[x, y]| Ok(Affine2::from_cols_array(&[x[0], y[0], x[1], y[1], x[2], y[2]])),
    |own: Affine2| [0, 1].map(|row| own.to_cols_array_2d().map(|column| column[row]))
);

/// One number stands for three.
impl Read for Vec3 {
    fn read(value: &Any) -> Result<Self> {
        match value.len() {
            Ok(_) => <[f32; 3]>::read(value).map(Self::from),
            Err(_) => f32::read(value).map(Self::splat),
        }
    }
}

impl Write for Vec3 {
    fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
        self.to_array().write(scene)
    }
}

impl Read for DAffine3 {
    fn read(value: &Any) -> Result<Self> {
        match Vec::<[f64; 4]>::read(value)?[..] {
            [x, y, z] | [x, y, z, [0.0, 0.0, 0.0, 1.0]] => {
                Ok(Self::from_cols_array_2d(&[0, 1, 2, 3].map(|i| [x[i], y[i], z[i]])))
            }
            _ => Err(bad_value("expected a 3x4 matrix, or a 4x4 whose last row is 0 0 0 1".into())),
        }
    }
}

/// Read-only, since an edit of the copy would be lost in silence.
impl Write for DAffine3 {
    fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
        let rows = DMat4::from(*self).transpose().to_cols_array();
        let matrix = PyArray1::from_slice(scene.py(), &rows).reshape([4, 4])?;
        matrix.call_method1("setflags", (false,))?;
        Ok(matrix.into_any())
    }
}

impl<T: Read> Read for Option<T> {
    fn read(value: &Any) -> Result<Self> {
        (!value.is_none()).then(|| T::read(value)).transpose()
    }
}

impl<T: Write> Write for Option<T> {
    fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
        self.as_ref().map_or(Ok(scene.py().None().into_bound(scene.py())), |own| own.write(scene))
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(value: &Any) -> Result<Self> {
        value.try_iter()?.map(|item| T::read(&item?)).collect()
    }
}

impl<T: Read, const N: usize> Read for [T; N] {
    fn read(value: &Any) -> Result<Self> {
        let wrong = |all: Vec<T>| bad_value(format!("expected {N} values, found {}", all.len()));
        Vec::read(value)?.try_into().map_err(wrong)
    }
}

impl<T: Write> Write for [T] {
    fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
        let items = self.iter().map(|item| item.write(scene)).collect::<Result<Vec<_>>>()?;
        Ok(PyTuple::new(scene.py(), items)?.into_any())
    }
}

impl<T: Write, const N: usize> Write for [T; N] {
    fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
        self[..].write(scene)
    }
}

macro_rules! handles {
    ($($kind:ident),*) => {
        /// A handle of any type.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub enum AnyHandle {
            $($kind(Handle<$kind>)),*
        }

        #[pymethods]
        impl Key {
            #[getter]
            fn index(&self) -> usize {
                match self.0 {
                    $(AnyHandle::$kind(handle) => handle.index()),*
                }
            }
        }

        $(impl Read for Handle<$kind> {
            fn read(value: &Any) -> Result<Self> {
                match AnyHandle::read(value) {
                    Ok(AnyHandle::$kind(handle)) => Ok(handle),
                    _ => Err(bad_type(format!("expected a {}, found {value:?}", stringify!($kind)))),
                }
            }
        }

        impl Write for Handle<$kind> {
            fn write<'py>(&self, scene: &Any<'py>) -> Result<Any<'py>> {
                let key = Key(AnyHandle::$kind(*self));
                Ok(class(scene.py(), stringify!($kind))?.call1((scene, key))?)
            }
        })*
    };
}
handles!(Batch, Material, Mesh, Node, Texture);

/// The handle inside one of the package's `Resource`s.
#[pyclass(module = "raywright._native", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub struct Key(AnyHandle);

impl Read for AnyHandle {
    fn read(value: &Any) -> Result<Self> {
        let key = value.getattr("_key").ok().and_then(|key| key.cast_into::<Key>().ok());
        let wrong = || bad_type(format!("expected a part of a scene, found {value:?}"));
        key.map(|key| key.get().0).ok_or_else(wrong)
    }
}
