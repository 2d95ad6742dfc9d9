//! OpenEXR files with any channels, and with notes.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use exr::meta::attribute::{AttributeValue, Text};
use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, Image, MetaData, ReadChannels, ReadLayers, WritableImage,
};

use super::encode::encode;
use crate::error::{Fault, refuse};
use crate::input::read_file;
use crate::{Error, PictureFormat};

pub use exr::prelude::FlatSamples as ExrSamples;

/// The most values in all channels of a file that is read.
const MOST_VALUES: usize = 1 << 31;

/// A picture that keeps every bit.
#[derive(Clone, Debug, PartialEq)]
pub struct Exr {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// Each in rows from the top.
    pub channels: BTreeMap<String, ExrSamples>,
    /// Its attributes of text.
    pub notes: BTreeMap<String, String>,
}

impl Exr {
    /// One with 32-bit `R`, `G`, `B` and `A`.
    pub fn new(width: u32, height: u32, rgba: &[[f32; 4]]) -> Self {
        let plane = |index: usize| ExrSamples::F32(rgba.iter().map(|pixel| pixel[index]).collect());
        let channels =
            ["R", "G", "B", "A"].map(String::from).into_iter().zip((0..).map(plane)).collect();
        Self { width, height, channels, notes: BTreeMap::new() }
    }

    /// The bytes of its file.
    pub fn encode(self) -> Result<Vec<u8>, Error> {
        let Self { width, height, channels, notes } = self;
        let size = (width as usize, height as usize);
        let pixels = channels
            .values()
            .map(ExrSamples::len)
            .find(|&own| own != size.0 * size.1)
            .unwrap_or(size.0 * size.1);
        let text = |own: &str| Text::from_slice_unchecked(own.as_bytes());
        let channels = AnyChannels::sort(
            channels
                .into_iter()
                .map(|(name, samples)| AnyChannel::new(text(&name), samples))
                .collect(),
        );
        encode(PictureFormat::Exr, width, height, pixels, |bytes| {
            let mut image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels);
            image.layer_data.attributes.other.extend(
                notes.iter().map(|(name, own)| (text(name), AttributeValue::Text(text(own)))),
            );
            image.write().to_unbuffered(Cursor::new(bytes))
        })
    }

    /// Reads the first layer of a file.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::decode(&read_file(path)?).map_err(|fault| fault.in_file(path))
    }

    fn decode(bytes: &[u8]) -> Result<Self, Fault> {
        for header in MetaData::read_from_buffered(bytes, false)?.headers {
            if header.layer_size.area().saturating_mul(header.channels.list.len()) > MOST_VALUES {
                refuse!("it has more than {MOST_VALUES} values");
            }
        }
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
        let layer = reader
            .first_valid_layer()
            .all_attributes()
            .pedantic()
            .from_buffered(Cursor::new(bytes))?
            .layer_data;
        let text = |own: &Text| String::from_utf8_lossy(own.bytes()).into_owned();
        let note = |(name, value)| match value {
            AttributeValue::Text(own) => Some((text(&name), text(&own))),
            _ => None,
        };
        Ok(Self {
            width: layer.size.0 as u32,
            height: layer.size.1 as u32,
            channels: layer
                .channel_data
                .list
                .into_iter()
                .map(|own| (text(&own.name), own.sample_data))
                .collect(),
            notes: layer.attributes.other.into_iter().filter_map(note).collect(),
        })
    }
}
