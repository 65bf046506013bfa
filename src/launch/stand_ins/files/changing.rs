//! The file commands that make and remove.

use cap_std::fs::OpenOptions;

use super::{EXISTS, IS_FOLDER, IS_NO_FOLDER, MISSING, Operand, Shell, fault};
use crate::error::Result;

pub(super) fn remove(shell: &mut Shell) -> Result<()> {
    shell.each(|shell, item| {
        if !item.exists() && shell.has("f") {
            return Ok(());
        }
        if item.found()?.is_dir() && !shell.has("r") && !shell.has("R") {
            return Err(item.fault(IS_FOLDER));
        }
        check_is_below_top(item)?;
        let removed = item.place.entry().and_then(|(folder, name)| match folder.symlink_metadata(&name)?.is_dir() {
            true => folder.remove_dir_all(name),
            false => folder.remove_file(name),
        });
        removed.map_err(|error| item.failure(error))?;
        shell.print(&format!("Deleted {}", item.place.shown))
    })
}

pub(super) fn remove_folders(shell: &mut Shell) -> Result<()> {
    shell.each(|shell, item| match item.found()?.is_dir() {
        false => Err(item.fault(IS_NO_FOLDER)),
        true if item.children()?.is_empty() => {
            check_is_below_top(item)?;
            item.place.entry().and_then(|(folder, name)| folder.remove_dir(name)).map_err(|error| item.failure(error))
        }
        true if shell.has("-ignore-fail-on-non-empty") => Ok(()),
        true => Err(item.fault("Directory is not empty")),
    })
}

fn check_is_below_top(item: &Operand) -> Result<()> {
    if item.place.name().is_empty() { Err(item.fault("The top directory cannot be removed")) } else { Ok(()) }
}

pub(super) fn make_folders(shell: &mut Shell) -> Result<()> {
    shell.each(|shell, item| match (item.exists(), item.place.parent()) {
        (true, _) if !item.is_folder() => Err(item.fault(IS_NO_FOLDER)),
        (true, _) if !shell.has("p") => Err(item.fault(EXISTS)),
        (false, parent) if !shell.has("p") && !Operand::new(parent.clone())?.exists() => {
            Err(fault(&parent.uri(), MISSING))
        }
        _ => item.place.create_folders().map_err(|error| item.failure(error)),
    })
}

pub(super) fn touch(shell: &mut Shell) -> Result<()> {
    shell.each(|_, item| {
        match item.exists() {
            true if item.is_folder() => return Err(item.fault(IS_FOLDER)),
            true if item.len() > 0 => return Err(item.fault("Not a zero-length file")),
            true => {}
            false => item.check_parent()?,
        }
        let opened = item.place.open(OpenOptions::new().write(true).create(true).truncate(true));
        opened.map(drop).map_err(|error| item.failure(error))
    })
}
