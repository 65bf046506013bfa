//! Compares the outputs of a job's plain and boosted runs, for `boost --compare`.
//!
//! Each step handles only the files that the one before could not prove equal:
//!
//! 1. The cluster gives sizes and checksums.
//! 2. The remaining files are fetched, and their bytes are compared.
//! 3. `partcomb diff` compares the records of those that are left.

mod cluster_files;
mod difference;
mod fetched;
mod ties;

use bstr::ByteSlice;

pub(super) use self::cluster_files::ClusterFiles;
pub(super) use self::difference::Difference;
use self::fetched::Fetched;
use super::private_folder;
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::job::globs;
use crate::job::property::PART_FILE_SEPARATOR;
use crate::job::settings::Settings;

/// In bytes, as for a task.
const DEFAULT_MEMORY: usize = 64 << 20;

pub(super) enum Verdict {
    SameBytes,
    /// Each file has the same records. In the same order, bytes can still differ, as a SequenceFile's sync marks do.
    SameRecords {
        is_same_order: bool,
    },
    Different(Difference),
    /// The plain run succeeded, and the boosted one failed.
    FailsBoosted,
    /// The text says why.
    NotCompared(String),
}

/// The folder that the boosted run writes.
pub(super) struct Scratch {
    pub path: String,
    /// The last part of that path. It is random, and starts with `_` so that no job takes the folder for input.
    name: String,
    /// The folder that the plain run writes.
    output: String,
}

impl Scratch {
    /// Beside the job's own output it gets the same file system, permissions, quota and encryption.
    pub fn beside(output: &str) -> Result<Self> {
        let (origin, path) = globs::split_uri(output);
        let path = path.trim_end_matches('/');
        let (parent, last) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        if matches!(last, "" | "." | "..") {
            return Err(Error::usage("its -output does not end in a folder's name"));
        }
        let name = format!("_partcomb-compare-{}", private_folder::random_name());
        Ok(Self { path: format!("{origin}{parent}{name}"), name, output: format!("{origin}{path}") })
    }
}

/// Why a second run of this job would prove nothing.
pub(super) fn obstacle(job: &Arguments) -> Option<&'static str> {
    let without_dots = |path: &str| path.split('/').filter(|name| *name != ".").collect::<Vec<_>>().join("/");
    let output = without_dots(job.first("output").unwrap_or_default());
    let is_absolute = |path: &str| globs::split_uri(path).1.starts_with('/');
    let holds_output = |input: &str| is_absolute(input) == is_absolute(&output) && globs::reaches(input, &output);
    if job.first("background").is_some() {
        Some("with -background, the launcher does not wait for the job")
    } else if output.contains("${") {
        Some("its -output holds a ${variable}, which Hadoop's file commands do not expand")
    } else if job.all("input").flat_map(globs::list).any(|input| holds_output(&without_dots(input))) {
        Some("its output lies inside its input, so a second run would read other files")
    } else {
        None
    }
}

/// Compares two outputs that both runs have finished. `arguments` and `settings` are the plain job's.
pub(super) fn outputs(
    cluster: &mut ClusterFiles,
    scratch: &Scratch,
    arguments: &Arguments,
    settings: &Settings,
    memory: Option<usize>,
) -> Result<Verdict> {
    let [plain, boosted] = cluster.list(scratch)?;
    let mut difference = Difference::default();
    for (side, own, other) in [("plain", &plain, &boosted), ("boosted", &boosted, &plain)] {
        let unpaired = own.keys().filter(|name| !other.contains_key(*name));
        difference.unpaired_files.extend(unpaired.map(|name| (side, name.clone())));
    }

    let mut same_size = Vec::new();
    let mut unproven = Vec::new();
    for (name, &size) in &plain {
        match boosted.get(name) {
            Some(&other) if other != size => unproven.push(name.as_str()),
            Some(1..) => same_size.push(name.as_str()),
            Some(0) | None => {}
        }
    }
    unproven.extend(cluster.without_equal_checksums(scratch, &same_size)?);
    unproven.sort_unstable();

    let mut is_same_order = None;
    if !unproven.is_empty() {
        let fetched = Fetched::new(cluster, scratch, &unproven)?;
        if fetched.has_other_bytes() {
            fetched.compare_records(cluster.supervisor, memory.unwrap_or(DEFAULT_MEMORY), &mut difference)?;
            if difference.is_empty() {
                is_same_order = Some(fetched.has_same_order(cluster.supervisor)?);
            }
        }
    }
    if !difference.is_empty() {
        difference.tie_breakers = ties::settings_that_break_ties(arguments, settings);
        return Ok(Verdict::Different(difference));
    }
    if is_same_order == Some(false) && settings.separator(PART_FILE_SEPARATOR).find_byteset("\r\n").is_some() {
        let reason = "its lines come in another order, and its output separator spreads a record over several";
        return Ok(Verdict::NotCompared(reason.to_owned()));
    }
    Ok(is_same_order.map_or(Verdict::SameBytes, |is_same_order| Verdict::SameRecords { is_same_order }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scratch_folder_lies_beside_the_output() {
        for (output, parent) in [("out", ""), ("a/b//", "a/"), ("/out", "/"), ("hdfs://host:1/out/", "hdfs://host:1/")]
        {
            let scratch = Scratch::beside(output).unwrap();
            assert_eq!(scratch.path, format!("{parent}{}", scratch.name));
        }
        for output in ["", "/", "s3a://bucket", "a/.."] {
            assert!(Scratch::beside(output).is_err(), "{output}");
        }
    }

    #[test]
    fn an_output_inside_the_input_or_with_a_variable_is_an_obstacle() {
        for (input, output, is_obstacle) in [
            ("a", "./a/out", true),
            ("x,/a/*", "/a/out", true),
            (".", "out", true),
            (".", "/out", false),
            ("a", "ab", false),
            ("a", "/user/${user.name}/out", true),
        ] {
            let job = Arguments::parse(&["-input", input, "-output", output].map(str::to_owned)).unwrap();
            assert_eq!(obstacle(&job).is_some(), is_obstacle, "{input} {output}");
        }
    }
}
