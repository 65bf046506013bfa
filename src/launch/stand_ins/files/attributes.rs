//! The file commands that change permissions, owners and replication.

use std::io;
use std::os::unix::fs::chown;

use cap_std::fs::MetadataExt;

use super::mode::ModeChange;
use super::shell::{NAMES, Shell, io_error};
use crate::error::Result;
use crate::launch::stand_ins::{GROUPS, USERS};
use crate::runner::paths::{Entry, Walk};

pub(super) fn change_mode(shell: &mut Shell) -> Result<()> {
    let text = shell.take_operand();
    let Some(change) = ModeChange::parse(text) else {
        return shell.reject("The mode does not match the expected pattern", text);
    };
    change_each(shell, &|entry| {
        // The user of a new HDFS is its superuser, whom no mode locks out.
        let always_kept = match (entry.place.is_in_root(), entry.is_folder()) {
            (true, true) => 0o700,
            (true, false) => 0o400,
            (false, _) => 0,
        };
        entry.place.set_mode(change.apply(entry.metadata.mode(), entry.is_folder()) | always_kept)
    })
}

pub(super) fn change_owner(shell: &mut Shell) -> Result<()> {
    let text = shell.take_operand();
    let (owner, group) = text.split_once(':').unwrap_or((text, ""));
    if !is_name(&format!("{owner}{group}")) {
        return shell.reject("The owner does not match the expected pattern [owner][:group]", text);
    }
    change_each(shell, &|entry| set_owner(entry, owner, group))
}

pub(super) fn change_group(shell: &mut Shell) -> Result<()> {
    let group = shell.take_operand();
    if !is_name(group) {
        return shell.reject("The group does not match the expected pattern", group);
    }
    change_each(shell, &|entry| set_owner(entry, "", group))
}

/// Whether Hadoop takes the text for the name of a user or a group.
fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./@".contains(letter))
}

/// An empty `owner` or `group` is left unchanged. The folder that stands in for HDFS has one user, so nothing changes there.
fn set_owner(entry: &Entry, owner: &str, group: &str) -> io::Result<()> {
    if entry.place.is_in_root() {
        return Ok(());
    }
    let look_up = |table, name: &str| (!name.is_empty()).then(|| id_in(table, name)).transpose();
    chown(entry.place.real_path()?, look_up(USERS, owner)?, look_up(GROUPS, group)?)
}

/// The number of a user or a group. A static executable cannot ask the C library, so this reads the table itself.
fn id_in(table: &str, name: &str) -> io::Result<u32> {
    let text = std::fs::read_to_string(table).unwrap_or_default();
    let line = text.lines().find(|line| line.split(':').next() == Some(name));
    let id = line.and_then(|line| line.split(':').nth(2)).unwrap_or(name);
    id.parse().map_err(|_| io::Error::other(format!("{table} has no {name}; give the number instead")))
}

/// Attempts `change` on each operand, and under `-R` on all that is below it.
fn change_each(shell: &mut Shell, change: &dyn Fn(&Entry) -> io::Result<()>) -> Result<()> {
    shell.for_each_operand(|shell, operand| change_tree(shell, &operand.readable()?, change))
}

fn change_tree(shell: &mut Shell, entry: &Entry, change: &dyn Fn(&Entry) -> io::Result<()>) -> Result<()> {
    change(entry).map_err(|error| io_error(&entry.place, error))?;
    if shell.has("R") && entry.is_folder() {
        // As with chmod(1), a link inside the folder must not carry the change to files elsewhere.
        let walk = Walk { skips: &|place| place.is_link(), ..NAMES };
        for child in walk.children(entry)? {
            shell.attempt(|shell| change_tree(shell, &child, change))?;
        }
    }
    Ok(())
}

/// `-setrep`. It prints what Hadoop prints, and each file keeps its one replica.
pub(super) fn set_replication(shell: &mut Shell) -> Result<()> {
    let text = shell.take_operand();
    let Ok(replicas @ 1..) = text.parse::<i16>() else {
        return shell.reject("The replication must be a positive integer", text);
    };
    let mut files = Vec::new();
    shell.for_each_operand(|shell, operand| {
        shell.for_each_below(operand.existing()?, &mut |shell, entry| {
            if entry.is_folder() {
                return Ok(());
            }
            files.push(entry.place.shown.clone());
            shell.print(&format!("Replication {replicas} set: {}", entry.place.shown))
        })
    })?;
    if shell.has("w") {
        files.iter().try_for_each(|file| shell.print(&format!("Waiting for {file} ... done")))?;
    }
    Ok(())
}
