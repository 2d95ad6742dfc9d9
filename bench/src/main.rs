//! Benchmarks of scene edits and of frames, through the public interface. `run.py` times rendering, beside the peers.

mod case;
mod edits;
mod field;
mod frames;
mod wear;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Parser, Subcommand};
use raywright::{Device, DeviceChoice, DeviceKind};
use serde_json::Value;

/// Times Raywright's scene edits and frames.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// cpu, gpu or part of a name; may be repeated [default: the CPU, and the first adapter if there is one]
    #[arg(long, global = true)]
    device: Vec<String>,
    /// Print one JSON object a line
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// The time and the upload of each kind of edit
    Edits {
        /// The sizes of the scenes
        #[arg(long, value_delimiter = ',', default_value = "1000,1000000", value_parser = clap::value_parser!(u32).range(100..))]
        instances: Vec<u32>,
        /// Only these edits
        #[arg(long, value_delimiter = ',')]
        only: Vec<String>,
    },
    /// Memory and tracing time after very many edits, beside a fresh build
    Wear {
        /// Also move this model's nodes about
        model: Option<PathBuf>,
    },
    /// The host memory that an instance of a batch takes
    Memory,
    /// From an edit of a benchmark case to a finished picture, as `run.py --edit` asks
    Case(case::Arguments),
    /// The time of a frame in each mode, all passes included
    Frames(frames::Arguments),
}

fn main() -> Result<()> {
    let Arguments { command, mut device, json } = Arguments::parse();
    if device.is_empty() {
        device.push("cpu".into());
        device.extend(
            Device::list()
                .into_iter()
                .find(|info| info.kind != DeviceKind::Cpu)
                .map(|info| info.name),
        );
    }
    for name in device {
        let device = Device::open(&name.parse::<DeviceChoice>()?)?;
        let mut is_first = true;
        let mut print = |row: Value| {
            let cells = |cell: fn((&String, &Value)) -> String| {
                row.as_object()
                    .into_iter()
                    .flatten()
                    .map(|field| format!("{:<18}", cell(field)))
                    .collect::<String>()
            };
            if !json && std::mem::take(&mut is_first) {
                writeln!(
                    std::io::stdout(),
                    "{}\n{}",
                    device.info(),
                    cells(|(key, _)| key.clone())
                )?;
            }
            let line = if json {
                row.to_string()
            } else {
                cells(|(_, value)| value.to_string().replace('"', ""))
            };
            Ok(writeln!(std::io::stdout(), "{}", line.trim_end())?)
        };
        match &command {
            Command::Edits { instances, only } => edits::run(&device, instances, only, &mut print)?,
            Command::Wear { model } => wear::run(&device, model.as_deref(), &mut print)?,
            Command::Frames(arguments) => frames::run(&device, arguments, &mut print)?,
            Command::Memory => print(wear::memory(&device)?)?,
            Command::Case(arguments) => print(case::run(&device, arguments)?)?,
        }
    }
    Ok(())
}

type Print<'a> = &'a mut dyn FnMut(Value) -> Result<()>;

fn backend(device: &Device) -> &'static str {
    if device.info().kind == DeviceKind::Cpu { "cpu" } else { "gpu" }
}

fn median<T: Ord + Copy>(values: &mut [T]) -> T {
    *values.select_nth_unstable(values.len() / 2).1
}

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

fn micros(time: Duration) -> f64 {
    rounded(time.as_secs_f64() * 1e6)
}
