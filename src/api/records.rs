//! Records one at a time, for a mapper, and key by key, for a reducer.

use std::fmt;

use super::Lines;
use crate::error::{Error, ErrorKind, Result};
use crate::format::Needs;
use crate::partition::route::{Routing, Unrouter};
use crate::pipeline::Cursor;
use crate::record::KeyRule;
use crate::simd::slices::Spans;

/// One line, cut into a key and a value. It borrows the reader's buffer.
///
/// ```
/// let mut records = partcomb::Lines::new(&b"a\t1\t2\r\n"[..]).records();
/// let record = records.next_record()?.unwrap();
/// assert_eq!([record.line, record.key, record.value], [&b"a\t1\t2"[..], b"a", b"1\t2"]);
/// # Ok::<(), partcomb::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Record<'a> {
    /// The whole line, without its line end.
    pub line: &'a [u8],
    /// The key. It is the whole line if the line has too few separators.
    pub key: &'a [u8],
    /// What follows the key and its separator.
    pub value: &'a [u8],
}

/// The records of some [`Lines`], in constant memory. Once reading has failed, every further call fails too,
/// so an error is never taken for the end.
///
/// ```
/// let mut records = partcomb::Lines::new(&b"a\t1\nb\t2\n"[..]).records();
/// let mut keys = Vec::new();
/// while let Some(record) = records.next_record()? {
///     keys.extend_from_slice(record.key);
/// }
/// assert_eq!(keys, b"ab");
/// # Ok::<(), partcomb::Error>(())
/// ```
pub struct Records<'a> {
    reader: BatchReader<'a>,
    /// The key that `next_key` returned last. It is valid only while `has_key` is set.
    key: Vec<u8>,
    has_key: bool,
}

impl<'a> Records<'a> {
    pub(super) fn new(lines: Lines<'a>) -> Self {
        let rule = lines.options.rule.clone();
        let cursor = Cursor::new(lines.source().read(Needs::RECORDS));
        let (spans, key_ends) = Default::default();
        let reader = BatchReader { cursor, rule, unrouter: None, lines: spans, key_ends, row: 0, failure: None };
        Self { reader, key: Vec::new(), has_key: false }
    }

    /// Drops the token that [`Output::route`](crate::Output::route) put before each line. Call it before reading.
    ///
    /// ```
    /// let mut records = partcomb::Lines::new(&b"B:a\t1\n"[..]).records().unroute();
    /// assert_eq!(records.next_record()?.unwrap().key, b"a");
    /// # Ok::<(), partcomb::Error>(())
    /// ```
    #[must_use]
    pub fn unroute(mut self) -> Self {
        self.reader.unrouter = Some(Unrouter::new(Routing::Drop, self.reader.rule.clone()));
        self
    }

    /// The next line, blank or not. None at the end of the input.
    ///
    /// # Errors
    /// If reading fails, a line is too long, or one that should have a token has none.
    #[inline]
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>> {
        self.has_key = false;
        Ok(self.reader.has_record()?.then(|| self.reader.take()))
    }

    /// The next key, and the values of the consecutive lines that have it. Any unread values of the previous key are
    /// skipped. None at the end of the input.
    ///
    /// ```
    /// let mut records = partcomb::Lines::new(&b"a\t1\na\t2\nb\t3\n"[..]).records();
    /// let mut firsts = Vec::new();
    /// while let Some((key, mut values)) = records.next_key()? {
    ///     firsts.push([key, values.next_value()?.unwrap()].concat());
    /// }
    /// assert_eq!(firsts, [b"a1", b"b3"]);
    /// # Ok::<(), partcomb::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Records::next_record`].
    pub fn next_key(&mut self) -> Result<Option<(&[u8], Values<'_, 'a>)>> {
        let mut unread = Values { reader: &mut self.reader, key: &self.key };
        while self.has_key && unread.next_value()?.is_some() {}
        if !self.reader.has_record()? {
            return Ok(None);
        }
        self.key.clear();
        self.key.extend_from_slice(self.reader.record(self.reader.row).key);
        self.has_key = true;
        Ok(Some((&self.key, Values { reader: &mut self.reader, key: &self.key })))
    }
}

/// The values of one key, from [`Records::next_key`]. Only one is held at a time, so there can be any number.
///
/// ```
/// let mut records = partcomb::Lines::new(&b"a\tx\na\tyz\nb\t3\n"[..]).records();
/// let (_, mut values) = records.next_key()?.unwrap();
/// let mut bytes = 0;
/// while let Some(value) = values.next_value()? {
///     bytes += value.len();
/// }
/// assert_eq!(bytes, 3);
/// # Ok::<(), partcomb::Error>(())
/// ```
pub struct Values<'r, 'a> {
    reader: &'r mut BatchReader<'a>,
    key: &'r [u8],
}

impl Values<'_, '_> {
    /// The next value, or None once the key changes. Every key has at least one value.
    ///
    /// # Errors
    /// As for [`Records::next_record`].
    #[inline]
    pub fn next_value(&mut self) -> Result<Option<&[u8]>> {
        let is_ours = self.reader.has_record()? && self.reader.record(self.reader.row).key == self.key;
        Ok(is_ours.then(|| self.reader.take().value))
    }
}

/// Gives out the records of one batch after another. It copies a batch's positions, since holding the batch would keep
/// the cursor borrowed.
struct BatchReader<'a> {
    cursor: Cursor<'a>,
    rule: KeyRule,
    unrouter: Option<Unrouter>,
    lines: Spans,
    key_ends: Vec<u32>,
    row: usize,
    failure: Option<(ErrorKind, String)>,
}

impl BatchReader<'_> {
    #[inline]
    fn has_record(&mut self) -> Result<bool> {
        if self.row < self.key_ends.len() { Ok(true) } else { self.refill() }
    }

    fn refill(&mut self) -> Result<bool> {
        if let Some((kind, message)) = &self.failure {
            return Err(Error::new(*kind, message.clone(), None));
        }
        self.row = 0;
        self.key_ends.clear();
        while self.key_ends.is_empty() {
            let advanced = self.cursor.advance(|batch| {
                let (batch, fault) = self.unrouter.as_mut().map_or((batch, Ok(())), |unrouter| unrouter.strip(batch));
                self.lines.set(batch.lines);
                self.key_ends.extend_from_slice(batch.keys().ends);
                fault
            });
            if !advanced.inspect_err(|error| self.failure = Some((error.kind(), error.to_string())))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn record(&self, row: usize) -> Record<'_> {
        let line = self.lines.of(self.cursor.data()).get(row);
        let (key, rest) = line.bytes().split_at(self.key_ends[row] as usize - line.start);
        Record { line: line.bytes(), key, value: rest.get(self.rule.separator.len()..).unwrap_or_default() }
    }

    #[inline]
    fn take(&mut self) -> Record<'_> {
        self.row += 1;
        self.record(self.row - 1)
    }
}

impl fmt::Debug for Records<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Records").finish_non_exhaustive()
    }
}

impl fmt::Debug for Values<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Values").field("key", &bstr::BStr::new(self.key)).finish_non_exhaustive()
    }
}
