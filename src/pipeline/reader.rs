//! The reader under every pipeline. It turns a list of inputs into numbered chunks of whole records.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use crate::error::{Error, Result};
use crate::format::{Chunks, Input, ReadPlan, Scanner};
use crate::io::{Cancellation, Chunk, Monitor, Phase};
use crate::record::Header;
use crate::sync::{lock, lock_eagerly};

/// The inputs of a pipeline, shared by its threads. Different threads can read different inputs at once.
pub(super) struct SharedReader<'a> {
    pub plan: ReadPlan,
    monitor: &'a dyn Monitor,
    pub inputs: Vec<SharedInput<'a>>,
    header: OnceLock<Header>,
    pub cancellation: Cancellation,
    /// The total size of the chunks in all inputs' `held` queues.
    held_bytes: AtomicUsize,
}

/// One input, and how far it has been read.
pub(super) struct SharedInput<'a> {
    pub name: String,
    pub size: Option<u64>,
    is_compressed: bool,
    progress: Mutex<InputProgress<'a>>,
    lines: Mutex<LineCount>,
    /// Set once the input is open, if it has a header: the columns of the first header that its own lacks.
    pub absent_columns: OnceLock<Vec<usize>>,
}

struct InputProgress<'a> {
    state: InputState<'a>,
    next_number: u64,
    /// Chunks that were read ahead or that a `Kernel` handed back. Each has the result of reading it, which is true if
    /// more input follows. They are taken before anything new is read.
    held: VecDeque<(Chunk, Result<bool>)>,
}

enum InputState<'a> {
    Waiting(Input<'a>),
    Open(Box<dyn Chunks + 'a>),
    Ended,
}

/// Tracks line numbers within one input. A chunk's lines are counted only when it is scanned, so the number of its
/// first line is known only once all earlier chunks are done.
#[derive(Default)]
struct LineCount {
    /// The number of the first unfinished chunk. `before` is the number of lines that precede it.
    next_number: u64,
    before: u64,
    /// The line counts of later chunks that finished early, by chunk number.
    ahead: BTreeMap<u64, u64>,
}

/// The chunk that one thread is working on, with the scanner that cuts it into batches.
#[derive(Default)]
pub(super) struct CurrentChunk {
    pub chunk: Chunk,
    pub input: usize,
    /// The chunk's number within its input.
    pub number: u64,
    /// The scanner, and the index of the input that it was made for.
    pub scanner: Option<(usize, Box<dyn Scanner>)>,
}

/// The result of asking an input for its next chunk.
pub(super) enum Taken {
    /// A chunk was taken, or reading it failed.
    Chunk(Result<()>),
    /// The caller refused the chunk. It stays queued for the next call.
    Refused,
    Ended,
}

impl CurrentChunk {
    /// The chunk's position among all inputs, as one number that is higher for a later chunk.
    pub fn order(&self) -> u64 {
        (self.input as u64) << NUMBER_BITS | self.number
    }
}

const NUMBER_BITS: u32 = 40;

/// The index of the input that holds the chunk with this `order`.
pub(crate) fn input_of(order: u64) -> usize {
    (order >> NUMBER_BITS) as usize
}

impl<'a> SharedReader<'a> {
    pub fn new(inputs: Vec<Input<'a>>, plan: ReadPlan, monitor: &'a dyn Monitor) -> Self {
        let shared = |input: Input<'a>| SharedInput {
            name: input.name.clone(),
            size: input.size,
            is_compressed: input.is_compressed,
            progress: Mutex::new(InputProgress {
                state: InputState::Waiting(input),
                next_number: 0,
                held: VecDeque::new(),
            }),
            lines: Mutex::default(),
            absent_columns: OnceLock::new(),
        };
        let (header, cancellation, held_bytes) = Default::default();
        let inputs = inputs.into_iter().map(shared).collect();
        Self { plan, monitor, inputs, header, cancellation, held_bytes }
    }

    /// The header of the first input that is not blank. Opens inputs until it finds one. None if headers are off.
    pub fn first_header(&self) -> Result<Option<&Header>> {
        for shared in self.inputs.iter().take_while(|_| self.plan.options().header && self.header.get().is_none()) {
            self.open(shared, &mut lock(&shared.progress).state)?;
        }
        Ok(self.header.get())
    }

    fn open(&self, shared: &SharedInput, state: &mut InputState<'a>) -> Result<()> {
        if matches!(state, InputState::Waiting(_))
            && let InputState::Waiting(input) = std::mem::replace(state, InputState::Ended)
        {
            let chunks = input.into_chunks(&self.plan, self.header.get(), &self.cancellation)?;
            if let Some(header) = chunks.header() {
                let first = self.header.get_or_init(|| header.clone());
                shared.absent_columns.get_or_init(|| first.absent_from(header));
            }
            lock(&shared.lines).before = chunks.lines_skipped();
            *state = InputState::Open(chunks);
        }
        Ok(())
    }

    /// Fills `chunk` from an input, which is opened first if need be. Returns false at the end of the input.
    fn read(&self, shared: &SharedInput, state: &mut InputState<'a>, chunk: &mut Chunk) -> Result<bool> {
        self.open(shared, state)?;
        if let InputState::Open(chunks) = state { chunks.fill(chunk, &self.plan) } else { Ok(false) }
    }

    /// Decompresses one chunk of one of these inputs ahead of time, and queues it. Returns false if there was nothing
    /// to do: each input is busy, finished or no compressed file, or `budget` is used up.
    pub fn read_ahead(&self, inputs: impl Iterator<Item = usize>, budget: usize) -> bool {
        let candidates = inputs.map_while(|input| self.inputs.get(input));
        for shared in candidates.filter(|shared| shared.is_compressed && shared.size.is_some()) {
            let Ok(mut progress) = shared.progress.try_lock() else { continue };
            let InputProgress { state, held, .. } = &mut *progress;
            let has_more =
                !matches!(state, InputState::Ended) && held.back().is_none_or(|last| matches!(last.1, Ok(true)));
            if has_more && self.held_bytes.load(Ordering::Relaxed) < budget {
                let mut chunk = Chunk::default();
                let filled = self.read(shared, state, &mut chunk);
                self.held_bytes.fetch_add(chunk.data.len(), Ordering::Relaxed);
                held.push_back((chunk, filled));
                return true;
            }
        }
        false
    }

    /// Moves an input's next chunk into `current`, if `admits` accepts the chunk's length. After an error, the input
    /// counts as ended.
    pub fn take(&self, input: usize, current: &mut CurrentChunk, admits: impl FnOnce(usize) -> bool) -> Taken {
        let shared = &self.inputs[input];
        let InputProgress { state, next_number, held } = &mut *lock_eagerly(&shared.progress);
        (current.input, current.number) = (input, *next_number);
        let filled = match held.pop_front() {
            Some((chunk, filled)) => {
                self.held_bytes.fetch_sub(chunk.data.len(), Ordering::Relaxed);
                current.chunk = chunk;
                filled
            }
            None => self.read(shared, state, &mut current.chunk),
        };
        let (Ok(true), InputState::Open(chunks)) = (&filled, &*state) else {
            *state = InputState::Ended;
            return filled.map_or_else(|error| Taken::Chunk(Err(error)), |_| Taken::Ended);
        };
        if !admits(current.chunk.records.len()) {
            self.held_bytes.fetch_add(current.chunk.data.len(), Ordering::Relaxed);
            held.push_front((std::mem::take(&mut current.chunk), filled));
            return Taken::Refused;
        }
        if current.scanner.as_ref().is_none_or(|(scanned, _)| *scanned != input) {
            current.scanner = Some((input, chunks.scanner(self.plan.options().isa)));
        }
        *next_number += 1;
        self.monitor.progress(Phase::Reading);
        Taken::Chunk(Ok(()))
    }
}

impl SharedInput<'_> {
    /// Records that chunk `number` is finished, and had `count` lines.
    pub fn count_lines(&self, number: u64, count: u64) {
        let lines = &mut *lock(&self.lines);
        lines.ahead.insert(number, count);
        while let Some(count) = lines.ahead.remove(&lines.next_number) {
            lines.before += count;
            lines.next_number += 1;
        }
    }

    /// The line number at which the first unfinished chunk starts.
    pub fn first_line(&self) -> u64 {
        lock(&self.lines).before + 1
    }

    /// Gives an error this input's name and a line number. The error's record index must count lines from the start of
    /// the first unfinished chunk.
    pub fn locate(&self, error: Error) -> Error {
        error.located(&self.name, self.first_line())
    }
}
