//! `hadoop fs -find`, whose only tests are `-name` and `-iname`.

use std::io::Write;

use glob::Pattern;

use super::shell::Shell;
use crate::error::show::escape;
use crate::error::{Error, Result};
use crate::job::globs::{alternatives, pattern};

/// One term of an expression. Terms are evaluated in order, up to the first that is false.
enum Term {
    /// True if the name matches one of the patterns, which are the alternatives of one glob.
    Name { patterns: Vec<Pattern>, ignores_case: bool },
    /// Prints the path and then this character.
    Print(char),
}

/// An expression that prints nothing gets a `-print` at its end.
fn parse_expression(words: &[String]) -> Result<Vec<Term>> {
    let mut terms = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        match word.as_str() {
            "-name" | "-iname" => {
                let glob = words.next().ok_or_else(|| Error::usage(format!("{word} needs a pattern")))?;
                let ignores_case = word == "-iname";
                let glob = if ignores_case { glob.to_lowercase() } else { glob.clone() };
                let patterns = alternatives(&glob)?.iter().map(|one| pattern(one)).collect::<Result<_>>()?;
                terms.push(Term::Name { patterns, ignores_case });
            }
            "-print" => terms.push(Term::Print('\n')),
            "-print0" => terms.push(Term::Print('\0')),
            // "And" is the only operator, so parentheses change nothing.
            "-a" | "-and" | "(" | ")" => {}
            _ => return Err(Error::usage(format!("Unexpected argument: {}", escape(word.as_bytes())))),
        }
    }
    if !terms.iter().any(|term| matches!(term, Term::Print(_))) {
        terms.push(Term::Print('\n'));
    }
    Ok(terms)
}

/// What the expression prints for one file or folder.
fn evaluate(terms: &[Term], name: &str, path: &str) -> String {
    let mut printed = String::new();
    for term in terms {
        match term {
            Term::Name { patterns, ignores_case } => {
                let name = if *ignores_case { name.to_lowercase() } else { name.to_owned() };
                if !patterns.iter().any(|pattern| pattern.matches(&name)) {
                    break;
                }
            }
            Term::Print(end) => printed += &format!("{path}{end}"),
        }
    }
    printed
}

pub(super) fn find(shell: &mut Shell) -> Result<()> {
    let path_count = shell.operands.iter().take_while(|word| !word.starts_with('-')).count();
    let (paths, expression) = shell.operands.split_at(path_count);
    let terms = parse_expression(expression)?;
    shell.operands = paths;
    shell.for_each_operand(|shell, operand| {
        shell.for_each_below(operand.existing()?, &mut |shell, entry| {
            let printed = evaluate(&terms, &entry.place.name().to_string_lossy(), &entry.place.shown);
            shell.out.write_all(printed.as_bytes()).map_err(Error::output)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_evaluated_up_to_the_first_that_is_false() {
        let printed = |expression: &str| {
            let words = Vec::from_iter(expression.split_whitespace().map(str::to_owned));
            parse_expression(&words).ok().map(|terms| evaluate(&terms, "Part-1", "out/Part-1"))
        };
        assert_eq!(printed("").as_deref(), Some("out/Part-1\n"));
        assert_eq!(printed("-name part*").as_deref(), Some(""));
        assert_eq!(printed("-iname {x,PART*} -a -print0 -name x -print").as_deref(), Some("out/Part-1\0"));
        assert_eq!(printed("-type f"), None);
        assert_eq!(printed("-name"), None);
    }
}
