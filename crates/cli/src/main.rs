//! The `raywright` command. It uses nothing but the libraries' public interfaces.

mod arguments;
mod checkpoint;
mod command;
mod info;
mod interrupt;
mod job;
mod look;
mod merge;
mod method;
mod model;
mod output;
mod presets;
mod render;
mod sequence;
mod session;
mod source;
mod staging;
mod timeline;
mod video;
mod view;

use std::io::Write;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use raywright::{Device, DeviceKind};

use crate::arguments::Shot;
use crate::command::Command;
use crate::timeline::Motion;

/// The exit status for a command line that makes no sense, as is usual.
const USAGE: u8 = 2;

fn main() -> ExitCode {
    silence_mesa();
    let command = match Command::try_parse() {
        Ok(command) => command,
        Err(error)
            if !error.use_stderr()
                || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            error.exit()
        }
        Err(error) => {
            say(&complaint(&error));
            return ExitCode::from(USAGE);
        }
    };
    match run(command) {
        Ok(()) if interrupt::is_pending() => ExitCode::from(interrupt::STATUS),
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            say(&format!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> anyhow::Result<()> {
    let (command, file) = presets::open(command)?;
    command.shot().map_or(Ok(()), Shot::validate)?;
    match command {
        Command::Render(own) => render::run(&own, file),
        Command::Turntable(own) => {
            sequence::run(&own, file, Motion::Turntable(own.frames.unwrap_or(120)))
        }
        Command::Animate(own) => sequence::run(&own, file, Motion::Animation(own.frames)),
        Command::View(shot) => view::run(*shot),
        Command::Merge(own) => merge::run(own),
        Command::Info(own) => info::run(own),
        Command::Devices => list_devices(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "raywright", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}

fn joined<T>(thread: std::thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Such as "1 frame" or "2 frames".
fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// What is wrong with a command line, on one line.
fn complaint(error: &clap::Error) -> String {
    let text = error.to_string();
    let cause = text
        .split("\n\n")
        .filter(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
    cause
        .map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect::<Vec<_>>()
        .join("; ")
}

/// Outside a desktop, Mesa's layer for ordering GPUs prints errors about a missing display. The engine
/// orders adapters itself.
#[expect(unsafe_code, reason = "the Vulkan loader takes this from the environment alone")]
fn silence_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// Names from files cannot break the line or steer the terminal.
fn harmless(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Writes one line to standard error.
fn say(text: &str) {
    // Nobody listening is no reason to lose a render.
    let _ = writeln!(std::io::stderr(), "{}", harmless(text));
}

fn list_devices() -> anyhow::Result<()> {
    let devices = Device::list();
    let automatic = devices.iter().position(|device| device.kind == DeviceKind::Gpu).unwrap_or(0);
    let line = |(index, device): (usize, &raywright::DeviceInfo)| {
        let note = match device.kind {
            _ if index == automatic => "  [auto]",
            DeviceKind::SoftwareGpu => "  [software: used only by name]",
            _ => "",
        };
        format!("{device}{note}\n")
    };
    Ok(std::io::stdout()
        .write_all(devices.iter().enumerate().map(line).collect::<String>().as_bytes())?)
}
