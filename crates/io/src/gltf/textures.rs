//! Lists the images that materials use.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::buffers::Buffers;
use super::maps::PlannedMap;
use super::schema::Image;
use super::uri;
use crate::error::{At, Fault, refuse};
use crate::model::Draft;
use crate::picture::{Location, TextureSet, Wanted};

/// A broken reference is the model's fault, and an error. A lost picture is only a warning.
pub(super) fn add<'a>(
    buffers: &Buffers,
    maps: impl Iterator<Item = &'a PlannedMap>,
    draft: &mut Draft,
) -> Result<TextureSet, Fault> {
    let mut uses = BTreeMap::<_, Vec<_>>::new();
    maps.for_each(|map| uses.entry(map.image).or_default().push(map.space));
    let mut wanted = Vec::new();
    for (key, spaces) in uses {
        let (image, place) = buffers.document.get::<Image>(key)?;
        let location = match (&image.uri, image.buffer_view) {
            (_, Some(view)) => {
                Ok(Location::Embedded(Cow::Borrowed(buffers.view(view).at(place)?.0)))
            }
            (Some(uri), None) => uri::locate(uri),
            (None, None) => refuse!("{place} has no data"),
        };
        match location {
            Ok(location) => wanted.push(Wanted { key, place: place.to_string(), location, spaces }),
            Err(cause) => draft.warnings.add(format_args!("{place} is left out: {cause}")),
        }
    }
    TextureSet::add(&wanted, buffers.source, draft)
}
