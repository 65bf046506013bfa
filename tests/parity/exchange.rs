//! A command, its input, and what an oracle says it must do. The committed sample is a list of these.

// The parity tests write the sample, and the executable's tests read it.
#![allow(dead_code)]

use std::fmt;

use bstr::{ByteSlice, ByteVec};

use crate::common::Shell;

pub const SAMPLE: &str = "tests/data/oracle-sample.txt";

pub struct Exchange {
    pub command: String,
    pub input: Vec<u8>,
    pub output: Vec<u8>,
    /// The exit status, and a word of the message.
    pub failure: Option<(i32, String)>,
}

impl Exchange {
    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Self {
        let field = |mark| text.lines().find_map(|line| line.strip_prefix(mark));
        let bytes = |mark| Vec::unescape_bytes(field(mark).unwrap_or_default().trim_start());
        let failure = field("! ").map(|failure| failure.split_once(' ').unwrap());
        Self {
            command: field("$ ").unwrap().to_owned(),
            input: bytes("<"),
            output: bytes(">"),
            failure: failure.map(|(status, word)| (status.parse().unwrap(), word.to_owned())),
        }
    }

    /// Runs the command with the vector code, and without.
    pub fn check(&self, shell: &Shell) {
        // An emulator takes half a second to start, and is there for the vector kernels.
        let is_emulated = std::env::var_os("PARTCOMB_UNDER_TEST").is_some();
        for portable in 0..=u8::from(!is_emulated) {
            let outcome = shell.pipe(&format!("export PARTCOMB_PORTABLE={portable}; {}", self.command), &self.input);
            match &self.failure {
                Some((status, word)) => outcome.says(*status, &[word]),
                None => _ = outcome.succeeds(),
            }
            assert_same_lines(&outcome.stdout, &self.output, &format!("portable={portable} {}", self.command));
        }
    }
}

impl fmt::Display for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "$ {}", self.command)?;
        for (mark, bytes) in [('<', &self.input), ('>', &self.output)] {
            if !bytes.is_empty() {
                writeln!(f, "{mark} {}", escape(bytes))?;
            }
        }
        self.failure.iter().try_for_each(|(status, word)| writeln!(f, "! {status} {word}"))
    }
}

/// Printable ASCII without spaces or quotes, which bash's `$'…'` and `unescape_bytes` both read.
pub fn escape(bytes: &[u8]) -> String {
    let escaped = |&byte: &u8| match byte {
        b'\n' => r"\n".to_owned(),
        b'\t' => r"\t".to_owned(),
        b'!'..=b'~' if !br"\'".contains(&byte) => char::from(byte).to_string(),
        _ => format!(r"\x{byte:02x}"),
    };
    bytes.iter().map(escaped).collect()
}

/// Shows the first line that differs, and not megabytes of output.
#[track_caller]
pub fn assert_same_lines(ours: &[u8], expected: &[u8], context: &str) {
    for (index, (ours, expected)) in ours.lines_with_terminator().zip(expected.lines_with_terminator()).enumerate() {
        assert_eq!(ours.as_bstr(), expected.as_bstr(), "line {} of {context}", index + 1);
    }
    assert_eq!(ours.len(), expected.len(), "the length of the output of {context}");
}
