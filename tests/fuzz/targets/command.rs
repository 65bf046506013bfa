//! Runs commands inside the fuzzer's process, which reaches the parsers that the library does not export.

use std::io::{Read, Seek};
use std::process::ExitCode;
use std::sync::LazyLock;

use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// Runs `partcomb WORD... FILE` on a file that holds `input`. Gives the output, as an error if it failed.
pub fn run(words: &[&str], input: &[u8]) -> Result<Vec<u8>, Vec<u8>> {
    run_words(&[words, &["--threads=1", "--max-line=1M", &write("part-00000", input)]].concat())
}

/// Gives the path of a file that holds `content`.
pub fn write(name: &str, content: &[u8]) -> String {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, content).unwrap();
    path.to_str().unwrap().to_owned()
}

/// Runs `partcomb WORD...`.
pub fn run_words(words: &[&str]) -> Result<Vec<u8>, Vec<u8>> {
    let mut stdout = tempfile::tempfile().unwrap();
    rustix::stdio::dup2_stdout(&stdout).unwrap();
    let status = partcomb::cli::run_with(["partcomb"].iter().chain(words).map(Into::into));

    let mut output = Vec::new();
    stdout.rewind().and_then(|()| stdout.read_to_end(&mut output)).unwrap();
    if status == ExitCode::SUCCESS { Ok(output) } else { Err(output) }
}

pub fn pick<T: Copy>(choices: &[T], byte: u8) -> T {
    choices[usize::from(byte) % choices.len()]
}
