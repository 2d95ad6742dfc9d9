//! The ways in which a scene refuses an edit.

/// Why an edit or a look-up was refused. The scene is unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// The handle's target was removed, or the handle is another scene's.
    #[error("the {0} was removed, or belongs to another scene")]
    StaleHandle(&'static str),
    /// An array does not match the thing that it describes.
    #[error("{what}: expected {expected}, found {found}")]
    WrongLength {
        /// The array.
        what: &'static str,
        /// The length that it needs.
        expected: usize,
        /// The length that it has.
        found: usize,
    },
    /// A range runs backwards, or past the end.
    #[error("the range {start}..{end} does not lie within 0..{len}")]
    BadRange {
        /// Its first index.
        start: usize,
        /// The index after its last.
        end: usize,
        /// The number of elements.
        len: usize,
    },
    /// The mesh lacks the attribute that was to be edited.
    #[error("the mesh has no {0}")]
    NoSuchAttribute(&'static str),
    /// Bytes were written to a texture of floats, or the reverse.
    #[error("the texture does not hold {0}")]
    WrongTexels(&'static str),
    /// A triangle names a vertex that its mesh lacks.
    #[error("a triangle uses vertex {index}, but the mesh has {count}")]
    VertexOutOfRange {
        /// The vertex named.
        index: u32,
        /// The number of vertices.
        count: usize,
    },
    /// A picture is empty or too large.
    #[error("a picture of {width}x{height} texels: each side must be from 1 to {max}", max = crate::Texture::MAX_SIDE)]
    BadSize {
        /// Texels across.
        width: u32,
        /// Texels down.
        height: u32,
    },
    /// The new parent is the node itself, or below it.
    #[error("a node cannot be its own ancestor")]
    Cycle,
    /// A curve, a deformer or a pose makes no sense.
    #[error("{0}")]
    BadAnimation(&'static str),
    /// A parameter is out of its range, or not finite.
    #[error("{name} is {value}, but must be {range}")]
    BadValue {
        /// The parameter.
        name: &'static str,
        /// Its value.
        value: f32,
        /// The values that it can take.
        range: &'static str,
    },
}

pub(crate) fn check_length(
    what: &'static str,
    expected: usize,
    found: usize,
) -> Result<(), SceneError> {
    if expected == found { Ok(()) } else { Err(SceneError::WrongLength { what, expected, found }) }
}

/// The values that a parameter can take. None admits NaN or infinity.
#[derive(Clone, Copy)]
pub(crate) enum Domain {
    Unit,
    Signed,
    NonNegative,
    Positive,
    Finite,
    Angle,
}

impl Domain {
    pub(crate) fn check(self, name: &'static str, values: &[f32]) -> Result<(), SceneError> {
        for &value in values {
            let (holds, range) = match self {
                Self::Unit => ((0.0..=1.0).contains(&value), "from 0 to 1"),
                Self::Signed => ((-1.0..=1.0).contains(&value), "from -1 to 1"),
                Self::NonNegative => (value >= 0.0, "finite and at least 0"),
                Self::Positive => (value > 0.0, "finite and above 0"),
                Self::Finite => (true, "finite"),
                Self::Angle => (value > 0.0 && value < std::f32::consts::PI, "between 0 and pi"),
            };
            if !(holds && value.is_finite()) {
                return Err(SceneError::BadValue { name, value, range });
            }
        }
        Ok(())
    }
}
