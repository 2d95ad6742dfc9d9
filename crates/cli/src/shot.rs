//! A scene file's settings, which are flags that the command line overrides.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, anyhow};
use clap::{Args, Parser};
use raywright_io::{SceneFile, Setting};

use crate::arguments::{Command, RenderArguments, Sampling};
use crate::complaint;
use crate::look::DisplayArguments;
use crate::method::Method;
use crate::model::Moment;

/// The scene file at `path`, if that names one.
pub fn scene_file(path: &Path) -> Result<Option<SceneFile>> {
    let is_one = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    Ok(is_one.then(|| SceneFile::open(path)).transpose()?)
}

/// The scene file that `arguments` name, if they do, and the arguments with its settings under them.
pub fn open(arguments: RenderArguments) -> Result<(RenderArguments, Option<SceneFile>)> {
    let Some(file) = scene_file(&arguments.file)? else { return Ok((arguments, None)) };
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
        parse(["scene".into(), "--output=picture".into(), flag.clone()])
            .and_then(|alone| alone.validate())
            .map_err(|cause| anyhow!("{}: line {line}: {cause}", arguments.file.display()))?;
        flags.push(flag);
    }
    Ok((parse(flags.into_iter().chain(std::env::args_os().skip(2)))?, Some(file)))
}

/// The words after `raywright render`.
fn parse(words: impl IntoIterator<Item = OsString>) -> Result<RenderArguments> {
    match Command::try_parse_from(["raywright".into(), "render".into()].into_iter().chain(words)) {
        Ok(Command::Render(arguments)) => Ok(*arguments),
        Ok(_) => unreachable!("the command is `render`"),
        Err(error) => Err(anyhow!("{}", complaint(&error).trim_start_matches("error: "))),
    }
}
