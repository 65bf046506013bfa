//! The file commands that describe files and folders. Each file has one replica.

use std::cmp::Reverse;
use std::collections::HashMap;

use cap_std::fs::{Metadata, MetadataExt};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::mode::STICKY;
use super::reading::BLOCK_SIZE;
use super::shell::{NAMES, Shell, in_hdfs_order, size_of};
use crate::error::Result;
use crate::launch::stand_ins::{GROUPS, USERS, name_in, user};
use crate::runner::paths::{Entry, Walk};

pub(super) fn list(shell: &mut Shell) -> Result<()> {
    let mut listing =
        Listing { owner_width: 0, group_width: 0, size_width: 10, zone: TimeZone::system(), owners: Owners::default() };
    shell.for_each_operand(|shell, operand| {
        let entry = operand.existing()?;
        if entry.is_folder() && !shell.has("d") {
            listing.print_folder(shell, entry)
        } else {
            listing.print(shell, std::slice::from_ref(entry))
        }
    })
}

/// The state of `-ls`. As in Hadoop, a column widens for each folder that needs it, and never narrows again.
struct Listing {
    owner_width: usize,
    group_width: usize,
    size_width: usize,
    zone: TimeZone,
    owners: Owners,
}

impl Listing {
    fn print_folder(&mut self, shell: &mut Shell, folder: &Entry) -> Result<()> {
        let mut entries = NAMES.children(folder)?;
        if shell.has("R") {
            return self.print(shell, &in_hdfs_order(entries));
        }
        if !entries.is_empty() && !shell.has("C") {
            shell.print(&format!("Found {} items", entries.len()))?;
        }
        let sort_key = |entry: &Entry| {
            if shell.has("t") { modified(&entry.metadata).as_millisecond() } else { size_of(entry) as i64 }
        };
        let is_by_name = !shell.has("t") && !shell.has("S");
        match (is_by_name, shell.has("r")) {
            (true, false) => {}
            (true, true) => entries.reverse(),
            (false, false) => entries.sort_by_key(|entry| Reverse(sort_key(entry))),
            (false, true) => entries.sort_by_key(sort_key),
        }
        self.print(shell, &entries)
    }

    fn print(&mut self, shell: &mut Shell, entries: &[Entry]) -> Result<()> {
        for entry in entries {
            let (owner, group) = self.owners.of(entry);
            self.owner_width = self.owner_width.max(owner.len());
            self.group_width = self.group_width.max(group.len());
            self.size_width = self.size_width.max(size_of(entry).to_string().len());
        }
        for entry in entries {
            let line = if shell.has("C") { entry.place.shown.clone() } else { self.line(shell, entry) };
            shell.print(&line)?;
            if entry.is_folder() && shell.has("R") && !shell.has("d") {
                shell.attempt(|shell| self.print_folder(shell, entry))?;
            }
        }
        Ok(())
    }

    fn line(&mut self, shell: &Shell, entry: &Entry) -> String {
        let Self { owner_width, group_width, size_width, .. } = *self;
        let (owner, group) = self.owners.of(entry);
        let kind = if entry.is_folder() { 'd' } else { '-' };
        let replicas = if entry.is_folder() { '-' } else { '1' };
        let time = modified(&entry.metadata).to_zoned_datetime(self.zone.clone()).strftime("%F %H:%M");
        let permissions = permissions(entry.metadata.mode());
        let size = show_size(shell, size_of(entry));
        let name = &entry.place.shown;
        format!(
            "{kind}{permissions}   {replicas} {owner:owner_width$} {group:group_width$} {size:>size_width$} {time} {name}"
        )
    }
}

/// A cache of the names of owners and groups, by their numbers. The key None is for the root.
#[derive(Default)]
struct Owners(HashMap<Option<(u32, u32)>, (String, String)>);

impl Owners {
    /// The owner and the group. In the root they are those of a new HDFS.
    fn of(&mut self, entry: &Entry) -> (String, String) {
        let ids = (!entry.place.is_in_root()).then(|| (entry.metadata.uid(), entry.metadata.gid()));
        let look_up = || match ids {
            Some((owner, group)) => (name_in(USERS, owner), name_in(GROUPS, group)),
            None => (user(), "supergroup".to_owned()),
        };
        self.0.entry(ids).or_insert_with(look_up).clone()
    }
}

/// A mode as `rwxr-xr-x`.
fn permissions(mode: u32) -> String {
    let letter = |(at, letter): (usize, char)| if mode & (0o400 >> at) == 0 { '-' } else { letter };
    let mut letters: String = "rwxrwxrwx".char_indices().map(letter).collect();
    if mode & STICKY != 0 {
        letters.replace_range(8.., if mode & 1 == 0 { "T" } else { "t" });
    }
    letters
}

fn modified(metadata: &Metadata) -> Timestamp {
    Timestamp::new(metadata.mtime(), metadata.mtime_nsec() as i32).unwrap_or_default()
}

fn accessed(metadata: &Metadata) -> Timestamp {
    Timestamp::new(metadata.atime(), metadata.atime_nsec() as i32).unwrap_or_default()
}

fn show_size(shell: &Shell, bytes: u64) -> String {
    if shell.has("h") { human_size(bytes) } else { bytes.to_string() }
}

/// A size as Hadoop's `-h` shows it, in powers of 1,024: `3 K` if that is exact, and otherwise `1.5 M`.
fn human_size(bytes: u64) -> String {
    let unit = |power: u32| char::from(b" KMGTPE"[power as usize]);
    let rounded_tenths = |power: u32| (u128::from(bytes) * 20 / (1 << (10 * power))).div_ceil(2);
    let mut power = bytes.max(1).ilog2() / 10;
    if power == 0 {
        return bytes.to_string();
    }
    if bytes.trailing_zeros() >= 10 * power {
        return format!("{} {}", bytes >> (10 * power), unit(power));
    }
    // Rounding may reach the next unit.
    if rounded_tenths(power) >= 10_240 {
        power += 1;
    }
    let tenths = rounded_tenths(power);
    format!("{}.{} {}", tenths / 10, tenths % 10, unit(power))
}

/// What a file or a folder holds, itself included.
#[derive(Default)]
struct Totals {
    folders: u64,
    files: u64,
    bytes: u64,
}

impl Totals {
    fn of(top: Entry) -> Result<Self> {
        let mut totals = Self::default();
        for entry in Walk::EVERYTHING.entries(top)? {
            if entry.is_folder() {
                totals.folders += 1;
            } else {
                totals.files += 1;
                totals.bytes = totals.bytes.saturating_add(entry.metadata.len());
            }
        }
        Ok(totals)
    }
}

pub(super) fn count(shell: &mut Shell) -> Result<()> {
    shell.for_each_operand(|shell, operand| {
        let totals = Totals::of(operand.readable()?)?;
        let folders = show_size(shell, totals.folders);
        let files = show_size(shell, totals.files);
        let bytes = show_size(shell, totals.bytes);
        shell.print(&format!("{folders:>12} {files:>12} {bytes:>18} {}", operand.place.shown))
    })
}

/// `-du`. Its second column is the size of all replicas, which here equals the first.
pub(super) fn disk_usage(shell: &mut Shell) -> Result<()> {
    let mut rows = Vec::new();
    shell.for_each_operand(|shell, operand| {
        let top = operand.readable()?;
        let lists_children = top.is_folder() && !shell.has("s");
        let entries = if lists_children { in_hdfs_order(Walk::EVERYTHING.children(&top)?) } else { vec![top] };
        for entry in entries {
            let name = entry.place.shown.clone();
            rows.push((show_size(shell, Totals::of(entry)?.bytes), name));
        }
        Ok(())
    })?;
    let width = rows.iter().map(|(size, _)| size.len()).max().unwrap_or_default();
    rows.iter().try_for_each(|(size, name)| shell.print(&format!("{size:width$}  {size:width$}  {name}")))
}

pub(super) fn test(shell: &mut Shell) -> Result<()> {
    shell.for_each_operand(|shell, operand| {
        let (flag, _) = shell.options[0];
        let holds = operand.existing().is_ok_and(|entry| match flag {
            "d" => entry.is_folder(),
            "f" => !entry.is_folder(),
            "s" => size_of(entry) > 0,
            "z" => size_of(entry) == 0,
            _ => true,
        });
        shell.has_failed |= !holds;
        Ok(())
    })
}

pub(super) fn stat(shell: &mut Shell) -> Result<()> {
    let has_format = shell.operands.len() > 1 && shell.operands[0].contains('%');
    let format = if has_format { shell.take_operand() } else { "%y" };
    let mut owners = Owners::default();
    shell.for_each_operand(|shell, operand| {
        let entry = operand.existing()?;
        let mut line = String::new();
        let mut characters = format.chars();
        while let Some(character) = characters.next() {
            if character != '%' {
                line.push(character);
            } else if let Some(letter) = characters.next() {
                line += &stat_field(letter, entry, &mut owners);
            }
        }
        shell.print(&line)
    })
}

/// What `%` and this letter stand for in the format of `-stat`. An unknown letter stands for itself.
fn stat_field(letter: char, entry: &Entry, owners: &mut Owners) -> String {
    let metadata = &entry.metadata;
    match letter {
        'a' => format!("{:o}", metadata.mode() & (STICKY | 0o777)),
        'A' => permissions(metadata.mode()),
        'b' => size_of(entry).to_string(),
        'F' => if entry.is_folder() { "directory" } else { "regular file" }.to_owned(),
        'g' => owners.of(entry).1,
        'n' => entry.place.name().to_string_lossy().into_owned(),
        'o' => if entry.is_folder() { 0 } else { BLOCK_SIZE }.to_string(),
        'r' => if entry.is_folder() { "0" } else { "1" }.to_owned(),
        'u' => owners.of(entry).0,
        'x' => accessed(metadata).strftime("%F %T").to_string(),
        'X' => accessed(metadata).as_millisecond().to_string(),
        'y' => modified(metadata).strftime("%F %T").to_string(),
        'Y' => modified(metadata).as_millisecond().to_string(),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_has_a_decimal_unless_it_is_exact() {
        let sizes = [0, 1023, 3072, 3073, 1_572_864, 1_048_575, u64::MAX].map(human_size);
        assert_eq!(sizes, ["0", "1023", "3 K", "3.0 K", "1.5 M", "1.0 M", "16.0 E"]);
    }

    #[test]
    fn the_sticky_bit_shows_in_the_last_letter() {
        assert_eq!([0o640, 0o1777, 0o1770].map(permissions), ["rw-r-----", "rwxrwxrwt", "rwxrwx--T"]);
    }
}
