//! The `raywright` command. It uses nothing but the libraries' public interfaces.

mod arguments;
mod info;
mod look;
mod method;
mod model;
mod output;
mod render;
mod shot;
mod source;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use clap::error::ErrorKind;
use raywright::{Device, DeviceKind};

use crate::arguments::Command;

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
    let result = match command {
        Command::Render(arguments) => render::run(*arguments),
        Command::Info(arguments) => info::run(arguments),
        Command::Devices => list_devices(),
    };
    result.map_or_else(
        |error| {
            say(&format!("error: {error}"));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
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
