//! The list of what an import dropped or repaired.

use std::collections::HashSet;
use std::fmt::Display;

use crate::error::one_line;

/// Lines in the order in which they arose, each once.
#[derive(Default)]
pub(crate) struct Warnings {
    lines: Vec<String>,
    seen: HashSet<String>,
}

impl Warnings {
    pub(crate) fn add(&mut self, warning: impl Display) {
        let line = one_line(warning);
        if self.seen.insert(line.clone()) {
            self.lines.push(line);
        }
    }

    pub(crate) fn into_lines(self) -> Vec<String> {
        self.lines
    }
}
