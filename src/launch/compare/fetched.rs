//! Local copies of the files that the cluster could not prove equal.
//!
//! ```text
//! plain/N/file-NAME, boosted/N/file-NAME      the Nth pair of files whose bytes differ
//! ```
//!
//! `diff` tells records apart by their subfolder, so a record that has moved to another file counts as a difference.
//! A copy keeps the end of its name, which may tell its codec.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use bstr::ByteSlice;
use serde_json::Value;
use tempfile::TempDir;

use super::Scratch;
use super::cluster_files::{ClusterFiles, FILES_PER_CALL, stop_if_interrupted};
use super::difference::{Difference, Example};
use crate::error::show::{escape, path_name};
use crate::error::{Error, Result};
use crate::launch::private_folder;
use crate::launch::supervisor::Supervisor;

const SIDES: [&str; 2] = ["plain", "boosted"];
const EXAMPLES_OF_EACH_KIND: &str = "3";

/// Dropping it removes the copies.
pub(super) struct Fetched {
    folder: TempDir,
    /// For each pair, the path of its files inside an output.
    names: Vec<String>,
}

impl Fetched {
    /// Fetches both versions of each file, and keeps those whose bytes differ.
    pub fn new(cluster: &mut ClusterFiles, scratch: &Scratch, names: &[&str]) -> Result<Self> {
        // Hadoop reads the target of `-get` as a URI, so it fails on a path with a space in it.
        let temp = std::path::absolute(std::env::temp_dir()).ok().filter(|temp| private_folder::is_plain(temp));
        let parent = temp.map_or_else(private_folder::path, Ok)?;
        let failed = |error| Error::io(format_args!("keep copies in {} (TMPDIR)", path_name(&parent)), error);
        let folder = tempfile::Builder::new().prefix("partcomb-compare-").tempdir_in(&parent).map_err(failed)?;
        let arrivals = SIDES.map(|side| folder.path().join(format!("{side}-arrivals")));
        arrivals.iter().try_for_each(fs::create_dir).map_err(failed)?;
        let mut fetched = Self { folder, names: Vec::new() };

        // One call fetches only files of one subfolder, since those of two could have the same name.
        let mut by_subfolder = BTreeMap::<&str, Vec<&str>>::new();
        for name in names {
            by_subfolder.entry(name.rsplit_once('/').unwrap_or_default().0).or_default().push(name);
        }
        for names in by_subfolder.values().flat_map(|names| names.chunks(FILES_PER_CALL)) {
            cluster.fetch(&scratch.output, names, &arrivals[0])?;
            cluster.fetch(&scratch.path, names, &arrivals[1])?;
            for name in names {
                stop_if_interrupted(cluster.supervisor)?;
                fetched.keep_if_different(name, [&arrivals[0], &arrivals[1]]).map_err(failed)?;
            }
        }
        Ok(fetched)
    }

    fn keep_if_different(&mut self, name: &str, arrivals: [&Path; 2]) -> io::Result<()> {
        let file_name = name.rsplit('/').next().unwrap_or(name);
        let copies = arrivals.map(|folder| folder.join(file_name));
        if have_same_bytes(&copies[0], &copies[1])? {
            return copies.iter().try_for_each(fs::remove_file);
        }
        for (side, copy) in SIDES.iter().zip(&copies) {
            let folder = self.folder.path().join(side).join(self.names.len().to_string());
            fs::create_dir_all(&folder)?;
            // Without the prefix, `diff` would skip a file whose name starts with `_`.
            fs::rename(copy, folder.join(format!("file-{file_name}")))?;
        }
        self.names.push(name.to_owned());
        Ok(())
    }

    pub fn has_other_bytes(&self) -> bool {
        !self.names.is_empty()
    }

    /// Adds what `partcomb diff` finds to `difference`.
    pub fn compare_records(
        &self,
        supervisor: &mut Supervisor,
        memory: usize,
        difference: &mut Difference,
    ) -> Result<()> {
        let memory = memory.to_string();
        let options = ["diff", "--json", "--show", EXAMPLES_OF_EACH_KIND, "--memory", &memory, "--temp-dir", "."];
        let mut printed = Vec::new();
        self.run_self(supervisor, &[&options[..], &SIDES].concat(), &mut |bytes| printed.extend(bytes))?;
        let report: Value =
            serde_json::from_slice(&printed).map_err(|error| Error::data(format!("diff gave no report: {error}")))?;

        let count = |value: &Value| value.as_u64().unwrap_or(0);
        let kinds = ["changed", "missing", "extra"];
        let [changed, missing, extra] = kinds.map(|kind| count(&report[kind]["count"]));
        difference.records_read = count(&report["old_records"]).max(count(&report["new_records"]));
        difference.records = changed + missing.max(extra);
        for kind in kinds {
            for example in report[kind]["examples"].as_array().into_iter().flatten() {
                let records = [&example["old"], &example["new"]];
                let pair = records.iter().find_map(|record| record["folder"].as_str()?.parse::<usize>().ok());
                let file = pair.and_then(|pair| self.names.get(pair)).cloned().unwrap_or_default();
                let [plain, boosted] = records.map(|record| record["record"].as_str().map(str::to_owned));
                difference.examples.push(Example { file, plain, boosted });
            }
        }
        Ok(())
    }

    /// For two sides that have the same records: whether those also come in the same order.
    pub fn has_same_order(&self, supervisor: &mut Supervisor) -> Result<bool> {
        let mut digests = SIDES.map(|_| md5::Context::new());
        for (side, digest) in SIDES.iter().zip(&mut digests) {
            self.run_self(supervisor, &["cat", side], &mut |bytes| digest.consume(bytes))?;
        }
        let [plain, boosted] = digests.map(md5::Context::finalize);
        Ok(plain == boosted)
    }

    /// Runs another command of this executable among the copies. As a process of its own, it can be ended by a signal
    /// or by a lack of memory while this one goes on to remove the scratch folder.
    fn run_self(
        &self,
        supervisor: &mut Supervisor,
        arguments: &[&str],
        on_stdout: &mut (dyn FnMut(&[u8]) + Send),
    ) -> Result<()> {
        let failed = |error| Error::io(format_args!("run partcomb {}", arguments[0]), error);
        let mut command = Command::new(std::env::current_exe().map_err(failed)?);
        // In a task's environment, the settings of that task's job would change how records are read.
        command.args(arguments).current_dir(&self.folder).env_clear();
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut said = Vec::new();
        let status = supervisor.run(&mut command, on_stdout, &mut |bytes| said.extend(bytes)).map_err(failed)?;
        stop_if_interrupted(supervisor)?;
        match status.code() {
            Some(0 | 1) => Ok(()),
            _ => {
                let message = escape(ByteSlice::lines(&said[..]).next_back().unwrap_or_default());
                Err(Error::data(format!("the bytes differ, and {} failed: {message}", arguments[0])))
            }
        }
    }
}

fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let open = |path| File::open(path).map(|file| BufReader::with_capacity(256 << 10, file));
    let mut one = open(one)?;
    let mut other = open(other)?;
    loop {
        let left = one.fill_buf()?;
        let right = other.fill_buf()?;
        let common = left.len().min(right.len());
        if common == 0 || left[..common] != right[..common] {
            return Ok(left.is_empty() && right.is_empty());
        }
        one.consume(common);
        other.consume(common);
    }
}
