//! Reads values from TOML tables, with errors that name the line.

use std::fmt::Display;

use glam::{DVec3, Vec3};
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::error::Fault;

/// A value of `type`, what it stands for, and the keys that only it takes.
pub(super) type Kind<T> = (&'static str, (T, &'static [&'static str]));

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    text: &'a str,
    entries: &'a DeTable<'a>,
    /// The byte at which the table begins.
    start: usize,
}

/// Gives the root table of `text` to `read`.
pub(super) fn parse<T>(
    text: &str,
    read: impl FnOnce(Table) -> Result<T, Fault>,
) -> Result<T, Fault> {
    let root = DeTable::parse(text).map_err(|error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        Fault::new(format_args!("line {line}: {}", error.message()))
    })?;
    read(Table { text, entries: root.get_ref(), start: 0 })
}

fn line_at(text: &str, byte: usize) -> usize {
    1 + text.bytes().take(byte).filter(|&byte| byte == b'\n').count()
}

/// Says that `name` is not one of `known`, and which of them is most like it.
pub(super) fn unknown<'a>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("unknown {what} `{name}`; the nearest is `{nearest}`"),
        None => format!("unknown {what} `{name}`; there are none"),
    }
}

impl<'a> Table<'a> {
    /// The line of `key`, or without that key the table's.
    pub(super) fn line(&self, key: &str) -> usize {
        let entry = self.entries.get_key_value(key);
        line_at(self.text, entry.map_or(self.start, |(key, _)| key.span().start))
    }

    pub(super) fn fault(&self, key: &str, cause: impl Display) -> Fault {
        Fault::new(format_args!("line {}: {cause}", self.line(key)))
    }

    /// Puts the [line](Self::line) in front of a failure.
    pub(super) fn blame<T>(&self, key: &str, result: Result<T, impl Display>) -> Result<T, Fault> {
        result.map_err(|cause| self.fault(key, cause))
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.entries.keys().map(|key| key.get_ref().as_ref())
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    /// Refuses every key that is in none of the lists.
    pub(super) fn allow(&self, lists: &[&[&str]]) -> Result<(), Fault> {
        let known = lists.concat();
        match self.keys().find(|key| !known.contains(key)) {
            Some(key) => Err(self.fault(key, unknown("key", key, known))),
            None => Ok(()),
        }
    }

    /// Refuses more than one of `keys`.
    pub(super) fn at_most_one(&self, keys: &[&str]) -> Result<(), Fault> {
        match keys.iter().filter(|key| self.has(key)).collect::<Vec<_>>()[..] {
            [one, other, ..] => {
                Err(self.fault(other, format_args!("`{other}` cannot go with `{one}`")))
            }
            _ => Ok(()),
        }
    }

    /// The `type` of a table that takes the `common` keys, and for each type some more.
    pub(super) fn kind<T: Copy>(
        &self,
        common: &[&[&str]],
        kinds: &[Kind<T>],
        usual: Option<&str>,
    ) -> Result<T, Fault> {
        let own: Vec<_> = kinds.iter().flat_map(|(_, (_, keys))| *keys).copied().collect();
        self.allow(&[&["type"], &common.concat(), &own])?;
        let usual = kinds.iter().find(|kind| Some(kind.0) == usual).map(|kind| kind.1);
        let (kind, keys) =
            self.need("type", |table, key| Ok(table.choice(key, kinds)?.or(usual)))?;
        match self.keys().find(|key| own.contains(key) && !keys.contains(key)) {
            Some(key) => {
                Err(self.fault(key, format_args!("`{key}` does not apply to this `type`")))
            }
            None => Ok(kind),
        }
    }

    /// What `read` gives for a key that must be there.
    pub(super) fn need<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Self, &str) -> Result<Option<T>, Fault>,
    ) -> Result<T, Fault> {
        read(self, key)?.ok_or_else(|| self.fault(key, format_args!("`{key}` is missing")))
    }

    pub(super) fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Fault> {
        let read = |value: &Spanned<DeValue>| {
            T::deserialize(ValueDeserializer::from(value.clone()))
                .map_err(|error| self.fault(key, format_args!("`{key}`: {}", error.message())))
        };
        self.entries.get(key).map(read).transpose()
    }

    /// Overwrites `target` if the key is there.
    pub(super) fn set<T: DeserializeOwned>(&self, key: &str, target: &mut T) -> Result<(), Fault> {
        self.get(key).map(|value| value.into_iter().for_each(|value| *target = value))
    }

    /// The value of the option that a string names.
    pub(super) fn choice<T: Copy>(
        &self,
        key: &str,
        options: &[(&str, T)],
    ) -> Result<Option<T>, Fault> {
        let Some(name) = self.get::<String>(key)? else { return Ok(None) };
        match options.iter().find(|option| option.0 == name) {
            Some(option) => Ok(Some(option.1)),
            None => {
                let names = options.iter().map(|option| option.0).collect::<Vec<_>>().join(", ");
                Err(self
                    .fault(key, format_args!("`{key}` is `{name}`, but must be one of: {names}")))
            }
        }
    }

    /// A list of `N` finite numbers.
    pub(super) fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, Fault> {
        let read = |list: Vec<f64>| {
            let numbers =
                <[f64; N]>::try_from(list).ok().filter(|all| all.iter().all(|x| x.is_finite()));
            numbers
                .ok_or_else(|| self.fault(key, format_args!("`{key}` must be {N} finite numbers")))
        };
        self.get(key)?.map(read).transpose()
    }

    /// The same, or one number that stands for all.
    pub(super) fn spread<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, Fault> {
        match self.get::<f64>(key) {
            Ok(Some(number)) if number.is_finite() => Ok(Some([number; N])),
            _ => self.numbers(key),
        }
    }

    pub(super) fn point(&self, key: &str) -> Result<Option<DVec3>, Fault> {
        Ok(self.numbers(key)?.map(DVec3::from))
    }

    pub(super) fn color(&self, key: &str) -> Result<Option<Vec3>, Fault> {
        Ok(self.spread(key)?.map(|color| DVec3::from(color).as_vec3()))
    }

    /// In radians, from the file's degrees.
    pub(super) fn angle(&self, key: &str) -> Result<Option<f32>, Fault> {
        Ok(self.get(key)?.map(f32::to_radians))
    }

    /// A value as it would be typed on a command line, where a list is a size.
    pub(super) fn spelled(&self, key: &str) -> Result<String, Fault> {
        let text = self.get::<String>(key).ok().flatten();
        let switch = || Some(self.get::<bool>(key).ok()??.to_string());
        let number = || Some(self.get::<f64>(key).ok()??.to_string());
        let size = || self.numbers(key).ok()?.map(|[width, height]| format!("{width}x{height}"));
        let list = || {
            let words = self
                .entries
                .get(key)?
                .get_ref()
                .as_array()?
                .iter()
                .map(|word| word.get_ref().as_str());
            Some(words.collect::<Option<Vec<_>>>()?.join(","))
        };
        let value = text.or_else(switch).or_else(number).or_else(size).or_else(list);
        value.ok_or_else(|| self.fault(key, format_args!("`{key}` cannot take this value")))
    }

    pub(super) fn table(&self, key: &str) -> Result<Option<Self>, Fault> {
        let read = |value| {
            self.nested(value)
                .ok_or_else(|| self.fault(key, format_args!("`{key}` must be one table")))
        };
        self.entries.get(key).map(read).transpose()
    }

    pub(super) fn tables(&self, key: &str) -> Result<Vec<Self>, Fault> {
        let Some(value) = self.entries.get(key) else { return Ok(Vec::new()) };
        let list = value.get_ref().as_array();
        let tables = list.and_then(|list| list.iter().map(|value| self.nested(value)).collect());
        tables.ok_or_else(|| {
            self.fault(key, format_args!("`{key}` must be a list of tables: [[{key}]]"))
        })
    }

    fn nested(&self, value: &'a Spanned<DeValue<'a>>) -> Option<Self> {
        Some(Self {
            text: self.text,
            entries: value.get_ref().as_table()?,
            start: value.span().start,
        })
    }
}
