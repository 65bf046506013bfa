//! How a file's writer has stored times and dates. An engine hashes them as they were before that.

use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use parquet::file::metadata::FileMetaData;

use crate::error::Result;
use crate::error::cause::FileFault;
use crate::error::show::quote;

/// 1582-10-15, in days since 1970.
const FIRST_GREGORIAN_DAY: i32 = -141_427;

#[derive(Clone)]
pub(super) struct Calendar {
    /// Hive converts a local time in this zone to UTC before it stores it as INT96.
    zone_name: Option<String>,
    /// Whether days before 1582 are counted by the Julian calendar, as `java.sql.Date` counts them.
    pub is_hybrid: bool,
}

impl Calendar {
    pub fn of(file: &FileMetaData) -> Self {
        let note = |key: &str| file.key_value_metadata()?.iter().find(|note| note.key == key);
        let text = |key: &str| note(key)?.value.clone();
        let is_hybrid = note("org.apache.spark.legacyDateTime").is_some()
            || text("writer.date.proleptic").is_some_and(|is_proleptic| is_proleptic == "false");
        Self { zone_name: text("writer.time.zone"), is_hybrid }
    }

    /// The zone by its Java name, which may also be an offset, as in `GMT+08:00`.
    pub fn zone(&self) -> Result<Option<TimeZone>> {
        let Some(name) = &self.zone_name else { return Ok(None) };
        let offset = ["Etc/UTC", "GMT", "UTC", "UT", "Z"].iter().find_map(|base| name.strip_prefix(base));
        let zone = match offset.unwrap_or(name) {
            "" => Some(TimeZone::UTC),
            offset if offset.starts_with(['+', '-']) => {
                jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(offset).ok()
            }
            _ => TimeZone::get(name).ok(),
        };
        let unknown = || {
            let message = format!("its times were written in {}, a zone that is not known", quote(name.as_bytes()));
            FileFault::UnknownZone.error(message)
        };
        zone.map(Some).ok_or_else(unknown)
    }
}

/// How many seconds the zone's clock is ahead of UTC at an instant.
pub(super) fn offset_at(zone: &TimeZone, nanos: i128) -> i32 {
    let instant = i64::try_from(nanos.div_euclid(1_000_000_000)).ok().and_then(|at| Timestamp::from_second(at).ok());
    instant.map_or(Offset::UTC, |instant| zone.to_offset(instant)).seconds()
}

/// Converts a day number from the hybrid Julian and Gregorian calendar to the Gregorian one, keeping the written date.
pub(super) fn gregorian_day(day: i32) -> i32 {
    if day >= FIRST_GREGORIAN_DAY {
        return day;
    }
    // In years that start in March, the leap day is the last of four years.
    let since_year_0 = i64::from(day) + 719_470;
    let year = (4 * since_year_0 + 3).div_euclid(1461);
    let in_year = SignedDuration::from_hours(24 * (since_year_0 - (1461 * year).div_euclid(4)));
    let date = i16::try_from(year).ok().and_then(|year| Date::new(year, 3, 1).ok()?.checked_add(in_year).ok());
    date.map_or(day, |date| (date.duration_since(Date::constant(1970, 1, 1)).as_hours() / 24) as i32)
}
