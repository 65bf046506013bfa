//! Key specs such as `2,2nr`. They serve as our sort keys, and as the `-k` options of Hadoop's
//! `KeyFieldBasedPartitioner` and `KeyFieldBasedComparator`. The syntax is the same, but [`KeySpec::cut`] finds the
//! bytes our way, and [`KeySpec::locate`] finds them as Hadoop does.

use std::fmt;

use super::{Column, ColumnType, Delimiter};
use crate::error::cause::OrderFault;
use crate::error::show::{escape, quote};
use crate::error::{Error, Result};
use crate::number::java;

/// `FIELD[.BYTE][,FIELD[.BYTE]]` and letters. Positions count from 1. A `last_field` of 0 means the end of the line,
/// and a `last_byte` of 0 the end of the field.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) struct KeySpec {
    pub first_field: i32,
    pub first_byte: i32,
    pub last_field: i32,
    pub last_byte: i32,
    /// If set, the spec means this column, which the reader cuts, and the positions are ignored.
    pub column: Option<Column>,
    /// How to compare. A partitioner ignores both this and `reverse`.
    pub collation: Collation,
    pub reverse: bool,
}

/// How the parts that a spec selects are compared. Hadoop has only `Bytes` and `Number`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Collation {
    Bytes,
    Number,
    /// By the number at the start of the part, as C's `strtold` reads it: the letter `g`.
    General,
    /// By a size with a unit, such as `2K`: the letter `h`.
    Human,
    /// By bytes, ignoring the case of ASCII letters: the letter `f`.
    Folded,
    Version,
    Typed(ColumnType),
}

impl Collation {
    const LETTERS: [(char, Self); 5] =
        [('n', Self::Number), ('g', Self::General), ('h', Self::Human), ('f', Self::Folded), ('V', Self::Version)];

    fn of_letter(letter: char) -> Option<Self> {
        Self::LETTERS.iter().find(|(known, _)| *known == letter).map(|&(_, collation)| collation)
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::General | Self::Human)
    }
}

impl KeySpec {
    pub const WHOLE: Self = Self {
        first_field: 1,
        first_byte: 1,
        last_field: 0,
        last_byte: 0,
        column: None,
        collation: Collation::Bytes,
        reverse: false,
    };

    /// One whole column, compared by its bytes.
    pub fn of_column(column: Column) -> Self {
        match column {
            Column::Number(index) => {
                Self { first_field: index as i32 + 1, last_field: index as i32 + 1, ..Self::WHOLE }
            }
            _ => Self { last_field: 1, column: Some(column), ..Self::WHOLE },
        }
    }

    /// Parses a `--sort-key`: positions, each of which letters may follow, or `NAME[:LETTERS]`.
    pub fn parse_sort_key(text: &str) -> Result<Self> {
        let is_letter = |letter: char| letter == 'r' || Collation::of_letter(letter).is_some();
        if text.starts_with(|first: char| !first.is_ascii_digit()) {
            let lettered = text.rsplit_once(':').filter(|(_, letters)| letters.chars().all(is_letter));
            let (name, letters) = lettered.unwrap_or((text, ""));
            return Self::of_column(Column::from_end(name.as_bytes()).unwrap_or_else(|| Column::Name(name.into())))
                .with_letters(letters);
        }
        let mut letters = String::new();
        let mut position = |text: &str, default_byte: i32| {
            let numbers = text.trim_end_matches(|last: char| last.is_ascii_alphabetic());
            letters += &text[numbers.len()..];
            let numbers = numbers.strip_suffix(':').unwrap_or(numbers);
            let (field, byte) = numbers.split_once('.').map_or((numbers, None), |(field, byte)| (field, Some(byte)));
            let field = field.parse().ok()?;
            let byte = byte.map_or(Some(default_byte), |byte| byte.parse().ok())?;
            (field >= 1 && byte >= default_byte).then_some((field, byte))
        };
        let (start, end) = text.split_once(',').map_or((text, None), |(start, end)| (start, Some(end)));
        let positions = position(start, 1).zip(end.map_or(Some((0, 0)), |end| position(end, 0)));
        let ((first_field, first_byte), (last_field, last_byte)) = positions.ok_or_else(|| {
            Error::usage(format!(
                "{} is not a sort key; write FIELD[.BYTE][,FIELD[.BYTE]], which count from 1, as in 2,2nr",
                quote(text.as_bytes())
            ))
        })?;
        Self { first_field, first_byte, last_field, last_byte, ..Self::WHOLE }.with_letters(&letters)
    }

    /// Adds the letters that say how to compare, such as `nr`.
    pub fn with_letters(mut self, letters: &str) -> Result<Self> {
        self.reverse |= letters.contains('r');
        for letter in letters.chars().filter(|&letter| letter != 'r') {
            let unknown = || {
                let message = format!("a sort key has no letter {letter}, only n, g, h, f, V and r");
                Error::usage(message).because(OrderFault::UnknownLetter(letter))
            };
            self.collation = match (self.collation, Collation::of_letter(letter).ok_or_else(unknown)?) {
                (Collation::Bytes, new) => new,
                // Numbers have no case, so `f` with `n` or `g` is no conflict.
                (Collation::Folded, one @ (Collation::Number | Collation::General))
                | (one @ (Collation::Number | Collation::General), Collation::Folded) => one,
                (old, new) if old == new => old,
                _ => return Err(Error::usage(format!("the letters {letters} ask for two orders at once; keep one"))),
            };
        }
        Ok(self)
    }

    pub fn has_letters(&self) -> bool {
        self.collation != Collation::Bytes || self.reverse
    }

    /// The part of a line that one of our own sort keys selects. None if the line lacks the first field. As in GNU
    /// sort, a byte position may run past the end of its field.
    #[inline]
    pub fn cut<'a>(&self, line: &'a [u8], separator: &Delimiter) -> Option<&'a [u8]> {
        let start_of = |field: i32| match field {
            ..=1 => Some(0),
            _ => separator.positions(line).nth(field as usize - 2).map(|at| at + separator.len()),
        };
        let start = start_of(self.first_field)? + self.first_byte as usize - 1;
        let end = match (self.last_field, self.last_byte) {
            (0, _) => None,
            (field, 0) => separator.positions(line).nth(field as usize - 1),
            (field, byte) => start_of(field).map(|start| line.len().min(start + byte as usize)),
        };
        Some(line.get(start..end.unwrap_or(line.len())).unwrap_or_default())
    }

    /// Parses a spec as Hadoop does, and refuses what Java would throw on.
    fn parse(text: &str) -> Result<Self> {
        parse_spec(text).map_err(|exception| {
            Error::usage(format!(
                "Java throws {exception} on the key spec {}; write FIELD[.BYTE][,FIELD[.BYTE]], as in 2,2",
                quote(text.as_bytes())
            ))
        })
    }

    /// The indexes of the first and the last byte that Hadoop selects, counted from 0. None if the key ends before the
    /// first.
    ///
    /// As in Java, a position may run past the end of its field, the last may be below the first, and either may be
    /// negative.
    #[inline(always)]
    pub fn locate(&self, key: &[u8], separator: &Delimiter) -> Option<(i32, i32)> {
        let len = key.len() as i32;
        let first_field = field(key, separator, self.first_field)?;
        let first = first_field.0.wrapping_add(self.first_byte);
        let last_field = match self.last_field {
            0 => None,
            same if same == self.first_field => Some(first_field),
            other => field(key, separator, other),
        };
        let last = match last_field {
            None => len,
            Some((offset, len)) => offset.wrapping_add(if self.last_byte == 0 { len } else { self.last_byte }),
        };
        // Java subtracts 1 with wrapping, so the smallest int becomes the largest.
        (first <= len && len > 0).then(|| (first.wrapping_sub(1), last.min(len).wrapping_sub(1)))
    }

    /// If the spec selects a range of whole fields, returns the first and the last, counted from 0. A last field of
    /// None means the end of the line.
    pub fn whole_fields(&self) -> Option<(usize, Option<usize>)> {
        let Self { first_field: first @ 1.., first_byte: 1, last_field: last, last_byte: 0, .. } = *self else {
            return None;
        };
        (last == 0 || last >= first).then(|| (first as usize - 1, (last as usize).checked_sub(1)))
    }
}

/// Prints the spec as it is typed after `-k`.
impl fmt::Display for KeySpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let byte = |byte: i32, default| if byte == default { String::new() } else { format!(".{byte}") };
        if let Some(Column::Name(name)) = &self.column {
            write!(f, "{}{}", escape(name), if self.has_letters() { ":" } else { "" })?;
        } else if let Some(Column::FromEnd(count)) = &self.column {
            write!(f, "-{count}{}", if self.has_letters() { ":" } else { "" })?;
        } else {
            write!(f, "{}{}", self.first_field, byte(self.first_byte, 1))?;
            if self.last_field != 0 {
                write!(f, ",{}{}", self.last_field, byte(self.last_byte, 0))?;
            }
        }
        let own = Collation::LETTERS.iter().filter(|(_, collation)| *collation == self.collation);
        own.map(|&(letter, _)| letter).chain(self.reverse.then_some('r')).try_for_each(|letter| write!(f, "{letter}"))
    }
}

/// The start and length that Hadoop computes for a field, if the key has it.
///
/// When Hadoop measures fields, it skips only one byte of each separator. When it adds up their lengths, it counts
/// whole separators. So a separator of several bytes shifts every field after the first.
#[inline(always)]
fn field(key: &[u8], separator: &Delimiter, field: i32) -> Option<(i32, i32)> {
    let mut start = 0i32;
    let mut rest = key;
    for _ in 1..field {
        let len = separator.find(rest)?;
        start = start.wrapping_add((len + separator.len()) as i32);
        rest = &rest[len + 1..];
    }
    Some((start, separator.find(rest).unwrap_or(rest.len()) as i32))
}

/// Parses Hadoop's options string, such as `-k2,2 -k1,1nr`. A separate `-n`, `-r` or `-nr` applies to each spec that
/// has no letter of its own. Like Hadoop, this ignores all other words.
pub(crate) fn parse_options(options: &str) -> Result<Vec<KeySpec>> {
    let mut specs = Vec::new();
    let mut numeric = false;
    let mut reverse = false;
    let mut words = options.split_ascii_whitespace();
    while let Some(word) = words.next() {
        numeric |= matches!(word, "-n" | "-nr");
        reverse |= matches!(word, "-r" | "-nr");
        let spec = if word == "-k" { words.next() } else { word.strip_prefix("-k") };
        specs.extend(spec.map(KeySpec::parse).transpose()?);
    }
    if specs.is_empty() {
        specs.push(KeySpec::WHOLE);
    }
    for spec in specs.iter_mut().filter(|spec| !spec.has_letters()) {
        (spec.collation, spec.reverse) = (if numeric { Collation::Number } else { Collation::Bytes }, reverse);
    }
    Ok(specs)
}

/// The highest field at which a spec starts, or 0 if there is no spec.
pub(crate) fn highest_first_field(options: &str) -> usize {
    let specs = parse_options(options).ok().filter(|_| !options.is_empty()).unwrap_or_default();
    specs.iter().map(|spec| spec.first_field.max(1) as usize).max().unwrap_or(0)
}

type Exception = &'static str;

const MARKS: [char; 4] = ['n', 'r', '.', ','];

fn parse_spec(mut text: &str) -> Result<KeySpec, Exception> {
    let collation = if text.contains('n') { Collation::Number } else { Collation::Bytes };
    let mut spec = KeySpec { collation, reverse: text.contains('r'), ..KeySpec::WHOLE };
    (spec.first_field, spec.first_byte) = position(&mut text, KeySpec::WHOLE.first_byte)?;
    if let Some(rest) = text.strip_prefix(',') {
        text = rest;
        (spec.last_field, spec.last_byte) = position(&mut text, KeySpec::WHOLE.last_byte)?;
    }
    if text.is_empty() { Ok(spec) } else { Err("IllegalArgumentException") }
}

fn position(text: &mut &str, mut byte: i32) -> Result<(i32, i32), Exception> {
    let field = number(text)?;
    if let Some(rest) = text.strip_prefix('.') {
        *text = rest;
        byte = number(text)?;
    }
    *text = text.trim_start_matches(['n', 'r']);
    Ok((field, byte))
}

fn number(text: &mut &str) -> Result<i32, Exception> {
    if text.is_empty() {
        return Err("NoSuchElementException");
    }
    let (digits, rest) = text.split_at(text.find(MARKS).unwrap_or(text.len()));
    *text = rest;
    java::parse_int(digits.as_bytes()).ok_or("NumberFormatException")
}
