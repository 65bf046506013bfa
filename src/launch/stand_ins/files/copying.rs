//! The file commands that have a destination.

use std::fs::{File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;

use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions};

use super::reading::open;
use super::{EXISTS, IS_FOLDER, IS_NO_FOLDER, MISSING, Operand, Shell, failure, fault};
use crate::error::{Error, Result};
use crate::runner::paths::{FileSystem, Place};

const STDIN: &str = "-";

/// The sources, and the destination. A lone operand goes to the working folder.
fn split(operands: &[String]) -> (&[String], &str) {
    match operands {
        [sources @ .., last] if !sources.is_empty() => (sources, last),
        _ => (operands, "."),
    }
}

/// The shell has already expanded a pattern of this machine's.
fn on_machine<'a>(path: &str) -> Result<Operand<'a>> {
    Operand::new(FileSystem::MACHINE.place(path)?)
}

/// It may be a pattern that has one match.
fn destination<'a>(shell: &Shell<'a>, operand: &str) -> Result<Operand<'a>> {
    let mut found = shell.expand(operand)?;
    let last = found.pop().ok_or_else(|| fault(operand, MISSING))?;
    if found.is_empty() { Ok(last) } else { Err(fault(operand, "Too many matches")) }
}

pub(super) fn put(shell: &mut Shell) -> Result<()> {
    let (sources, last) = split(shell.operands);
    let destination = destination(shell, last)?;
    if sources == [STDIN] {
        let target = target_of(&on_machine(STDIN)?, &destination)?;
        return write_new(shell, &target, |file| io::copy(&mut io::stdin().lock(), file).map(drop));
    }
    let sources = sources.iter().map(|source| on_machine(source)).collect::<Result<Vec<_>>>()?;
    transfer(shell, &sources, &destination, |shell, source, target| copy_tree(shell, source, target, None))
}

pub(super) fn get(shell: &mut Shell) -> Result<()> {
    let (sources, last) = split(shell.operands);
    let destination = on_machine(last)?;
    let sources = shell.expand_all(sources)?;
    transfer(shell, &sources, &destination, |shell, source, target| copy_tree(shell, source, target, None))
}

pub(super) fn copy(shell: &mut Shell) -> Result<()> {
    let (sources, last) = split(shell.operands);
    let destination = destination(shell, last)?;
    let sources = shell.expand_all(sources)?;
    transfer(shell, &sources, &destination, |shell, source, target| copy_tree(shell, source, target, None))
}

pub(super) fn rename(shell: &mut Shell) -> Result<()> {
    let (sources, last) = split(shell.operands);
    let destination = destination(shell, last)?;
    let sources = shell.expand_all(sources)?;
    transfer(shell, &sources, &destination, |_, source, target| {
        if source.place.is_in_root() != target.place.is_in_root() {
            return Err(source.fault("Does not match target filesystem"));
        } else if target.exists() {
            return Err(target.fault(EXISTS));
        }
        let renamed = source.place.entry().and_then(|(folder, name)| {
            target.place.entry().and_then(|(new_folder, new_name)| folder.rename(name, &new_folder, new_name))
        });
        renamed.map_err(|error| source.failure(error))
    })
}

/// Checks the destination, and then hands `carry` each source and its target.
fn transfer(
    shell: &mut Shell,
    sources: &[Operand],
    destination: &Operand,
    carry: impl Fn(&mut Shell, &Operand, &Operand) -> Result<()>,
) -> Result<()> {
    match (sources.len(), destination.exists()) {
        _ if destination.is_folder() => {}
        (2.., true) => return Err(destination.fault(IS_NO_FOLDER)),
        (2.., false) => return Err(destination.fault(MISSING)),
        (_, true) if !shell.has("f") => return Err(destination.fault(EXISTS)),
        (_, true) => {}
        (_, false) => destination.check_parent()?,
    }
    sources.iter().try_for_each(|source| {
        shell.attempt(|shell| {
            let is_folder = source.found()?.is_dir();
            let target = target_of(source, destination)?;
            let [from, to] = [source, &target].map(|item| item.place.uri().trim_end_matches('/').to_owned() + "/");
            match to.strip_prefix(&from).filter(|_| is_folder) {
                Some("") => Err(source.fault("are identical")),
                Some(_) => Err(source.fault("is a subdirectory of itself")),
                None => carry(shell, source, &target),
            }
        })
    })
}

fn target_of<'a>(source: &Operand, destination: &Operand<'a>) -> Result<Operand<'a>> {
    match destination.is_folder() {
        true => Operand::new(destination.place.child(source.place.name())),
        false if destination.place.shown.ends_with('/') && !destination.exists() => Err(destination.fault(MISSING)),
        false => Operand::new(destination.place.clone()),
    }
}

/// `top` is the first folder of the copy.
fn copy_tree(shell: &mut Shell, source: &Operand, target: &Operand, top: Option<&Metadata>) -> Result<()> {
    let metadata = source.found()?;
    if !metadata.is_dir() {
        let mut original = open(source)?;
        let keeps_status = shell.has("p");
        return write_new(shell, target, |file| {
            io::copy(&mut original, file)?;
            if keeps_status {
                file.set_modified(metadata.modified()?.into_std())?;
                file.set_permissions(Permissions::from_mode(metadata.mode() & 0o777))?;
            }
            Ok(())
        });
    }
    let is_source = |other: &Metadata| (other.dev(), other.ino()) == (metadata.dev(), metadata.ino());
    if let Some(top) = top {
        // The root usually lies in the working folder, of which a cluster's disks are no part.
        if shell.file_system.has_root() && shell.file_system.place("/")?.metadata().is_ok_and(|root| is_source(&root)) {
            return Ok(());
        } else if is_source(top) {
            return Err(source.fault("is a subdirectory of itself"));
        }
    }
    let made = target.place.create_folders().and_then(|()| target.place.metadata());
    let made = made.map_err(|error| target.failure(error))?;
    source.children()?.iter().try_for_each(|child| {
        shell.attempt(|shell| {
            let target = Operand::new(target.place.child(child.place.name()))?;
            copy_tree(shell, child, &target, top.or(Some(&made)))
        })
    })
}

fn write_new(shell: &Shell, target: &Operand, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    if target.is_folder() || target.exists() && !shell.has("f") {
        return Err(target.fault(EXISTS));
    }
    write_whole(&target.place, fill)
}

/// A file gets its name once it is complete. Until then it has one that jobs pass over.
fn write_whole(target: &Place, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let write = || {
        target.parent().create_folders()?;
        let (folder, name) = target.entry()?;
        // A device, or a link to one such as /dev/stdout, must stay what it is.
        if folder.symlink_metadata(&name).is_ok_and(|own| !own.is_file()) {
            return fill(&mut target.open(OpenOptions::new().write(true).truncate(true))?);
        }
        let hidden = format!("._COPYING_.{}", std::process::id());
        let written = write_hidden(&folder, &hidden, fill).and_then(|()| folder.rename(&hidden, &folder, name));
        written.inspect_err(|_| _ = folder.remove_file(&hidden))
    };
    write().map_err(|error| failure(target, error))
}

/// Where the system allows, the file has no name at all until it is complete, so that no signal can leave it behind.
fn write_hidden(folder: &Dir, name: &str, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, openat};
        let unnamed = openat(folder, ".", OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, Mode::from(0o666));
        if let Ok(mut file) = unnamed.map(File::from)
            && let handle = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file))
            && std::fs::exists(&handle).unwrap_or(false)
        {
            return fill(&mut file).and_then(|()| Ok(linkat(CWD, handle, folder, name, AtFlags::SYMLINK_FOLLOW)?));
        }
    }
    fill(&mut folder.open_with(name, OpenOptions::new().write(true).create_new(true))?.into_std())
}

pub(super) fn merge(shell: &mut Shell) -> Result<()> {
    let (sources, last) = split(shell.operands);
    let destination = on_machine(last)?;
    let mut files = Vec::new();
    if destination.is_folder() {
        return Err(destination.fault(IS_FOLDER));
    }
    for source in shell.expand_all(sources)? {
        shell.attempt(|_| {
            files.extend(if source.found()?.is_dir() { source.children()? } else { vec![source] });
            Ok(())
        })?;
    }
    if shell.has_failed {
        return Ok(());
    }
    write_whole(&destination.place, |merged| {
        for file in files.iter().filter(|file| !file.is_folder()) {
            let len = io::copy(&mut open(file).map_err(io::Error::other)?, merged)?;
            if shell.has("nl") && (len > 0 || !shell.has("skip-empty-file")) {
                merged.write_all(b"\n")?;
            }
        }
        Ok(())
    })
}

pub(super) fn append(shell: &mut Shell) -> Result<()> {
    let (sources, last) = split(shell.operands);
    let destination = destination(shell, last)?;
    let mut readers: Vec<Box<dyn Read>> = Vec::new();
    for source in sources {
        readers.push(match source.as_str() {
            STDIN if sources.len() > 1 => return Err(Error::data("stdin (-) must be the only source")),
            STDIN => Box::new(io::stdin()),
            path => {
                let source = on_machine(path)?;
                // A file that is appended to itself must come to an end.
                Box::new(open(&source)?.take(if source.found()?.is_file() { source.len() } else { u64::MAX }))
            }
        });
    }
    let place = &destination.place;
    let opened =
        place.parent().create_folders().and_then(|()| place.open(OpenOptions::new().append(true).create(true)));
    let appended =
        opened.and_then(|mut file| readers.iter_mut().try_for_each(|one| io::copy(one, &mut file).map(drop)));
    appended.map_err(|error| destination.failure(error))
}
