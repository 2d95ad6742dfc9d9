//! The binary, as a user runs it.

mod fixture;
mod long;
mod manual;
mod render;
mod sequences;
mod snippets;
mod staging;
