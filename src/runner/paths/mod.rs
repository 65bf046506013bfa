//! Hadoop's paths on this machine: URIs, globs, and the walk that lists input files.

mod file_system;
mod inputs;
mod pattern;
mod place;
mod walk;

pub(crate) use self::file_system::FileSystem;
pub(crate) use self::inputs::{JobFile, files_of, files_under, holds_no_records, input_files};
pub(crate) use self::pattern::literal_path;
pub(crate) use self::place::{Place, is_missing};
pub(crate) use self::walk::{BrokenLinks, Entry, Subfolders, Walk, identity};
