//! A checkpoint's file: a line of JSON with its job, and then the library's own bytes.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use raywright::{Checkpoint, Render};
use raywright_io::OutputFile;

use crate::job::Job;

pub struct CheckpointFile<'a> {
    pub path: &'a Path,
    pub job: Job,
}

impl CheckpointFile<'_> {
    /// None if there is no such file. Else it must be of this job, with at most `goal` samples.
    pub fn load(&self, goal: u32) -> Result<Option<Checkpoint>> {
        let decode = |bytes: Vec<u8>| {
            let end =
                bytes.iter().position(|&byte| byte == b'\n').context("it is no checkpoint")?;
            let job: Job = serde_json::from_slice(&bytes[..end]).context("it is no checkpoint")?;
            if let Some(cause) = job.difference(&self.job) {
                bail!("it is of another picture than this render: {cause}");
            }
            let checkpoint = Checkpoint::from_bytes(&bytes[end + 1..])?;
            ensure!(
                checkpoint.samples() <= goal,
                "it holds {} samples, which is more than --spp",
                checkpoint.samples()
            );
            Ok(Some(checkpoint))
        };
        match std::fs::read(self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => bytes
                .map_err(anyhow::Error::from)
                .and_then(decode)
                .map_err(|cause| anyhow!("{}: {cause}", self.path.display())),
        }
    }

    pub fn save(&self, render: &mut Render) -> Result<()> {
        let bytes = [serde_json::to_vec(&self.job)?, vec![b'\n'], render.checkpoint()?.to_bytes()];
        Ok(OutputFile::create(self.path)?.write(&bytes.concat())?)
    }
}
