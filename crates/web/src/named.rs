//! The library's plain enums, as a message names them.

/// Mirrors a plain enum, to read it by name.
macro_rules! named {
    ($name:ident for $real:ident: $($variant:ident),*) => {
        #[derive(Clone, Copy, serde::Deserialize)]
        #[serde(rename_all = "kebab-case")]
        enum $name { $($variant),* }

        impl From<$name> for $real {
            fn from(name: $name) -> Self {
                match name { $($name::$variant => Self::$variant),* }
            }
        }
    };
}
pub(crate) use named;
