//! The one error type.

pub(crate) mod cause;
pub(crate) mod show;
pub(crate) mod suggest;

use std::{fmt, io};

use self::cause::Cause;

/// A result whose error is partcomb's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The options are wrong, or contradict each other.
    Usage,
    /// The input is wrong, or is something on which Java throws.
    Data,
    /// Reading or writing failed.
    Io,
}

/// A failure. It prints as one line: the input and line number, what is wrong, and the text at fault.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    place: ErrorPlace,
    io: Option<io::Error>,
    cause: Option<Cause>,
}

enum ErrorPlace {
    Nowhere,
    /// An index into the current batch or chunk. The pipeline later turns it into a line number.
    Record(usize),
    Line(String, u64),
}

impl Error {
    /// Whether the options, the data, or reading and writing are at fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The line at fault, counted from 1 in its input.
    pub fn line(&self) -> Option<u64> {
        match self.0.place {
            ErrorPlace::Line(_, line) => Some(line),
            _ => None,
        }
    }

    /// The failed read or write behind an [`ErrorKind::Io`].
    pub fn io_error(&self) -> Option<&io::Error> {
        self.0.io.as_ref()
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String, io: Option<io::Error>) -> Self {
        Self(Box::new(Details { kind, message, place: ErrorPlace::Nowhere, io, cause: None }))
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message.into(), None)
    }

    pub(crate) fn data(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Data, message.into(), None)
    }

    /// An I/O error with the message "cannot ACTION: ERROR".
    pub(crate) fn io(action: impl fmt::Display, error: io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {action}: {error}"), Some(error))
    }

    pub(crate) fn output(error: io::Error) -> Self {
        Self::io("write the output", error)
    }

    /// Attaches a cause. Callers can match on it, and the executable prints the remedy that belongs to it.
    pub(crate) fn because(mut self, cause: impl Into<Cause>) -> Self {
        self.0.cause = Some(cause.into());
        self
    }

    pub(crate) fn cause(&self) -> Option<&Cause> {
        self.0.cause.as_ref()
    }

    /// The error as the executable prints it: the message, and then the remedy if there is one.
    pub(crate) fn with_remedy(&self) -> String {
        match self.cause().and_then(Cause::remedy) {
            Some(remedy) => format!("{self}; {remedy}"),
            None => self.to_string(),
        }
    }

    pub(crate) fn is_due_to(&self, cause: impl Into<Cause>) -> bool {
        self.0.cause == Some(cause.into())
    }

    /// Whether a write failed because the reader of the pipe has gone.
    pub(crate) fn is_broken_pipe(&self) -> bool {
        self.io_error().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Puts `subject`, such as a file's name, in front of the message.
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// Marks the error as belonging to the record at this index of the current batch.
    pub(crate) fn at_record(mut self, index: usize) -> Self {
        self.0.place = ErrorPlace::Record(index);
        self
    }

    /// Adds `count` to the error's record index, for a batch that came after `count` other records.
    pub(crate) fn after_records(self, count: usize) -> Self {
        match self.record() {
            Some(index) => self.at_record(count + index),
            None => self,
        }
    }

    pub(crate) fn record(&self) -> Option<usize> {
        match self.0.place {
            ErrorPlace::Record(index) => Some(index),
            _ => None,
        }
    }

    /// Turns the index of [`Error::at_record`], which must count lines from `first_line`, into a line of `input`.
    pub(crate) fn located(self, input: &str, first_line: u64) -> Self {
        match self.record() {
            Some(lines) => self.at_line(input, first_line + lines as u64),
            None => self,
        }
    }

    pub(crate) fn at_line(mut self, input: &str, line: u64) -> Self {
        self.0.place = ErrorPlace::Line(input.to_owned(), line);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let ErrorPlace::Line(input, line) = &self.0.place {
            write!(f, "{input}:{line}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

/// Prints the same line as `Display`, because a `main` that returns an error prints its `Debug` form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
