//! The one walk over folders, for the shell's commands, for jobs and for `hadoop fs`.
//!
//! It follows links, and lists each folder in the order of its names. It leaves out only what its parameters name.
//! Anything else that cannot be read is an error, and so is a loop of links.

use std::io::{self, ErrorKind};

use cap_std::fs::{Metadata, MetadataExt};

use super::place::{Place, is_missing};
use crate::error::cause::FileFault;
use crate::error::{Error, Result};

/// A device and an inode, which tell whether two paths lead to one file.
pub(crate) type Identity = (u64, u64);

pub(crate) fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

/// A file or folder that exists.
#[derive(Clone)]
pub(crate) struct Entry<'a> {
    pub place: Place<'a>,
    pub metadata: Metadata,
    /// The folders through which the walk came here, from the top down.
    ancestors: Vec<Identity>,
}

impl<'a> Entry<'a> {
    /// The top of a walk. A link must lead to something that can be reached.
    pub fn top(place: Place<'a>) -> Result<Self> {
        let metadata = target_metadata(&place)?;
        Ok(Self::with_metadata(place, metadata))
    }

    /// The top of a walk, for a caller that has already looked at it.
    pub fn with_metadata(place: Place<'a>, metadata: Metadata) -> Self {
        Self { place, metadata, ancestors: Vec::new() }
    }

    /// How many folders lie between it and the top of the walk, the top included.
    pub fn depth(&self) -> usize {
        self.ancestors.len()
    }

    pub fn is_folder(&self) -> bool {
        self.metadata.is_dir()
    }
}

/// What a walk does about a link that dangles, or that leads out of the root.
#[derive(Clone, Copy)]
pub(crate) enum BrokenLinks {
    /// For a caller that reads the files, and would otherwise miss data.
    Refuse,
    /// The link is listed as if it were a file. For a caller that only shows names.
    List,
}

/// What a walk does about a folder inside the top one.
#[derive(Clone, Copy)]
pub(crate) enum Subfolders {
    Enter,
    Skip,
    /// As a Hadoop job does by default.
    Refuse,
}

#[derive(Clone, Copy)]
pub(crate) struct Walk<'w> {
    /// Whether to leave out a file or folder. The top of the walk is never left out.
    pub skips: &'w dyn Fn(&Place) -> bool,
    pub subfolders: Subfolders,
    pub broken_links: BrokenLinks,
}

impl Walk<'_> {
    pub const EVERYTHING: Walk<'static> =
        Walk { skips: &|_| false, subfolders: Subfolders::Enter, broken_links: BrokenLinks::Refuse };

    /// One step of the walk: what a folder holds directly.
    pub fn children<'a>(&self, folder: &Entry<'a>) -> Result<Vec<Entry<'a>>> {
        let own_identity = identity(&folder.metadata);
        if folder.ancestors.contains(&own_identity) {
            let message = format!("{} leads back to a folder that holds it", folder.place.label());
            return Err(FileFault::LinkLoop.error(message));
        }
        let ancestors = [&folder.ancestors[..], &[own_identity]].concat();
        let mut children = Vec::new();
        for place in folder.place.children().map_err(|error| folder.place.read_error(error))? {
            if (self.skips)(&place) {
                continue;
            }
            let metadata = match self.broken_links {
                BrokenLinks::Refuse => target_metadata(&place)?,
                BrokenLinks::List => place.target_or_link_metadata().map_err(|error| place.read_error(error))?,
            };
            match self.subfolders {
                Subfolders::Skip if metadata.is_dir() => {}
                Subfolders::Refuse if metadata.is_dir() => {
                    let message = format!("the input holds the folder {}", place.label());
                    return Err(Error::usage(message).because(FileFault::Subfolder));
                }
                _ => children.push(Entry { place, metadata, ancestors: ancestors.clone() }),
            }
        }
        Ok(children)
    }

    /// `top` and all that is below it. Each folder comes just before its contents.
    pub fn entries<'a>(&self, top: Entry<'a>) -> Result<Vec<Entry<'a>>> {
        let mut entries = Vec::new();
        let mut pending = vec![top];
        while let Some(entry) = pending.pop() {
            if entry.is_folder() {
                pending.extend(self.children(&entry)?.into_iter().rev());
            }
            entries.push(entry);
        }
        Ok(entries)
    }

    /// The [entries](Self::entries) that are no folders.
    pub fn files<'a>(&self, top: Entry<'a>) -> Result<Vec<Entry<'a>>> {
        let mut entries = self.entries(top)?;
        entries.retain(|entry| !entry.is_folder());
        Ok(entries)
    }
}

/// The metadata of what a place leads to. The error for a dangling link says that it is one.
pub(super) fn target_metadata(place: &Place) -> Result<Metadata> {
    place.metadata().map_err(|error| {
        if is_missing(&error) && place.is_link() {
            let error = io::Error::new(ErrorKind::NotFound, "it is a link to something that does not exist");
            place.read_error(error).because(FileFault::DanglingLink)
        } else {
            place.read_error(error)
        }
    })
}
