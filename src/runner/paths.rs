//! Hadoop's paths on this machine: URIs, lists, globs, and the files that a job's inputs come to.

use std::fs;
use std::path::{Path, PathBuf};

use glob::Pattern;

use crate::error::show::{path_name, quote};
use crate::error::{Error, Result};
use crate::job::property::INPUTS;
use crate::job::settings::Settings;
use crate::task::refusal::only_in_hadoop;

const RECURSIVE: &str = "mapreduce.input.fileinputformat.input.dir.recursive";
const SKIPS_FOLDERS: &str = "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs";
/// Past this, a pattern's braces are taken for a mistake.
const MOST_ALTERNATIVES: usize = 100_000;

pub(super) struct InputFile {
    pub path: PathBuf,
    pub len: u64,
}

/// A path without its `file:`. To Hadoop, whatever comes before a colon and any slash is a scheme.
pub(super) fn local(uri: &str) -> Result<&str> {
    match uri.split_once(':').filter(|(scheme, _)| !scheme.contains('/')) {
        None if !uri.is_empty() => Ok(uri),
        Some(("file", path)) if path.starts_with("///") => Ok(&path[2..]),
        Some(("file", path)) if path.starts_with('/') && !path.starts_with("//") => Ok(path),
        _ => Err(only_in_hadoop(format!("{} is not a local path", quote(uri.as_bytes())))),
    }
}

/// As Hadoop prints it: with one slash, and nothing encoded.
pub(super) fn uri(path: &Path) -> String {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if component.as_os_str() == ".." { _ = plain.pop() } else { plain.push(component) }
    }
    format!("file:{}", plain.display())
}

/// Splits at the commas that are outside braces.
pub(super) fn list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && depth == 0
    })
}

/// A file that is named twice is read twice.
pub(super) fn input_files(settings: &Settings) -> Result<Vec<InputFile>> {
    let (mut files, inputs) = (Vec::new(), settings.word(INPUTS).unwrap_or_default());
    for input in list(&inputs) {
        let mut found = Vec::new();
        for pattern in alternatives(local(input)?)? {
            found.extend(matches(&pattern)?);
        }
        found.sort();
        let is_only_hidden = !found.is_empty();
        found.retain(|path| !is_hidden(path));
        if found.is_empty() {
            let why = if is_only_hidden {
                "Hadoop passes over names that start with _ or ."
            } else {
                "there is no such file"
            };
            let error = std::io::Error::new(std::io::ErrorKind::NotFound, why);
            return Err(Error::io(format_args!("read {}", quote(input.as_bytes())), error));
        }
        found.iter().try_for_each(|path| add(path, 0, settings, &mut files))?;
    }
    Ok(files)
}

fn add(path: &Path, depth: usize, settings: &Settings, files: &mut Vec<InputFile>) -> Result<()> {
    let name = path_name(path);
    let metadata = fs::metadata(path).map_err(|error| Error::io(format_args!("read {name}"), error))?;
    if metadata.is_file() {
        files.push(InputFile { path: path.to_owned(), len: metadata.len() });
    } else if !metadata.is_dir() {
        return Err(Error::usage(format!("{name} cannot be cut into splits; save it as a file first")));
    } else if depth == 0 || settings.flag(RECURSIVE) == Some(true) {
        for child in children(path)?.iter().filter(|child| !is_hidden(child)) {
            add(child, depth + 1, settings, files)?;
        }
    } else if settings.flag(SKIPS_FOLDERS) != Some(true) {
        return Err(Error::usage(format!("the input holds the folder {name}; to read it, add -D {RECURSIVE}=true")));
    }
    Ok(())
}

pub(super) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed = fs::read_dir(Path::new(".").join(folder))
        .and_then(|entries| entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect());
    let mut children: Vec<_> = listed.map_err(|error| Error::io(format_args!("list {}", path_name(folder)), error))?;
    children.sort();
    Ok(children)
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]))
}

/// `a{b,c}` as `ab` and `ac`.
fn alternatives(pattern: &str) -> Result<Vec<String>> {
    let (mut pending, mut done) = (vec![pattern.to_owned()], Vec::new());
    while let Some(next) = pending.pop() {
        let is_bare = |at: &usize| !next[..*at].ends_with('\\');
        let close = next.match_indices('}').map(|(at, _)| at).find(is_bare);
        let open = close.and_then(|close| next[..close].rmatch_indices('{').map(|(at, _)| at).find(is_bare));
        match open.zip(close) {
            Some((open, close)) => pending
                .extend(next[open + 1..close].split(',').map(|one| [&next[..open], one, &next[close + 1..]].concat())),
            None => done.push(next),
        }
        if pending.len() + done.len() > MOST_ALTERNATIVES {
            return Err(Error::usage(format!("{} has too many alternatives; use *", quote(pattern.as_bytes()))));
        }
    }
    done.sort();
    done.dedup();
    Ok(done)
}

fn matches(pattern: &str) -> Result<Vec<PathBuf>> {
    let mut found = vec![PathBuf::from(if pattern.starts_with('/') { "/" } else { "" })];
    for component in pattern.split('/').filter(|component| !component.is_empty()) {
        if !component.contains(['*', '?', '[', '\\']) {
            found.iter_mut().for_each(|path| path.push(component));
            continue;
        }
        let wanted = glob(component)?;
        let is_wanted = |path: &PathBuf| path.file_name().is_some_and(|name| wanted.matches(&name.to_string_lossy()));
        let folders = found.iter().filter(|folder| Path::new(".").join(folder).is_dir());
        found = folders.map(|folder| children(folder)).collect::<Result<Vec<_>>>()?.concat();
        found.retain(is_wanted);
    }
    found.retain(|path| path.exists());
    Ok(found)
}

/// Hadoop has `[^a]` and backslashes, and no `**`.
fn glob(component: &str) -> Result<Pattern> {
    let (mut pattern, mut characters) = (String::new(), component.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => pattern += &Pattern::escape(&characters.next().unwrap_or('\\').to_string()),
            '^' if pattern.ends_with('[') => pattern.push('!'),
            '*' if pattern.ends_with('*') => {}
            _ => pattern.push(character),
        }
    }
    Pattern::new(&pattern).map_err(|error| Error::usage(format!("{}: {}", quote(component.as_bytes()), error.msg)))
}
