//! The one error type.

pub(crate) mod cause;
pub(crate) mod show;
pub(crate) mod suggest;

use std::{fmt, io};

use self::cause::Cause;

/// A result whose error is partcomb's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an [`Error`] is.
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
    /// An index into the records at hand. Only the pipeline knows which line that is.
    Record(usize),
    Line(String, u64),
}

impl Error {
    /// Whose fault this is.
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

    /// `action` completes "cannot …".
    pub(crate) fn io(action: impl fmt::Display, error: io::Error) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {action}: {error}"), Some(error))
    }

    pub(crate) fn output(error: io::Error) -> Self {
        Self::io("write the output", error)
    }

    /// Attaches the cause as a value. The remedy depends on the caller, who can find it from that.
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

    /// Whether whoever was to read the output has left.
    pub(crate) fn is_broken_pipe(&self) -> bool {
        self.io_error().is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Starts the message with what it is about, such as a file's name.
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    pub(crate) fn at_record(mut self, index: usize) -> Self {
        self.0.place = ErrorPlace::Record(index);
        self
    }

    /// For when the records at hand came after `count` others.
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

/// The same line, since that is what `main` prints when it returns an error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
