//! A scene file's settings, which are flags that the command line overrides.

use std::ffi::OsString;

use anyhow::{Result, anyhow};
use clap::{Args, Parser};
use raywright_io::{SceneFile, Setting};

use crate::arguments::{Command, RenderArguments, Sampling};
use crate::complaint;
use crate::look::DisplayArguments;

/// The scene file that `arguments` name, if they do, and the arguments with its settings under them.
pub fn open(arguments: RenderArguments) -> Result<(RenderArguments, Option<SceneFile>)> {
    if !arguments.scene.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    {
        return Ok((arguments, None));
    }
    let file = SceneFile::open(&arguments.scene)?;
    let groups = [Sampling::augment_args, DisplayArguments::augment_args]
        .map(|add| add(clap::Command::new("")));
    let [render, display] = groups
        .each_ref()
        .map(|group| Vec::from_iter(group.get_arguments().map(|flag| flag.get_id().as_str())));
    let mut flags = Vec::new();
    for Setting { key, value, line } in file.settings(&render, &display)? {
        let flag = OsString::from(format!("--{}={value}", key.replace('_', "-")));
        // Alone, so that a bad value is told with its line.
        parse(["scene".into(), "--output=picture".into(), flag.clone()])
            .and_then(|alone| alone.validate())
            .map_err(|cause| anyhow!("{}: line {line}: {cause}", arguments.scene.display()))?;
        flags.push(flag);
    }
    Ok((parse(flags.into_iter().chain(std::env::args_os().skip(2)))?, Some(file)))
}

/// The words after `raywright render`.
fn parse(words: impl IntoIterator<Item = OsString>) -> Result<RenderArguments> {
    match Command::try_parse_from(["raywright".into(), "render".into()].into_iter().chain(words)) {
        Ok(Command::Render(arguments)) => Ok(*arguments),
        Ok(Command::Devices) => unreachable!("the command is `render`"),
        Err(error) => Err(anyhow!("{}", complaint(&error).trim_start_matches("error: "))),
    }
}
