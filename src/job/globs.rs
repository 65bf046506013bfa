//! Hadoop's paths as text: lists, URIs and globs.

use glob::Pattern;

use crate::error::show::quote;
use crate::error::{Error, Result};

/// Past this, a pattern's braces are taken for a mistake.
const MOST_ALTERNATIVES: usize = 100_000;

/// Splits at the commas that are outside braces.
pub(crate) fn list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && depth == 0
    })
}

/// To Hadoop, whatever comes before a colon and any slash is a scheme.
pub(crate) fn split_scheme(uri: &str) -> (Option<&str>, &str) {
    uri.split_once(':').filter(|(scheme, _)| !scheme.contains('/')).map_or((None, uri), |(s, rest)| (Some(s), rest))
}

/// A URI's scheme and host, and its path.
pub(crate) fn split_uri(uri: &str) -> (&str, &str) {
    let (Some(_), rest) = split_scheme(uri) else { return ("", uri) };
    let path = rest.strip_prefix("//").map_or(rest, |host| &host[host.find('/').unwrap_or(host.len())..]);
    (&uri[..uri.len() - path.len()], if path.is_empty() { "/" } else { path })
}

/// `a{b,c}` as `ab` and `ac`. The crates that know braces take `?` for a byte, where Hadoop takes a character.
pub(crate) fn alternatives(pattern: &str) -> Result<Vec<String>> {
    let mut pending = vec![pattern.to_owned()];
    let mut done = Vec::new();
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
    Ok(done)
}

/// Hadoop has `[^a]` and backslashes, and no `**`.
pub(crate) fn pattern(name: &str) -> Result<Pattern> {
    let mut pattern = String::new();
    let mut characters = name.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => pattern += &Pattern::escape(&characters.next().unwrap_or('\\').to_string()),
            '^' if pattern.ends_with('[') => pattern.push('!'),
            '*' if pattern.ends_with('*') => {}
            _ => pattern.push(character),
        }
    }
    Pattern::new(&pattern).map_err(|error| Error::usage(format!("{}: {}", quote(name.as_bytes()), error.msg)))
}

/// Whether an input names a file, or a folder above it. Both are absolute.
pub(crate) fn reaches(input: &str, file: &str) -> bool {
    fn names(uri: &str) -> impl Iterator<Item = &str> {
        split_uri(uri).1.split('/').filter(|name| !name.is_empty())
    }
    alternatives(input).unwrap_or_default().iter().any(|input| {
        let mut found = names(file);
        names(input).all(|wanted| {
            found.next().is_some_and(|name| name == wanted || pattern(wanted).is_ok_and(|wanted| wanted.matches(name)))
        })
    })
}
