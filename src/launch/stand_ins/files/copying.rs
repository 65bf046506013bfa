//! The file commands that have a destination.

use std::fs::{File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;

use cap_std::fs::{MetadataExt, OpenOptions};

use super::reading::open;
use super::shell::{EXISTS, IS_FOLDER, IS_NO_FOLDER, MISSING, Operand, Shell, io_error, path_error};
use super::writing::{IfExists, move_entry, remove_checksum, remove_entry, write_file};
use crate::error::{Error, Result};
use crate::runner::paths::{Entry, FileSystem, Place, Subfolders, Walk, identity};

const STDIN: &str = "-";
const INTO_ITSELF: &str = "is a subdirectory of itself";
const IDENTICAL: &str = "are identical";

/// The sources, and the destination. The destination of a lone operand is the working folder.
fn sources_and_destination(operands: &[String]) -> (&[String], &str) {
    match operands {
        [sources @ .., last] if !sources.is_empty() => (sources, last),
        _ => (operands, "."),
    }
}

/// An operand on this machine. It is no glob, since the user's shell has already expanded those.
fn on_machine<'a>(path: &str) -> Result<Operand<'a>> {
    Operand::new(FileSystem::MACHINE.place(path)?)
}

/// A destination may be a glob that has exactly one match.
fn expand_destination<'a>(shell: &Shell<'a>, glob: &str) -> Result<Operand<'a>> {
    let mut found = shell.expand(glob)?;
    let last = found.pop().ok_or_else(|| path_error(glob, MISSING))?;
    if found.is_empty() { Ok(last) } else { Err(path_error(glob, "Too many matches")) }
}

pub(super) fn put(shell: &mut Shell) -> Result<()> {
    let (sources, destination) = sources_and_destination(shell.operands);
    let destination = expand_destination(shell, destination)?;
    if sources == [STDIN] {
        let target = target_of(&on_machine(STDIN)?, &destination)?;
        return write_target(shell, &target, |file| io::copy(&mut io::stdin().lock(), file).map(drop));
    }
    let sources = sources.iter().map(|source| on_machine(source)).collect::<Result<Vec<_>>>()?;
    transfer(shell, &sources, &destination, copy_tree)
}

pub(super) fn get(shell: &mut Shell) -> Result<()> {
    let (sources, destination) = sources_and_destination(shell.operands);
    let destination = on_machine(destination)?;
    let sources = shell.expand_all(sources)?;
    transfer(shell, &sources, &destination, copy_tree)
}

pub(super) fn copy(shell: &mut Shell) -> Result<()> {
    let (sources, destination) = sources_and_destination(shell.operands);
    let destination = expand_destination(shell, destination)?;
    let sources = shell.expand_all(sources)?;
    transfer(shell, &sources, &destination, copy_tree)
}

pub(super) fn rename(shell: &mut Shell) -> Result<()> {
    let (sources, destination) = sources_and_destination(shell.operands);
    let destination = expand_destination(shell, destination)?;
    let sources = shell.expand_all(sources)?;
    transfer(shell, &sources, &destination, |_, source, target| {
        if source.place.is_in_root() != target.place.is_in_root() {
            return Err(source.error("Does not match target filesystem"));
        }
        if target.exists() {
            return Err(target.error(EXISTS));
        }
        move_entry(&source.place, &target.place).map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => target.io_error(error),
            _ => source.io_error(error),
        })
    })
}

/// `-moveFromLocal`. A source is removed only after all of it has been copied.
pub(super) fn move_from_machine(shell: &mut Shell) -> Result<()> {
    let (sources, destination) = sources_and_destination(shell.operands);
    let destination = expand_destination(shell, destination)?;
    let sources = sources.iter().map(|source| on_machine(source)).collect::<Result<Vec<_>>>()?;
    transfer(shell, &sources, &destination, |shell, source, target| {
        // Unlike a copy, a move does not merge folders.
        if target.is_folder() {
            return Err(target.error(EXISTS));
        }
        check_removal_spares(source, &target.place)?;
        if shell.file_system.has_root() {
            check_removal_spares(source, &shell.file_system.place("/")?)?;
        }
        let had_failed = std::mem::take(&mut shell.has_failed);
        let copied = copy_tree(shell, source, target);
        let is_complete = copied.is_ok() && !shell.has_failed;
        shell.has_failed |= had_failed;
        if is_complete { remove_entry(&source.place).map_err(|error| source.io_error(error)) } else { copied }
    })
}

/// Refuses to move a source if removing it would remove `kept` too, by whatever links they are reached.
fn check_removal_spares(source: &Operand, kept: &Place) -> Result<()> {
    let real_source = source.place.real_path().and_then(|path| path.canonicalize());
    let real_source = real_source.map_err(|error| source.io_error(error))?;
    let path = kept.real_path().and_then(std::path::absolute).map_err(|error| io_error(kept, error))?;
    match path.ancestors().find_map(|existing| existing.canonicalize().ok()) {
        Some(real) if real == real_source && !source.is_folder() => Err(source.error(IDENTICAL)),
        Some(real) if real.starts_with(&real_source) => Err(source.error(INTO_ITSELF)),
        _ => Ok(()),
    }
}

/// Checks the destination as Hadoop does, and then attempts `action` on each source and its target.
fn transfer(
    shell: &mut Shell,
    sources: &[Operand],
    destination: &Operand,
    action: impl Fn(&mut Shell, &Operand, &Operand) -> Result<()>,
) -> Result<()> {
    match (sources.len(), destination.exists()) {
        _ if destination.is_folder() => {}
        (2.., true) => return Err(destination.error(IS_NO_FOLDER)),
        (2.., false) => return Err(destination.error(MISSING)),
        (_, true) if !shell.has("f") => return Err(destination.error(EXISTS)),
        (_, true) => {}
        (_, false) => destination.check_parent_exists()?,
    }
    let as_folder = |operand: &Operand| operand.place.uri().trim_end_matches('/').to_owned() + "/";
    sources.iter().try_for_each(|source| {
        shell.attempt(|shell| {
            let is_folder = source.existing()?.is_folder();
            let target = target_of(source, destination)?;
            match as_folder(&target).strip_prefix(&as_folder(source)) {
                Some("") if is_folder => Err(source.error(IDENTICAL)),
                Some(_) if is_folder => Err(source.error(INTO_ITSELF)),
                _ => action(shell, source, &target),
            }
        })
    })
}

/// The path that a source gets: a name inside the destination if that is a folder, and else the destination itself.
fn target_of<'a>(source: &Operand, destination: &Operand<'a>) -> Result<Operand<'a>> {
    if destination.is_folder() {
        return Operand::new(destination.place.child(source.place.name()));
    }
    if destination.place.shown.ends_with('/') && !destination.exists() {
        return Err(destination.error(MISSING));
    }
    Operand::new(destination.place.clone())
}

/// Copies a file or a folder. The whole source is listed first, so a loop or a broken link leaves no half copy.
fn copy_tree(shell: &mut Shell, source: &Operand, target: &Operand) -> Result<()> {
    let top = source.readable()?;
    if top.is_folder() && is_inside(&target.place, &top) {
        return Err(source.error(INTO_ITSELF));
    }
    // The root usually lies in the working folder. A copy of that folder leaves it out, as it would a cluster's disks.
    let root = shell.file_system.place("/")?;
    let root = root.metadata().ok().filter(|_| root.is_in_root()).map(|metadata| identity(&metadata));
    let is_root = |place: &Place| place.metadata().is_ok_and(|metadata| Some(identity(&metadata)) == root);
    let entries = Walk { skips: &is_root, ..Walk::EVERYTHING }.entries(top)?;

    // The copies of the folders above the current entry, from the top down.
    let mut folders: Vec<Place> = Vec::new();
    for entry in &entries {
        if entry.depth() > folders.len() {
            // Its folder could not be created, which has been reported.
            continue;
        }
        folders.truncate(entry.depth());
        let copy = folders.last().map_or_else(|| target.place.clone(), |folder| folder.child(entry.place.name()));
        shell.attempt(|shell| {
            if !entry.is_folder() {
                return copy_file(shell, entry, &Operand::new(copy)?);
            }
            copy.create_folders().map_err(|error| io_error(&copy, error))?;
            folders.push(copy);
            Ok(())
        })?;
    }
    Ok(())
}

/// Whether `place` is `folder` or lies below it, even if their paths differ through a link or the root.
fn is_inside(place: &Place, folder: &Entry) -> bool {
    let mut upwards = std::iter::successors(Some(place.clone()), |place| {
        let is_top = place.name().is_empty();
        (!is_top).then(|| place.parent())
    });
    upwards.any(|place| place.metadata().is_ok_and(|metadata| identity(&metadata) == identity(&folder.metadata)))
}

fn copy_file(shell: &Shell, source: &Entry, target: &Operand) -> Result<()> {
    let mut original = open_bounded(source)?;
    write_target(shell, target, |file| {
        io::copy(&mut original, file)?;
        if shell.has("p") && file.metadata()?.is_file() {
            file.set_modified(source.metadata.modified()?.into_std())?;
            file.set_permissions(Permissions::from_mode(source.metadata.mode() & 0o777))?;
        }
        Ok(())
    })
}

/// Opens a file to be read up to its listed size, so that a copy which is appended to that same file comes to an end.
fn open_bounded(source: &Entry) -> Result<io::Take<File>> {
    // A pipe has no size, and a file in /proc claims to be empty.
    let has_size = source.metadata.is_file() && source.metadata.len() > 0;
    Ok(open(source)?.take(if has_size { source.metadata.len() } else { u64::MAX }))
}

/// Writes a file that replaces an old one only under `-f`.
fn write_target(shell: &Shell, target: &Operand, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    if target.is_folder() || target.exists() && !shell.has("f") {
        return Err(target.error(EXISTS));
    }
    write_file(&target.place, if shell.has("f") { IfExists::Replace } else { IfExists::Fail }, fill)
}

/// `-getmerge`. As in Hadoop, it takes the files directly in a folder, hidden ones too.
pub(super) fn merge(shell: &mut Shell) -> Result<()> {
    let (sources, destination) = sources_and_destination(shell.operands);
    let destination = on_machine(destination)?;
    if destination.is_folder() {
        return Err(destination.error(IS_FOLDER));
    }
    let walk = Walk { subfolders: Subfolders::Skip, ..Walk::EVERYTHING };
    let mut files = Vec::new();
    for source in shell.expand_all(sources)? {
        shell.attempt(|_| {
            files.extend(walk.files(source.readable()?)?);
            Ok(())
        })?;
    }
    if shell.has_failed {
        return Ok(());
    }
    write_file(&destination.place, IfExists::Replace, |merged| {
        for file in &files {
            let len = io::copy(&mut open_bounded(file).map_err(io::Error::other)?, merged)?;
            if shell.has("nl") && (len > 0 || !shell.has("skip-empty-file")) {
                merged.write_all(b"\n")?;
            }
        }
        Ok(())
    })
}

pub(super) fn append(shell: &mut Shell) -> Result<()> {
    let (sources, destination) = sources_and_destination(shell.operands);
    let destination = expand_destination(shell, destination)?;
    let mut readers: Vec<Box<dyn Read>> = Vec::new();
    for source in sources {
        readers.push(match source.as_str() {
            STDIN if sources.len() > 1 => return Err(Error::data("stdin (-) must be the only source")),
            STDIN => Box::new(io::stdin()),
            path => Box::new(open_bounded(on_machine(path)?.existing()?)?),
        });
    }
    append_all(&mut readers, &destination.place).map_err(|error| destination.io_error(error))
}

fn append_all(readers: &mut [Box<dyn Read>], target: &Place) -> io::Result<()> {
    target.parent().create_folders()?;
    let mut file = target.open(OpenOptions::new().append(true).create(true))?;
    remove_checksum(&target.folder_and_name()?.0, target);
    readers.iter_mut().try_for_each(|reader| io::copy(reader, &mut file).map(drop))
}
