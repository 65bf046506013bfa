//! The arguments of `mapred streaming`, sorted by option as Hadoop's two parsers do it.
//!
//! The first takes the generic options from the front, and the second Streaming's own from the rest.

use super::property::current_name;
use crate::error::show::quote;
use crate::error::{Error, Result};

const GENERIC: &str = "D conf files libjars archives fs jt tokenCacheFile";
const WITH_ONE_VALUE: &str = "output mapper combiner reducer numReduceTasks partitioner inputformat outputformat \
                              inputreader io cmdenv jobconf additionalconfspec dfs mapdebug reducedebug";
const WITH_A_LIST: &str = "input file cacheFile cacheArchive";
const WITHOUT_VALUE: &str = "lazyOutput background verbose debug";
/// If any other option is given twice, Hadoop silently takes the first.
const REPEATABLE: &str = "D conf cmdenv jobconf input file cacheFile cacheArchive lazyOutput background verbose debug";

/// Each option's name, without its hyphen, and its value.
#[derive(Clone, Default)]
pub(crate) struct Arguments(Vec<(&'static str, String)>);

impl Arguments {
    pub fn parse(words: &[String]) -> Result<Self> {
        let mut options = Vec::new();
        let mut words = words.iter().peekable();
        let missing = |name: &str| Error::usage(format!("-{name} needs a value"));
        while let Some((name, joined)) = words.peek().and_then(|word| generic(word)) {
            words.next();
            let value = joined.or_else(|| words.next().map(String::as_str)).ok_or_else(|| missing(name))?;
            options.push((name, unquoted(value)));
        }
        while let Some(word) = words.next() {
            if let Some(name) = option(word, WITHOUT_VALUE) {
                options.push((name, String::new()));
            } else if let Some(name) = option(word, WITH_ONE_VALUE) {
                let value = words.next_if(|value| !is_streaming_option(value)).ok_or_else(|| missing(name))?;
                options.push((name, unquoted(value)));
            } else if let Some(name) = option(word, WITH_A_LIST) {
                words.peek().filter(|value| !value.starts_with('-')).ok_or_else(|| missing(name))?;
                while let Some(value) = words.next_if(|value| !value.starts_with('-')) {
                    options.push((name, unquoted(value)));
                }
            } else {
                return Err(unexpected(word));
            }
        }
        Ok(Self(options))
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, _)| *own == name).map(|(_, value)| value.as_str())
    }

    pub fn first(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn push(&mut self, name: &'static str, value: String) {
        self.0.push((name, value));
    }

    /// Gives an option this one value, in place of any that it had.
    pub fn replace(&mut self, name: &'static str, value: String) {
        self.retain(|own, _| own != name);
        self.push(name, value);
    }

    /// Removes each `-D` and `-jobconf` that sets one of these settings, under its current name or an old one.
    pub fn undefine(&mut self, settings: &[&str]) {
        let defines_one =
            |definition: &str| settings.contains(&current_name(definition.split('=').next().unwrap_or("").trim()));
        self.retain(|option, value| !(matches!(option, "D" | "jobconf") && defines_one(value)));
    }

    pub fn append(&mut self, later: &Self) {
        self.0.extend_from_slice(&later.0);
    }

    pub fn retain(&mut self, keep: impl Fn(&str, &str) -> bool) {
        self.0.retain(|(name, value)| keep(name, value));
    }

    /// Each option with its value, in an order that Hadoop takes.
    pub fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        let is_among = |name: &str, names: &str| names.split(' ').any(|known| known == name);
        let mut options: Vec<_> = self.0.iter().collect();
        options.sort_by_key(|(name, _)| (!is_among(name, GENERIC), *name == "files"));
        options.into_iter().map(move |(name, value)| {
            [format!("-{name}")].into_iter().chain((!is_among(name, WITHOUT_VALUE)).then(|| value.clone())).collect()
        })
    }

    /// The first option that is given twice although Hadoop takes only one.
    pub fn repeated(&self) -> Option<&'static str> {
        let is_lost = |name: &&str| self.all(name).count() > 1 && !REPEATABLE.split(' ').any(|known| known == *name);
        self.0.iter().map(|(name, _)| *name).find(is_lost)
    }
}

/// One hyphen or two may come before a name.
fn option(word: &str, names: &'static str) -> Option<&'static str> {
    let typed = word.strip_prefix("--").or_else(|| word.strip_prefix('-'))?;
    names.split(' ').find(|name| *name == typed)
}

fn is_streaming_option(word: &str) -> bool {
    [WITH_ONE_VALUE, WITH_A_LIST, WITHOUT_VALUE].iter().any(|names| option(word, names).is_some())
}

/// A generic option may have its value in the same word.
fn generic(word: &str) -> Option<(&'static str, Option<&str>)> {
    let (name, joined) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    option(name, GENERIC).map(|name| (name, joined)).or_else(|| Some(("D", Some(word.strip_prefix("-D")?))))
}

fn unquoted(value: &str) -> String {
    let inner = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).unwrap_or(value).to_owned()
}

fn unexpected(word: &str) -> Error {
    let problem = match generic(word) {
        Some(_) => "is a generic option, which Hadoop takes only before -input and the like; move it to the front",
        None if option(word, "help info").is_some() => "asks for help, which partcomb help streaming gives",
        None if word.starts_with('-') => "is not an option of Hadoop Streaming",
        None => "belongs to no option; put a command that has arguments in quotes",
    };
    Error::usage(format!("{} {problem}", quote(word.as_bytes())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Arguments> {
        Arguments::parse(&line.split(' ').map(str::to_owned).collect::<Vec<_>>())
    }

    #[test]
    fn generic_options_count_only_at_the_front() {
        let arguments = parse("-Da=1 -D b=2 --files=x -input i j -mapper \"m\" -lazyOutput").unwrap();
        assert_eq!(arguments.all("D").collect::<Vec<_>>(), ["a=1", "b=2"]);
        assert_eq!(arguments.all("input").collect::<Vec<_>>(), ["i", "j"]);
        assert_eq!([arguments.first("files"), arguments.first("mapper")], [Some("x"), Some("m")]);
        assert!(parse("-input i -D a=1").is_err());
        assert!(parse("-mapper -input i").is_err());
    }

    #[test]
    fn a_setting_is_removed_under_its_old_name_too() {
        let mut arguments = parse("-D mapred.reduce.tasks=2 -D kept=1 -jobconf mapreduce.job.reduces=3").unwrap();
        arguments.undefine(&["mapreduce.job.reduces"]);
        assert_eq!(arguments.lines().collect::<Vec<_>>(), [["-D", "kept=1"]]);
    }
}
