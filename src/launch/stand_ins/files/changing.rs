//! The file commands that create and remove.

use std::fs::FileTimes;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use cap_std::fs::OpenOptions;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::shell::{EXISTS, IS_FOLDER, IS_NO_FOLDER, MISSING, NAMES, Operand, Shell, path_error, size_of};
use super::writing::remove_entry;
use crate::error::Result;

pub(super) fn remove(shell: &mut Shell) -> Result<()> {
    shell.for_each_operand(|shell, operand| {
        if !operand.exists() && shell.has("f") {
            return Ok(());
        }
        if operand.existing()?.is_folder() && !shell.has("r") && !shell.has("R") {
            return Err(operand.error(IS_FOLDER));
        }
        check_is_below_top(operand)?;
        remove_entry(&operand.place).map_err(|error| operand.io_error(error))?;
        shell.print(&format!("Deleted {}", operand.place.shown))
    })
}

pub(super) fn remove_folders(shell: &mut Shell) -> Result<()> {
    shell.for_each_operand(|shell, operand| {
        let entry = operand.existing()?;
        if !entry.is_folder() {
            return Err(operand.error(IS_NO_FOLDER));
        }
        if !NAMES.children(entry)?.is_empty() {
            let is_ignored = shell.has("-ignore-fail-on-non-empty");
            return if is_ignored { Ok(()) } else { Err(operand.error("Directory is not empty")) };
        }
        check_is_below_top(operand)?;
        let removed = operand.place.folder_and_name().and_then(|(folder, name)| folder.remove_dir(name));
        removed.map_err(|error| operand.io_error(error))
    })
}

fn check_is_below_top(operand: &Operand) -> Result<()> {
    if operand.place.name().is_empty() { Err(operand.error("The top directory cannot be removed")) } else { Ok(()) }
}

pub(super) fn make_folders(shell: &mut Shell) -> Result<()> {
    shell.for_each_operand(|shell, operand| {
        if operand.exists() && !operand.is_folder() {
            return Err(operand.error(IS_NO_FOLDER));
        }
        if !shell.has("p") {
            let parent = Operand::new(operand.place.parent())?;
            if operand.exists() {
                return Err(operand.error(EXISTS));
            } else if !parent.exists() {
                return Err(path_error(&parent.place.uri(), MISSING));
            }
        }
        operand.place.create_folders().map_err(|error| operand.io_error(error))
    })
}

/// `-touchz`, which refuses a file that holds anything.
pub(super) fn touch_empty(shell: &mut Shell) -> Result<()> {
    shell.for_each_operand(|_, operand| {
        if operand.is_folder() {
            return Err(operand.error(IS_FOLDER));
        }
        if operand.existing().is_ok_and(|entry| size_of(entry) > 0) {
            return Err(operand.error("Not a zero-length file"));
        }
        create_and_set_times(operand, FileTimes::new().set_modified(SystemTime::now()))
    })
}

/// `-touch`. It sets both the access and the modification time, unless just one of `-a` and `-m` is given.
pub(super) fn touch(shell: &mut Shell) -> Result<()> {
    let time = match shell.value("t") {
        None => SystemTime::now(),
        Some(text) => match parse_time(text, TimeZone::system()) {
            Some(time) => time,
            None => return shell.reject("Unable to parse the timestamp, whose format is yyyyMMdd:HHmmss", text),
        },
    };
    let times = match (shell.has("a"), shell.has("m")) {
        (true, false) => FileTimes::new().set_accessed(time),
        (false, true) => FileTimes::new().set_modified(time),
        _ => FileTimes::new().set_accessed(time).set_modified(time),
    };
    shell.for_each_operand(|shell, operand| {
        if !operand.exists() && shell.has("c") {
            return operand.check_parent_exists();
        }
        create_and_set_times(operand, times)
    })
}

fn parse_time(text: &str, zone: TimeZone) -> Option<SystemTime> {
    let time = DateTime::strptime("%Y%m%d:%H%M%S", text).ok()?;
    let seconds = zone.to_timestamp(time).ok()?.as_second();
    let distance = Duration::from_secs(seconds.unsigned_abs());
    if seconds < 0 { UNIX_EPOCH.checked_sub(distance) } else { UNIX_EPOCH.checked_add(distance) }
}

/// Never truncates, since another process may have written the file after the command looked at it.
fn create_and_set_times(operand: &Operand, times: FileTimes) -> Result<()> {
    let mut options = OpenOptions::new();
    if operand.exists() {
        options.read(true);
    } else {
        operand.check_parent_exists()?;
        options.write(true).create(true);
    }
    let touched = operand.place.open(&options).and_then(|file| file.set_times(times));
    touched.map_err(|error| operand.io_error(error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timestamp_is_a_date_and_a_time_with_a_colon_between() {
        let expected = UNIX_EPOCH + Duration::from_secs(86_400 + 3_723);
        assert_eq!(parse_time("19700102:010203", TimeZone::UTC), Some(expected));
        for wrong in ["", "19700102", "1970-01-02", "19701302:010203"] {
            assert_eq!(parse_time(wrong, TimeZone::UTC), None, "{wrong}");
        }
    }
}
