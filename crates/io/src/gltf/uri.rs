//! Fetches what a URI names: embedded data, or a file beside the model.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::error::{At, Fault, refuse};
use crate::picture::Location;
use crate::resolver::{FileKind, Resolver, read_named};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) fn locate(uri: &str) -> Result<Location<'static>, Fault> {
    match uri.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("data") => {
            let Some((_, payload)) = rest.split_once(";base64,") else {
                refuse!("the data URI is not base64");
            };
            Ok(Location::Embedded(
                BASE64.decode(payload).at("the data URI is not valid base64")?.into(),
            ))
        }
        _ => Ok(Location::File(percent_decode_str(uri).decode_utf8_lossy().into())),
    }
}

pub(super) fn fetch_buffer(uri: &str, resolver: &dyn Resolver) -> Result<Vec<u8>, Fault> {
    match locate(uri)? {
        Location::Embedded(bytes) => Ok(bytes.into()),
        Location::File(name) => {
            read_named(resolver, &name, FileKind::Buffer).at(format_args!("cannot read \"{name}\""))
        }
    }
}
