//! Finds a job's part files, and reads their partitions from their names.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::show::path_name;
use crate::error::{Error, Result};
use crate::io::read_error;
use crate::partition::MAX_PARTITIONS;

/// The files among and under `paths`. Names that start with `_` or `.` are passed over, as in Hadoop.
pub(super) fn find_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        // A pattern such as out/* takes them in too, but one that is named alone is meant.
        if paths.len() > 1 && is_hidden(path) && path.exists() {
            continue;
        }
        if path.is_dir() {
            add_folder(path, &mut files)?;
        } else {
            files.push(path.clone());
        }
    }
    Ok(files)
}

fn add_folder(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| read_error(&path_name(folder), error))?;
    paths.retain(|path| !is_hidden(path));
    paths.sort();
    files.extend(find_files(&paths)?);
    Ok(())
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]))
}

pub(super) fn partition_of(path: &Path) -> Result<u32> {
    path.file_name().and_then(|name| partition_in(name.to_str()?)).ok_or_else(|| {
        Error::usage(format!(
            "the name of {} gives no partition, as part-00003, part-r-00003 or 000003_0 would; \
             leave the file out, or use --tagged if each line starts with its partition",
            path_name(path)
        ))
    })
}

fn partition_in(name: &str) -> Option<u32> {
    let number = |digits: &str| {
        let is_number = digits.len() >= 5 && digits.bytes().all(|digit| digit.is_ascii_digit());
        digits.parse().ok().filter(|&partition| is_number && partition < MAX_PARTITIONS)
    };
    let stem = name.split('.').next()?;
    let hadoop = || ["-r-", "-m-"].into_iter().find_map(|role| number(stem.rsplit_once(role)?.1));
    match stem.strip_prefix("part-") {
        // Spark puts the task first and the bucket last.
        Some(rest) => rest
            .rsplit_once('_')
            .and_then(|(_, bucket)| number(bucket))
            .or_else(hadoop)
            .or_else(|| number(rest.split('-').next()?)),
        None => hadoop().or_else(|| number(stem.split_once('_')?.0)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_their_partitions() {
        let uuid = "6f1a2b3c-0d4e-4f5a-8b6c-123456789012";
        let (bucket, task) = (format!("part-00001-{uuid}_00007.c000.csv"), format!("part-00007-{uuid}-c000.csv"));
        for name in ["part-00007", "part-r-00007.gz", "errors-m-00007", "000007_0", "000007_0_copy_2", &bucket, &task] {
            assert_eq!(partition_in(name), Some(7), "{name}");
        }
        for name in ["data.tsv", "part-7", "part-0000x", "2026_12", "part-99999999999"] {
            assert_eq!(partition_in(name), None, "{name}");
        }
    }
}
