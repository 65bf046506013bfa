//! The file commands that describe files and folders. Each file has one replica.

use std::cmp::Reverse;
use std::collections::HashMap;

use cap_std::fs::{Metadata, MetadataExt};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::reading::BLOCK_SIZE;
use super::{Operand, Shell};
use crate::error::Result;
use crate::launch::stand_ins::{GROUPS, USERS, name_in, user};

pub(super) fn list(shell: &mut Shell) -> Result<()> {
    let mut listing = Listing { widths: [0, 0, 10], zone: TimeZone::system(), owners: Owners::default() };
    shell.each(|shell, item| match item.found()?.is_dir() && !shell.has("d") {
        true => listing.print_folder(shell, item),
        false => listing.print(shell, std::slice::from_ref(item)),
    })
}

struct Listing {
    /// Of the owner, the group and the size. A column never narrows again.
    widths: [usize; 3],
    zone: TimeZone,
    owners: Owners,
}

impl Listing {
    fn print_folder(&mut self, shell: &mut Shell, folder: &Operand) -> Result<()> {
        let mut items = if shell.has("R") { folder.stored_children()? } else { folder.children()? };
        if !shell.has("R") && !items.is_empty() {
            if !shell.has("C") {
                shell.print(&format!("Found {} items", items.len()))?;
            }
            let rank = |item: &Operand| match shell.has("t") {
                true => item.metadata.as_ref().map_or(0, |metadata| modified(metadata).as_millisecond()),
                false => item.len() as i64,
            };
            match (shell.has("t") || shell.has("S"), shell.has("r")) {
                (true, false) => items.sort_by_key(|item| Reverse(rank(item))),
                (true, true) => items.sort_by_key(rank),
                (false, true) => items.reverse(),
                (false, false) => {}
            }
        }
        self.print(shell, &items)
    }

    fn print(&mut self, shell: &mut Shell, items: &[Operand]) -> Result<()> {
        for item in items {
            let [owner, group] = self.owners.of(item)?;
            let lens = [owner.len(), group.len(), item.len().to_string().len()];
            self.widths = std::array::from_fn(|column| self.widths[column].max(lens[column]));
        }
        for item in items {
            let line = if shell.has("C") { item.place.shown.clone() } else { self.line(shell, item)? };
            shell.print(&line)?;
            if item.is_folder() && shell.has("R") && !shell.has("d") {
                shell.attempt(|shell| self.print_folder(shell, item))?;
            }
        }
        Ok(())
    }

    fn line(&mut self, shell: &Shell, item: &Operand) -> Result<String> {
        let metadata = item.found()?;
        let [owner, group] = self.owners.of(item)?;
        let [owners, groups, sizes] = self.widths;
        let (kind, replicas) = if metadata.is_dir() { ('d', '-') } else { ('-', '1') };
        let time = modified(metadata).to_zoned_datetime(self.zone.clone()).strftime("%F %H:%M");
        let permissions = permissions(metadata);
        let size = size(shell, item.len());
        let name = &item.place.shown;
        Ok(format!("{kind}{permissions}   {replicas} {owner:owners$} {group:groups$} {size:>sizes$} {time} {name}"))
    }
}

/// The names of owners and groups. In the root they are those of a new HDFS.
#[derive(Default)]
struct Owners(HashMap<Option<[u32; 2]>, [String; 2]>);

impl Owners {
    fn of(&mut self, item: &Operand) -> Result<[String; 2]> {
        let metadata = item.found()?;
        let ids = (!item.place.is_in_root()).then(|| [metadata.uid(), metadata.gid()]);
        let look_up = || match ids {
            Some([owner, group]) => [name_in(USERS, owner), name_in(GROUPS, group)],
            None => [user(), "supergroup".to_owned()],
        };
        Ok(self.0.entry(ids).or_insert_with(look_up).clone())
    }
}

fn permissions(metadata: &Metadata) -> String {
    "rwxrwxrwx"
        .char_indices()
        .map(|(at, letter)| if metadata.mode() & 0o400 >> at == 0 { '-' } else { letter })
        .collect()
}

fn modified(metadata: &Metadata) -> Timestamp {
    Timestamp::new(metadata.mtime(), metadata.mtime_nsec() as i32).unwrap_or_default()
}

/// Under `-h` it is `3 K` or `1.5 M`, in powers of 1,024.
fn size(shell: &Shell, bytes: u64) -> String {
    let tenths = |power: u32| (u128::from(bytes) * 20 / (1 << (10 * power))).div_ceil(2);
    let power = bytes.max(1).ilog2() / 10;
    let unit = |power: u32| char::from(b" KMGTPE"[power as usize]);
    match power {
        _ if power == 0 || !shell.has("h") => bytes.to_string(),
        _ if bytes.trailing_zeros() >= 10 * power => format!("{} {}", bytes >> (10 * power), unit(power)),
        _ => {
            let power = power + u32::from(tenths(power) >= 10240);
            format!("{}.{} {}", tenths(power) / 10, tenths(power) % 10, unit(power))
        }
    }
}

/// The folders, the files and the bytes in an item, itself included.
fn totals(item: &Operand) -> Result<[u64; 3]> {
    if !item.found()?.is_dir() {
        return Ok([0, 1, item.len()]);
    }
    item.children()?.iter().try_fold([1, 0, 0], |sums: [u64; 3], child| {
        totals(child).map(|own| std::array::from_fn(|at| sums[at] + own[at]))
    })
}

pub(super) fn count(shell: &mut Shell) -> Result<()> {
    shell.each(|shell, item| {
        let [folders, files, bytes] = totals(item)?.map(|total| size(shell, total));
        shell.print(&format!("{folders:>12} {files:>12} {bytes:>18} {}", item.place.shown))
    })
}

/// The second column is the size with all replicas.
pub(super) fn disk_usage(shell: &mut Shell) -> Result<()> {
    let mut rows = Vec::new();
    shell.each(|shell, item| {
        let children = (item.is_folder() && !shell.has("s")).then(|| item.stored_children()).transpose()?;
        for item in children.as_deref().unwrap_or(std::slice::from_ref(item)) {
            rows.push((size(shell, totals(item)?[2]), item.place.shown.clone()));
        }
        Ok(())
    })?;
    let width = rows.iter().map(|(size, _)| size.len()).max().unwrap_or_default();
    rows.iter().try_for_each(|(size, name)| shell.print(&format!("{size:width$}  {size:width$}  {name}")))
}

pub(super) fn test(shell: &mut Shell) -> Result<()> {
    shell.each(|shell, item| {
        let holds = match shell.options[0] {
            "d" => item.is_folder(),
            "f" => !item.is_folder(),
            "s" => item.len() > 0,
            "z" => item.len() == 0,
            _ => true,
        };
        shell.has_failed |= !(item.exists() && holds);
        Ok(())
    })
}

pub(super) fn stat(shell: &mut Shell) -> Result<()> {
    let mut format = "%y";
    let mut owners = Owners::default();
    if let [first, rest @ ..] = shell.operands
        && first.contains('%')
        && !rest.is_empty()
    {
        (format, shell.operands) = (first, rest);
    }
    shell.each(|shell, item| {
        let metadata = item.found()?;
        let mut line = String::new();
        let mut letters = format.chars();
        let accessed = Timestamp::new(metadata.atime(), metadata.atime_nsec() as i32).unwrap_or_default();
        let time = |letter: char| if letter.eq_ignore_ascii_case(&'x') { accessed } else { modified(metadata) };
        while let Some(letter) = letters.next() {
            line += &match if letter == '%' { letters.next().map(Ok) } else { Some(Err(letter)) } {
                Some(Ok('a')) => format!("{:o}", metadata.mode() & 0o777),
                Some(Ok('A')) => permissions(metadata),
                Some(Ok('b')) => item.len().to_string(),
                Some(Ok('F')) => if metadata.is_dir() { "directory" } else { "regular file" }.to_owned(),
                Some(Ok(who @ ('u' | 'g'))) => owners.of(item)?[usize::from(who == 'g')].clone(),
                Some(Ok('n')) => item.place.name().to_string_lossy().into_owned(),
                Some(Ok('o')) => if metadata.is_dir() { 0 } else { BLOCK_SIZE }.to_string(),
                Some(Ok('r')) => u8::from(!metadata.is_dir()).to_string(),
                Some(Ok(which @ ('x' | 'y'))) => time(which).strftime("%F %T").to_string(),
                Some(Ok(which @ ('X' | 'Y'))) => time(which).as_millisecond().to_string(),
                Some(Ok(other) | Err(other)) => other.to_string(),
                None => break,
            };
        }
        shell.print(&line)
    })
}
