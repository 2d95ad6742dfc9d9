//! A scene file's settings, which are flags that the command line overrides.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, anyhow};
use clap::{Args, Parser};
use raywright_io::{SceneFile, Setting};

use crate::arguments::Sampling;
use crate::command::Command;
use crate::complaint;
use crate::look::DisplayArguments;
use crate::method::Method;
use crate::model::Moment;

/// The scene file at `path`, if that names one.
pub fn scene_file(path: &Path) -> Result<Option<SceneFile>> {
    let is_one = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    Ok(is_one.then(|| SceneFile::open(path)).transpose()?)
}

/// The scene file that `command` names, if it does, and the command with its settings under the flags.
pub fn open(command: Command) -> Result<(Command, Option<SceneFile>)> {
    let Some(path) = command.shot().map(|shot| &shot.file) else { return Ok((command, None)) };
    let Some(file) = scene_file(path)? else { return Ok((command, None)) };
    let empty = || clap::Command::new("");
    let groups = [
        Moment::augment_args(Sampling::augment_args(Method::augment_args(empty()))),
        DisplayArguments::augment_args(empty()),
    ];
    let [render, display] = groups
        .each_ref()
        .map(|group| Vec::from_iter(group.get_arguments().map(|flag| flag.get_id().as_str())));
    let mut flags = Vec::new();
    for Setting { key, value, line } in file.settings(&render, &display)? {
        let flag = OsString::from(format!("--{}={value}", key.replace('_', "-")));
        // Alone, so that a bad value is told with its line.
        parse(["raywright".into(), "view".into(), "scene".into(), flag.clone()])
            .and_then(|alone| alone.shot().map_or(Ok(()), |shot| shot.validate()))
            .map_err(|cause| anyhow!("{}: line {line}: {cause}", path.display()))?;
        flags.push(flag);
    }
    let mut words = Vec::from_iter(std::env::args_os());
    words.splice(2..2, flags);
    Ok((parse(words)?, Some(file)))
}

fn parse(words: impl IntoIterator<Item = OsString>) -> Result<Command> {
    Command::try_parse_from(words)
        .map_err(|error| anyhow!("{}", complaint(&error).trim_start_matches("error: ")))
}
