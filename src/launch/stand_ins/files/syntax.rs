//! The grammar of `hadoop fs`: how a verb's options and operands are written.

use std::ops::RangeInclusive;

use crate::error::show::escape;

/// As the most operands that a verb takes, this means no limit.
pub(super) const MANY: usize = usize::MAX;

/// How one verb is called.
pub(super) struct Syntax {
    pub name: &'static str,
    /// The options without their hyphens, separated by spaces. One that takes a value ends in `=`.
    pub options: &'static str,
    /// The operands, as the usage line shows them.
    pub operands: &'static str,
    pub operand_count: RangeInclusive<usize>,
}

/// The options and operands of one call.
#[derive(Debug, PartialEq)]
pub(super) struct Call<'a> {
    /// Each option without its hyphen, and its value. The value is empty for a flag.
    pub options: Vec<(&'a str, &'a str)>,
    pub operands: &'a [String],
}

impl Syntax {
    pub fn usage(&self) -> String {
        let options = self.options.split_whitespace().map(|option| format!("[-{}] ", option.replace('=', " <value>")));
        format!("hadoop fs -{} {}{}", self.name, options.collect::<String>(), self.operands).trim_end().to_owned()
    }

    /// Parses the words after the verb. The error is Hadoop's message for a wrong call.
    pub fn parse<'w>(&self, mut words: &'w [String]) -> Result<Call<'w>, String> {
        let mut options = Vec::new();
        while let [word, rest @ ..] = words
            && let Some(name) = word.strip_prefix('-').filter(|name| !name.is_empty())
        {
            if name == "-" {
                words = rest;
                break;
            }
            match self.options.split(' ').find(|own| own.trim_end_matches('=') == name) {
                Some(own) if own.ends_with('=') => {
                    options.push((name, rest.first().map_or("", String::as_str)));
                    words = rest.get(1..).unwrap_or_default();
                }
                Some(_) => {
                    options.push((name, ""));
                    words = rest;
                }
                // The mode `-w` and the expression `-name` are operands that look like options.
                None if matches!(self.name, "chmod" | "find") => break,
                None => return Err(format!("Illegal option {}", escape(word.as_bytes()))),
            }
        }
        let call = Call { options, operands: words };
        self.check_counts(&call).map(|()| call)
    }

    fn check_counts(&self, call: &Call) -> Result<(), String> {
        let least = *self.operand_count.start();
        let most = *self.operand_count.end();
        let count = call.operands.len();
        if count < least {
            return Err(format!("Not enough arguments: expected {least} but got {count}"));
        }
        if count > most {
            return Err(format!("Too many arguments: expected {most} but got {count}"));
        }
        match (self.name, call.options.len()) {
            ("test", 0) => Err("No test flag given".to_owned()),
            ("test", 2..) => Err("Only one test flag is allowed".to_owned()),
            _ => Ok(()),
        }
    }
}

/// Splits the words after `hadoop fs` into Hadoop's generic options, such as `-D`, and the verb with its arguments.
pub(super) fn split_generic_options(words: &[String]) -> (&[String], &[String]) {
    let mut count = 0;
    while let Some(word) = words.get(count) {
        count += match word.as_str() {
            "-D" | "-conf" | "-fs" => 2,
            joined if joined.starts_with("-D") => 1,
            _ => break,
        };
    }
    words.split_at(count.min(words.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(str::to_owned).collect()
    }

    #[test]
    fn options_end_at_the_first_operand_or_at_two_hyphens() {
        let put = Syntax { name: "put", options: "f t=", operands: "", operand_count: 1..=2 };
        let given = words("-f -t 4 - -f");
        assert_eq!(put.parse(&given), Ok(Call { options: vec![("f", ""), ("t", "4")], operands: &given[3..] }));
        let given = words("-- -x");
        assert_eq!(put.parse(&given), Ok(Call { options: vec![], operands: &given[1..] }));
        for wrong in ["-x a", "-f", "-t", "a b c"] {
            assert!(put.parse(&words(wrong)).is_err(), "{wrong}");
        }
    }

    #[test]
    fn generic_options_come_before_the_verb() {
        let given = words("-D a=b -Dc=d -fs file:/// -ls -D");
        assert_eq!(split_generic_options(&given), given.split_at(5));
        let cut_off = words("-conf");
        assert_eq!(split_generic_options(&cut_off), cut_off.split_at(1));
    }
}
