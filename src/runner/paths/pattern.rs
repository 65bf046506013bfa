//! Hadoop's globs: `*`, `?`, `[a-c]`, `[^a]` and `{a,b/c}`. A backslash takes the next character literally.

use super::file_system::FileSystem;
use super::place::{Place, is_missing};
use super::walk::target_metadata;
use crate::error::Result;
use crate::job::globs::{alternatives, pattern, split_uri};

/// The one path that a glob names, with its backslashes taken out. None if the glob has a wildcard.
pub(crate) fn literal_path(glob: &str) -> Option<String> {
    let mut path = String::new();
    let mut characters = glob.chars();
    while let Some(character) = characters.next() {
        match character {
            '*' | '?' | '[' | '{' => return None,
            '\\' => path.push(characters.next().unwrap_or('\\')),
            _ => path.push(character),
        }
    }
    Some(path)
}

/// Splits a glob without braces into the folder where the search starts, and the names below that folder.
///
/// As in Hadoop, `..` cancels the name before it, even if that name is a link.
fn start_and_names(glob: &str) -> (String, Vec<&str>) {
    let (host, path) = split_uri(glob);
    let mut parents = Vec::new();
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." if names.is_empty() => parents.push(name),
            ".." => names.truncate(names.len() - 1),
            _ => names.push(name),
        }
    }
    let slash = if path.starts_with('/') { "/" } else { "" };
    let start = format!("{host}{slash}{}", parents.join("/"));
    (if start.is_empty() { ".".to_owned() } else { start }, names)
}

impl FileSystem {
    /// The files and folders that match a glob or a plain path, in the order of their paths.
    ///
    /// A match that cannot be reached is included, so that the caller reports why. A folder on the way that
    /// cannot be searched is an error, since it might hold matches.
    pub fn matches(&self, glob: &str) -> Result<Vec<Place<'_>>> {
        let mut found = Vec::new();
        for alternative in alternatives(glob)? {
            found.extend(self.matches_without_braces(&alternative)?);
        }
        found.sort_by(|left, right| left.shown.cmp(&right.shown));
        // Two names that are not UTF-8 may be shown alike.
        found.dedup_by(|left, right| left.shown == right.shown && left.name() == right.name());
        Ok(found)
    }

    fn matches_without_braces(&self, glob: &str) -> Result<Vec<Place<'_>>> {
        // This refuses another file system, and a path that leads above the root.
        self.place(glob)?;
        let (start, names) = start_and_names(glob);
        let mut found = vec![self.place(&start)?];
        for (index, name) in names.iter().enumerate() {
            if let Some(name) = literal_path(name) {
                found = found.iter().map(|place| place.child(&name)).collect();
                continue;
            }
            found = matching_children(&found, name)?;
            if index + 1 < names.len() {
                found.iter().try_for_each(check_is_no_broken_link)?;
            }
        }
        found.retain(|place| !place.target_or_link_metadata().is_err_and(|error| is_missing(&error)));
        Ok(found)
    }
}

fn matching_children<'a>(folders: &[Place<'a>], name: &str) -> Result<Vec<Place<'a>>> {
    let wanted = pattern(name)?;
    let mut found = Vec::new();
    for folder in folders {
        match folder.children() {
            Ok(children) => {
                found.extend(children.into_iter().filter(|child| wanted.matches(&child.name().to_string_lossy())));
            }
            Err(error) if is_missing(&error) => {}
            Err(error) => return Err(folder.read_error(error)),
        }
    }
    Ok(found)
}

/// A broken link in the middle of a glob may stand for a folder of data. A hidden one, such as an editor's lock, does not.
fn check_is_no_broken_link(place: &Place) -> Result<()> {
    if place.is_link() && !place.is_hidden() {
        target_metadata(place)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_makes_a_wildcard_literal() {
        assert_eq!(literal_path(r"a/rr\*\{\\").as_deref(), Some(r"a/rr*{\"));
        assert_eq!(literal_path(r"end\").as_deref(), Some(r"end\"));
        for glob in ["*", "a?", "[a]", "{a,b}", r"a\\*"] {
            assert_eq!(literal_path(glob), None, "{glob}");
        }
    }

    #[test]
    fn two_dots_cancel_the_name_before_them() {
        assert_eq!(start_and_names("a/./b/../*"), (".".to_owned(), vec!["a", "*"]));
        assert_eq!(start_and_names("a/../../../b"), ("../..".to_owned(), vec!["b"]));
        assert_eq!(start_and_names("hdfs://host/a//b/"), ("hdfs://host/".to_owned(), vec!["a", "b"]));
    }
}
