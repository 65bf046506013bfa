//! Reads the partitions of a job's part files from their names.

use std::path::Path;

use crate::error::cause::CheckFault;
use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::partition::{MAX_PARTITIONS, NULL_BUCKET};

/// What a part file's path says about its records.
pub(crate) struct PartFile {
    pub partition: u32,
    /// If the partition comes from one of Iceberg's bucket folders, the column that the folder is named after.
    pub bucket_column: Option<String>,
}

/// Whether a file's or a folder's own name gives a partition.
pub(crate) fn names_a_part(name: &str) -> bool {
    partition_in(name).is_some() || names_a_bucket(name)
}

/// Whether a name is that of one of Iceberg's bucket folders.
pub(crate) fn names_a_bucket(name: &str) -> bool {
    bucket_in(name).is_some()
}

impl PartFile {
    /// Reads the partition from a file's name, or else from an Iceberg bucket folder above it. Of several such folders,
    /// it takes the one for `column`, or else the innermost.
    pub fn of(path: &Path, column: Option<&[u8]>) -> Result<Self> {
        if let Some(partition) = path.file_name().and_then(|name| partition_in(&name.to_string_lossy())) {
            return Ok(Self { partition, bucket_column: None });
        }
        let buckets = path.ancestors().skip(1).filter_map(|folder| bucket_in(folder.file_name()?.to_str()?));
        let is_asked_for =
            |(name, _): &(&str, u32)| column.is_some_and(|column| column.eq_ignore_ascii_case(name.as_bytes()));
        match buckets.clone().find(is_asked_for).or_else(|| buckets.clone().next()) {
            Some((name, partition)) => Ok(Self { partition, bucket_column: Some(name.to_owned()) }),
            None => Err(Error::usage(format!(
                "the name of {} gives no partition, as part-00003, part-r-00003, 000003_0 or id_bucket=3/ would",
                path_name(path)
            ))
            .because(CheckFault::UnnamedPart)),
        }
    }
}

/// Parses the name of an Iceberg bucket folder into its column and bucket. The name is `id_bucket=3`, or
/// `id_bucket_16=3` if the bucketing was added to the table later.
fn bucket_in(folder: &str) -> Option<(&str, u32)> {
    let (field, value) = folder.split_once('=')?;
    let column =
        field.trim_end_matches(|last: char| last.is_ascii_digit()).trim_end_matches('_').strip_suffix("_bucket")?;
    let number = value.parse().ok().filter(|&bucket| bucket < MAX_PARTITIONS);
    Some((column, number.or((value == "null").then_some(NULL_BUCKET))?))
}

/// Parses the partition number at the start of `text`, and returns it with the rest. It must have at least five digits,
/// since every engine pads it to five or six.
fn padded_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.find(|next: char| !next.is_ascii_digit()).unwrap_or(text.len()));
    let partition = digits.parse().ok().filter(|&partition| digits.len() >= 5 && partition < MAX_PARTITIONS)?;
    (!rest.starts_with(|next: char| next.is_alphanumeric())).then_some((partition, rest))
}

fn partition_in(name: &str) -> Option<u32> {
    let is_end = |rest: &str| rest.is_empty() || rest.starts_with('.');
    let after = |mark: &'static str| {
        name.rmatch_indices(mark).filter_map(move |(at, _)| padded_number(&name[at + mark.len()..]))
    };
    let task = after("part-").next();
    // Spark names a bucket's file `part-TASK-UUID_BUCKET`.
    let spark = || {
        let identifier = task?.1.strip_prefix('-')?.split('.').next()?;
        padded_number(identifier.rsplit_once('_')?.1).filter(|(_, rest)| rest.is_empty())
    };
    let hadoop = || after("-r-").chain(after("-m-")).find(|(_, rest)| is_end(rest));
    // Hive names it `BUCKET_ATTEMPT`. A name may also start with a date or a time, but that has more digits.
    let hive = || {
        let (bucket, rest) = padded_number(name).filter(|&(bucket, _)| bucket < 10_000_000 && task.is_none())?;
        rest.starts_with('_').then_some((bucket, rest))
    };
    let transactional = || padded_number(name.strip_prefix("bucket_")?);
    spark().or_else(hadoop).or(task).or_else(hive).or_else(transactional).map(|(partition, _)| partition)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_their_partitions() {
        let uuid = "6f1a2b3c-0d4e-4f5a-8b6c-123456789012";
        let names = format!(
            "part-00007 part-r-00007.gz errors-m-00007 example.com-r-00007 a-r-00001.b-r-00007.bz2 000007_0 \
             000007_0_copy_2.gz bucket_00007 bucket_00007_1 20240101_part-00007 202401_1_part-00007 part-00007_20240101 \
             2024.01.01-part-00007.csv part-00007-{uuid}-c000.csv part-00001-{uuid}_00007.c000.csv \
             00007_0_part-00001-{uuid}_00007.c000 id_bucket=7/00001-2-{uuid}-00001.parquet \
             id_bucket_16=7/day=1/data.parquet age_bucket=3/part-00007"
        );
        for name in names.split(' ') {
            assert_eq!(PartFile::of(Path::new(name), None).map(|file| file.partition).ok(), Some(7), "{name}");
        }
        for name in
            ["data.tsv", "part-7", "part-0000x", "2026_12", "part-99999999999", "20240101_1200.log", "bucket=3/a"]
        {
            assert!(PartFile::of(Path::new(name), None).is_err(), "{name}");
        }
    }
}
