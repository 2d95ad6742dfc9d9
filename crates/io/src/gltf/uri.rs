//! Fetches what a URI names: embedded data, or a file beside the model.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use crate::error::{At, Fault, refuse};
use crate::input::Resolver;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) fn fetch(uri: &str, resolver: &dyn Resolver) -> Result<Vec<u8>, Fault> {
    match uri.split_once(':').filter(|(scheme, _)| !scheme.contains('/')) {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("data") => {
            let Some((_, payload)) = rest.split_once(";base64,") else {
                refuse!("the data URI is not base64");
            };
            BASE64.decode(payload).at("the data URI is not valid base64")
        }
        Some(_) => refuse!("cannot read \"{uri}\": only relative paths and data URIs are allowed"),
        None => {
            let name = percent_decode_str(uri).decode_utf8_lossy();
            resolver.read(&name).at(format_args!("cannot read \"{name}\""))
        }
    }
}
