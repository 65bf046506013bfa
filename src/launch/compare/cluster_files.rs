//! File commands on the job's file system. They all go through the launcher that started the job.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;

use bstr::ByteSlice;

use super::Scratch;
use crate::error::show::{escape, quote};
use crate::error::{Error, Result};
use crate::job::arguments::Arguments;
use crate::launch::client_run::ClientLog;
use crate::launch::launchers::{FS_SHELL, Launcher};
use crate::launch::supervisor::Supervisor;

/// The class behind `mapred job`.
const JOB_CLIENT: &str = "org.apache.hadoop.mapred.JobClient";
/// Keeps a command line far below the system's limit.
pub(super) const FILES_PER_CALL: usize = 500;
/// Each option of a job that can decide how its file system is reached, with the equal option of `hadoop fs`.
const FILE_SYSTEM_OPTIONS: [(&str, &str); 7] = [
    ("conf", "-conf"),
    ("additionalconfspec", "-conf"),
    ("D", "-D"),
    ("jobconf", "-D"),
    ("fs", "-fs"),
    ("dfs", "-fs"),
    ("tokenCacheFile", "-tokenCacheFile"),
];

/// The sizes of an output's files, by their paths inside it.
type Listing = BTreeMap<String, u64>;

pub(in crate::launch) struct ClusterFiles<'a> {
    launcher: Launcher,
    generic_options: Vec<String>,
    pub(super) supervisor: &'a mut Supervisor,
}

impl<'a> ClusterFiles<'a> {
    pub fn new(launcher: Launcher, job: &Arguments, supervisor: &'a mut Supervisor) -> Self {
        let mut generic_options = Vec::new();
        for (option, flag) in FILE_SYSTEM_OPTIONS {
            generic_options.extend(job.all(option).flat_map(|value| [flag.to_owned(), value.to_owned()]));
        }
        Self { launcher, generic_options, supervisor }
    }

    /// Lists the plain output and the boosted one.
    pub(super) fn list(&mut self, scratch: &Scratch) -> Result<[Listing; 2]> {
        let printed = self.read(&["-ls", "-R"], &[literal(&scratch.output), literal(&scratch.path)])?;
        parse_listings(&printed, &scratch.name)
    }

    /// Those of the files whose two checksums differ or are unknown. Only some file systems have checksums.
    pub(super) fn without_equal_checksums<'n>(&mut self, scratch: &Scratch, names: &[&'n str]) -> Result<Vec<&'n str>> {
        let mut unproven = Vec::new();
        for names in names.chunks(FILES_PER_CALL) {
            let both = |name| [&scratch.output, &scratch.path].map(|folder| literal(&format!("{folder}/{name}")));
            let printed = self.read(&["-checksum"], &names.iter().flat_map(both).collect::<Vec<_>>())?;
            let sums: Vec<_> = printed.lines().filter(|line| line.contains('\t')).map(parse_checksum).collect();
            for (index, name) in names.iter().enumerate() {
                let is_complete = sums.len() == 2 * names.len();
                if !(is_complete && sums[2 * index].is_some() && sums[2 * index] == sums[2 * index + 1]) {
                    unproven.push(*name);
                }
            }
        }
        Ok(unproven)
    }

    /// Copies files of one folder into a local folder that exists.
    pub(super) fn fetch(&mut self, folder: &str, names: &[&str], target: &Path) -> Result<()> {
        let mut operands: Vec<_> = names.iter().map(|name| literal(&format!("{folder}/{name}"))).collect();
        operands.push(target.to_string_lossy().into_owned());
        self.read(&["-get"], &operands).map(drop)
    }

    pub fn remove(&mut self, folder: &str) -> Result<()> {
        self.run(self.fs_shell(), &["-rm", "-r", "-f", "-skipTrash"], &[literal(folder)]).map(drop)
    }

    /// A job that has ended already cannot be killed, which is no error here.
    pub fn kill_job(&mut self, id: &str) {
        // A job of the local runner has ended with its client.
        if !id.starts_with("job_local") {
            let _ = self.run(JOB_CLIENT, &["-kill"], &[id.to_owned()]);
        }
    }

    /// Only `hadoop` has the subcommand `fs`. Another launcher's own `hadoop` could be set up for another cluster.
    fn fs_shell(&self) -> &'static str {
        if self.launcher.name == "hadoop" { "fs" } else { FS_SHELL }
    }

    /// Runs a file command that serves the comparison, and so is of no use after a signal.
    fn read(&mut self, verb: &[&str], operands: &[String]) -> Result<String> {
        stop_if_interrupted(self.supervisor)?;
        let printed = self.run(self.fs_shell(), verb, operands);
        stop_if_interrupted(self.supervisor)?;
        printed
    }

    /// Gives what the tool printed on stdout.
    fn run(&mut self, tool: &str, verb: &[&str], operands: &[String]) -> Result<String> {
        // A signal from before this command must not end it.
        self.supervisor.interruption();
        let mut command = self.launcher.command();
        command.arg(tool).args(&self.generic_options).args(verb).args(operands);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut printed = Vec::new();
        let mut log = ClientLog::default();
        let status =
            self.supervisor.run(&mut command, &mut |bytes| printed.extend(bytes), &mut |bytes| log.push(bytes));
        if !status.map_err(|error| self.launcher.start_error(error))?.success() {
            let said = log.error_lines.first().map_or_else(String::new, |line| format!(": {line}"));
            return Err(Error::data(format!("{} {tool} {} failed{said}", self.launcher.name, verb[0])));
        }
        Ok(printed.to_str_lossy().into_owned())
    }
}

pub(super) fn stop_if_interrupted(supervisor: &mut Supervisor) -> Result<()> {
    supervisor.interruption().map_or(Ok(()), |_| Err(Error::data("it was interrupted")))
}

/// Escapes a path, so that `hadoop fs` takes none of it for a glob.
fn literal(path: &str) -> String {
    let mut escaped = String::new();
    for character in path.chars() {
        if r"\*?[]{}".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Parses the output of `-ls -R` for both folders. A path belongs to the boosted one if it holds `scratch_name`.
fn parse_listings(printed: &str, scratch_name: &str) -> Result<[Listing; 2]> {
    let mut listings = [Listing::new(), Listing::new()];
    // Hadoop prints a folder's path in a form of its own. The first entry of each listing lies directly in it.
    let mut prefixes = [None, None];
    // A vendor's launcher may print other lines too.
    for line in printed.lines().filter(|line| starts_with_permissions(line)) {
        let malformed = || Error::data(format!("the listing has the line {}", quote(line.as_bytes())));
        let (size, path) = parse_entry(line).ok_or_else(malformed)?;
        let side = usize::from(path.contains(scratch_name));
        let prefix = *prefixes[side].get_or_insert(&path[..path.rfind('/').map_or(0, |slash| slash + 1)]);
        let name = path.strip_prefix(prefix).ok_or_else(malformed)?;
        // `_logs` holds the history of one run. A file whose name starts with a dot holds another file's checksums.
        let is_bookkeeping = name.starts_with("_logs/") || name.ends_with(".crc") && format!("/{name}").contains("/.");
        if line.starts_with('-') && !is_bookkeeping {
            listings[side].insert(name.to_owned(), size);
        }
    }
    if prefixes == [None, None] && !printed.trim().is_empty() {
        let start = escape(printed.lines().next().unwrap_or_default().as_bytes());
        return Err(Error::data(format!("the listing has an unknown format: {start}")));
    }
    Ok(listings)
}

fn starts_with_permissions(line: &str) -> bool {
    line.get(..10).is_some_and(|start| start.chars().all(|letter| "-dlrwxtT".contains(letter)))
}

/// The size and the path in `-rw-r--r--   3 user group   1234 2024-01-31 12:00 path`.
/// An object store may leave out the owner, and a group's name may hold spaces, so the date marks the place.
fn parse_entry(line: &str) -> Option<(u64, &str)> {
    const DATE: &[u8] = b" 0000-00-00 00:00 ";
    let fits = |(byte, wanted): (&u8, &u8)| byte == wanted || *wanted == b'0' && byte.is_ascii_digit();
    let start = line.as_bytes().windows(DATE.len()).position(|window| window.iter().zip(DATE).all(fits))?;
    let size = line[..start].rsplit(' ').next()?.parse().ok()?;
    Some((size, &line[start + DATE.len()..]))
}

/// The algorithm and the sum in a line of `-checksum`. None if the file system has no checksums.
fn parse_checksum(line: &str) -> Option<(&str, &str)> {
    let mut fields = line.rsplit('\t');
    let sum = fields.next().filter(|sum| !sum.is_empty())?;
    Some((fields.next().filter(|algorithm| *algorithm != "NONE")?, sum))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_gives_each_file_by_its_path_in_the_output() {
        let printed = "WARNING: Use yarn jar\n\
            drwxr-xr-x   - me domain users          0 2024-01-31 12:00 a b/out/_logs\n\
            -rw-r--r--   3 me domain users          9 2024-01-31 12:00 a b/out/_logs/history\n\
            -rw-r--r--+  3 me domain users        120 2024-01-31 12:00 a b/out/part 0\n\
            drwxrwxrwx   -          0 2024-01-31 12:00 a b/_x/day\n\
            -rw-rw-rw-   1          7 2024-01-31 12:00 a b/_x/day/part-00000\n";
        let [plain, boosted] = parse_listings(printed, "_x").unwrap();
        assert_eq!(plain, [("part 0".to_owned(), 120)].into());
        assert_eq!(boosted, [("day/part-00000".to_owned(), 7)].into());
        assert!(parse_listings("out/part-00000 120\n", "_x").is_err());
    }

    #[test]
    fn a_missing_checksum_proves_nothing() {
        assert_eq!(parse_checksum("out/part-00000\tMD5-of-0MD5\t00ab"), Some(("MD5-of-0MD5", "00ab")));
        assert_eq!(parse_checksum("out/part-00000\tNONE\t"), None);
    }
}
