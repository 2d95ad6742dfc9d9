//! Finds the scene, camera, variant or clip that a user names.

use crate::error::{Fault, refuse};

/// An error lists no more names than this.
const MOST_LISTED: usize = 20;

/// As much of a name as is repeated in messages and on added nodes, of which there can be millions.
pub(crate) fn abridged(name: &str) -> &str {
    name.char_indices().nth(256).map_or(name, |(end, _)| &name[..end])
}

/// The index of the first of `names` that is `wanted`, or else the index that `wanted` spells.
pub(crate) fn choose<'a>(
    what: &str,
    wanted: &str,
    names: impl Iterator<Item = &'a str>,
) -> Result<usize, Fault> {
    let names = Vec::from_iter(names);
    let numbered = || wanted.parse().ok().filter(|&index| index < names.len());
    if let Some(index) = names.iter().position(|&name| name == wanted).or_else(numbered) {
        return Ok(index);
    }
    if names.is_empty() {
        refuse!("there is no {what} \"{wanted}\": the file has none");
    }
    let listed = names.iter().enumerate().take(MOST_LISTED);
    let listed = Vec::from_iter(listed.map(|(index, name)| format!("{index} \"{name}\"")));
    let more = if names.len() > MOST_LISTED { ", and more" } else { "" };
    refuse!("there is no {what} \"{wanted}\": the file has {}{more}", listed.join(", "))
}
