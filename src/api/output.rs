//! Writing a task's records, perhaps combined and routed.

use std::fmt;
use std::io::{Read, Write};

use super::Lines;
use crate::combine::Form;
use crate::error::show::quote;
use crate::error::{Error, Result};
use crate::job::Task;
use crate::partition::{Partitioner, Placer, Selector, route};
use crate::pipeline::Source;
use crate::record::KeyRule;
use crate::stage::{self, Combiner, Group, Tag};
use crate::sync::connect;

const BUFFER_SIZE: usize = 128 << 10;

/// Writes a task's records, and can combine and route them on the way. Combining and routing each use one more thread.
///
/// ```
/// use partcomb::{Combiner, Op, Output};
///
/// let mut lines = Vec::new();
/// Output::new(&mut lines).combine(Combiner::new(&[Op::Sum])).write(|out| {
///     "to be or not to be".split(' ').try_for_each(|word| out.emit(word, "1"))
/// })?;
/// assert_eq!(lines, b"be\t2\nnot\t1\nor\t1\nto\t2\n");
/// # Ok::<(), partcomb::Error>(())
/// ```
pub struct Output<'a> {
    writer: Box<dyn Write + Send + 'a>,
    rule: KeyRule,
    combiner: Option<Combiner>,
    partitioner: Option<Partitioner>,
    pub(super) task: Option<Task>,
}

impl<'a> Output<'a> {
    /// Writes to `writer`, which need not be buffered.
    pub fn new(writer: impl Write + Send + 'a) -> Self {
        Self { writer: Box::new(writer), rule: KeyRule::default(), combiner: None, partitioner: None, task: None }
    }

    /// The separator, and how many fields each key has; a tab and one by default.
    #[must_use]
    pub fn key_rule(mut self, rule: KeyRule) -> Self {
        self.rule = rule;
        self
    }

    /// Combines the records into partial results before they are written, as [`combine`](crate::combine()) does. Unless
    /// the combiner sets a [`Group`], it takes keys in any order, and writes its results whenever its memory is full.
    #[must_use]
    pub fn combine(mut self, mut combiner: Combiner) -> Self {
        combiner.group.get_or_insert(Group::All);
        self.combiner = Some(combiner);
        self
    }

    /// Puts a routing token before each line. A Streaming job then sends the line to the reducer that `partitioner`
    /// chose. The reducer must call [`Records::unroute`](crate::Records::unroute) to remove the token.
    ///
    /// ```
    /// use partcomb::{Output, Partitioner};
    ///
    /// let by_case = Partitioner::from_fn(2, |key| key.iter().any(u8::is_ascii_uppercase).into())?;
    /// let mut lines = Vec::new();
    /// Output::new(&mut lines).route(by_case).write(|out| out.emit("Oslo", "1"))?;
    /// assert_eq!(lines, b"A:Oslo\t1\n");
    /// # Ok::<(), partcomb::Error>(())
    /// ```
    #[must_use]
    pub fn route(mut self, partitioner: Partitioner) -> Self {
        self.partitioner = Some(partitioner);
        self
    }

    /// Runs `task`, and then writes and flushes all that it has emitted.
    ///
    /// # Errors
    /// The task's own error, or else if writing fails, a value does not fit the combiner's operations, a key has
    /// no partition, or the [`Job`](crate::Job) is not set up for routing. The output is then incomplete.
    pub fn write<E: From<Error>>(self, task: impl FnOnce(&mut Emitter) -> Result<(), E>) -> Result<(), E> {
        let Self { mut writer, rule, combiner, partitioner, task: in_task } = self;
        let emit = |writer: &mut (dyn Write + Send)| {
            let mut emitter = Emitter::new(writer, &rule);
            task(&mut emitter)?;
            Ok(emitter.finish()?)
        };
        let combine = |writer: &mut (dyn Write + Send)| match &combiner {
            Some(combiner) => {
                connect(emit, |pipe| stage::group(combiner, Form::Partial, emitted(pipe, &rule), writer).map(drop))
            }
            None => emit(writer),
        };
        let Some(partitioner) = partitioner else { return combine(&mut writer) };
        route::check_separator(&rule)?;
        in_task.map(|task| task.check_routing(partitioner.partitions())).transpose()?;
        let placer = Placer::new(Selector::default(), partitioner);
        connect(combine, |pipe| stage::tag(emitted(pipe, &rule), placer, Tag::Route, &mut writer).map(drop))
    }
}

/// The records that a task has emitted, as the input of the next stage.
fn emitted<'a>(pipe: &'a mut (dyn Read + Send), rule: &KeyRule) -> Source<'a> {
    Lines::new(pipe).name("emitted").key_rule(rule.clone()).raw(true).source()
}

/// Receives a task's records, inside [`Output::write`].
///
/// ```
/// let mut lines = Vec::new();
/// partcomb::Output::new(&mut lines).write(|out| out.emit(b"answer", 42.to_string()))?;
/// assert_eq!(lines, b"answer\t42\n");
/// # Ok::<(), partcomb::Error>(())
/// ```
pub struct Emitter<'a> {
    writer: &'a mut (dyn Write + Send),
    rule: &'a KeyRule,
    lines: Vec<u8>,
    /// Set once a write has failed. Records were lost, so every later write must fail too.
    has_failed: bool,
}

impl<'a> Emitter<'a> {
    fn new(writer: &'a mut (dyn Write + Send), rule: &'a KeyRule) -> Self {
        Self { writer, rule, lines: Vec::new(), has_failed: false }
    }

    /// Adds a line of the key, the separator and the value.
    ///
    /// # Errors
    /// If writing fails. Also if the line would be read back as something else, because it holds a line end or
    /// the key has the wrong number of fields; only that record is then left out.
    #[inline]
    pub fn emit(&mut self, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Result<()> {
        let key = key.as_ref();
        let value = value.as_ref();
        let separator = self.rule.separator.bytes();
        let start = self.lines.len();
        self.lines.extend_from_slice(key);
        let is_plain = if let &[separator] = separator {
            self.lines.push(separator);
            self.rule.fields == 1 && !holds(key, separator) && !holds(value, b'\n')
        } else {
            self.lines.extend_from_slice(separator);
            false
        };
        self.lines.extend_from_slice(value);
        if !is_plain {
            check(self.rule, key, &self.lines[start..]).inspect_err(|_| self.lines.truncate(start))?;
        }
        self.lines.push(b'\n');
        if self.lines.len() >= BUFFER_SIZE { self.drain() } else { Ok(()) }
    }

    fn drain(&mut self) -> Result<()> {
        let earlier = || Err(std::io::Error::other("an earlier write has failed"));
        let written = if self.has_failed { earlier() } else { self.writer.write_all(&self.lines) };
        self.has_failed = written.is_err();
        self.lines.clear();
        written.map_err(Error::output)
    }

    fn finish(mut self) -> Result<()> {
        self.drain()?;
        self.writer.flush().map_err(Error::output)
    }
}

/// Whether `bytes` contains `wanted`, a CR or an LF. Most keys are too short for a vector search to pay off.
#[inline]
fn holds(bytes: &[u8], wanted: u8) -> bool {
    if bytes.len() >= 16 {
        return memchr::memchr3(wanted, b'\n', b'\r', bytes).is_some();
    }
    bytes.iter().any(|&byte| byte == wanted || byte == b'\n' || byte == b'\r')
}

fn check(rule: &KeyRule, key: &[u8], line: &[u8]) -> Result<()> {
    if holds(line, b'\n') {
        return Err(Error::data(format!("the record {} holds a line end, which would make two of it", quote(line))));
    }
    rule.check_key_survives(key, line)
}

impl fmt::Debug for Output<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Output");
        fields.field("combiner", &self.combiner).field("partitioner", &self.partitioner).finish_non_exhaustive()
    }
}

impl fmt::Debug for Emitter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Emitter").finish_non_exhaustive()
    }
}
