//! Hadoop's patterns: `*`, `?`, `[a-c]`, `[^a]`, `{a,b/c}`, and a backslash before any of these.

use super::file_system::{FileSystem, Place};
use crate::error::show::escape;
use crate::error::{Error, Result};
use crate::job::globs::{alternatives, pattern, split_uri};

/// Whether a path is a pattern.
pub(crate) fn has_wildcard(uri: &str) -> bool {
    uri.contains(['*', '?', '[', '{'])
}

impl FileSystem {
    /// All that exists under a path or a pattern, in order.
    pub fn matches(&self, uri: &str) -> Result<Vec<Place<'_>>> {
        let mut found = Vec::new();
        for pattern in alternatives(uri)? {
            found.extend(self.matches_without_braces(&pattern)?);
        }
        found.sort_by(|left, right| left.shown.cmp(&right.shown));
        found.dedup_by(|left, right| left.shown == right.shown && left.name() == right.name());
        Ok(found)
    }

    fn matches_without_braces(&self, uri: &str) -> Result<Vec<Place<'_>>> {
        self.place(uri)?;
        let (host, path) = split_uri(uri);
        let mut names = Vec::new();
        for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
            if name == ".." && names.last().is_some_and(|last| *last != "..") {
                _ = names.pop()
            } else {
                names.push(name)
            }
        }
        let (climb, names) = names.split_at(names.iter().take_while(|name| **name == "..").count());
        let start = format!("{host}{}{}", if path.starts_with('/') { "/" } else { "" }, climb.join("/"));
        let mut found = vec![self.place(if start.is_empty() { "." } else { &start })?];
        let failed = |place: &Place, error| Error::io(format_args!("read {}", escape(place.shown.as_bytes())), error);
        for name in names {
            if !name.contains(['*', '?', '[', '\\']) {
                found.iter_mut().for_each(|place| *place = place.child(name));
                continue;
            }
            let wanted = pattern(name)?;
            for folder in std::mem::take(&mut found).iter().filter(|place| place.is_folder()) {
                let children = folder.children().map_err(|error| failed(folder, error))?;
                found.extend(children.into_iter().filter(|child| wanted.matches(&child.name().to_string_lossy())));
            }
        }
        // What cannot be reached is kept, so that whoever uses it says why.
        found.retain(|place| !place.own_metadata().is_err_and(|error| super::is_missing(&error)));
        Ok(found)
    }
}
