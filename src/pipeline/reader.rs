//! The one reader: a list of inputs, as numbered chunks of whole records.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use crate::error::{Error, Result};
use crate::format::{Chunks, Input, ReadPlan, Scanner};
use crate::io::{Cancellation, Chunk, Monitor, Phase};
use crate::record::Header;
use crate::sync::{lock, lock_eagerly};

/// Different inputs can be read by different threads at once.
pub(super) struct SharedReader<'a> {
    pub plan: ReadPlan,
    monitor: &'a dyn Monitor,
    pub inputs: Vec<SharedInput<'a>>,
    header: OnceLock<Header>,
    pub cancellation: Cancellation,
    /// The memory of the chunks that inputs hold.
    held_bytes: AtomicUsize,
}

/// One input, and how far it has got.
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
    /// Chunks that were read before their turn or turned away, each with what its reading returned.
    held: VecDeque<(Chunk, Result<bool>)>,
}

enum InputState<'a> {
    Waiting(Input<'a>),
    Open(Box<dyn Chunks + 'a>),
    Ended,
}

/// A chunk's lines are counted as it is scanned, so its first line is known only once those before it are done.
#[derive(Default)]
struct LineCount {
    /// The first chunk that is not done, and the lines before it.
    next_number: u64,
    before: u64,
    /// The lines of the chunks that were done out of turn.
    ahead: BTreeMap<u64, u64>,
}

/// A thread's chunk, with what it needs to scan it.
#[derive(Default)]
pub(super) struct ChunkInHand {
    pub chunk: Chunk,
    pub input: usize,
    /// The chunk's number within its input.
    pub number: u64,
    /// The scanner, and the input for which it was made.
    pub scanner: Option<(usize, Box<dyn Scanner>)>,
}

pub(super) enum Taken {
    /// A chunk, or an error in its place.
    Chunk(Result<()>),
    /// The chunk was not admitted, and is kept.
    Refused,
    Ended,
}

impl ChunkInHand {
    /// A number that rises with the chunk's place in the inputs.
    pub fn order(&self) -> u64 {
        (self.input as u64) << NUMBER_BITS | self.number
    }
}

const NUMBER_BITS: u32 = 40;

/// The input that has the chunk of this order.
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

    /// The first input's header, if they have headers and are not all blank.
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

    /// False at the end of the input.
    fn read(&self, shared: &SharedInput, state: &mut InputState<'a>, chunk: &mut Chunk) -> Result<bool> {
        self.open(shared, state)?;
        if let InputState::Open(chunks) = state { chunks.fill(chunk, &self.plan) } else { Ok(false) }
    }

    /// Decompresses a chunk of one of these inputs before its turn, unless each is busy or done, or `budget` is used up.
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

    /// Puts an input's next chunk into the thread's hands, if `admits` takes its length. An input ends with its first error.
    pub fn take(&self, input: usize, in_hand: &mut ChunkInHand, admits: impl FnOnce(usize) -> bool) -> Taken {
        let shared = &self.inputs[input];
        let InputProgress { state, next_number, held } = &mut *lock_eagerly(&shared.progress);
        (in_hand.input, in_hand.number) = (input, *next_number);
        let filled = match held.pop_front() {
            Some((chunk, filled)) => {
                self.held_bytes.fetch_sub(chunk.data.len(), Ordering::Relaxed);
                in_hand.chunk = chunk;
                filled
            }
            None => self.read(shared, state, &mut in_hand.chunk),
        };
        let (Ok(true), InputState::Open(chunks)) = (&filled, &*state) else {
            *state = InputState::Ended;
            return filled.map_or_else(|error| Taken::Chunk(Err(error)), |_| Taken::Ended);
        };
        if !admits(in_hand.chunk.records.len()) {
            self.held_bytes.fetch_add(in_hand.chunk.data.len(), Ordering::Relaxed);
            held.push_front((std::mem::take(&mut in_hand.chunk), filled));
            return Taken::Refused;
        }
        if in_hand.scanner.as_ref().is_none_or(|(scanned, _)| *scanned != input) {
            in_hand.scanner = Some((input, chunks.scanner(self.plan.options().isa)));
        }
        *next_number += 1;
        self.monitor.progress(Phase::Reading);
        Taken::Chunk(Ok(()))
    }
}

impl SharedInput<'_> {
    /// Notes that a chunk has been dealt with.
    pub fn count_lines(&self, number: u64, count: u64) {
        let lines = &mut *lock(&self.lines);
        lines.ahead.insert(number, count);
        while let Some(count) = lines.ahead.remove(&lines.next_number) {
            lines.before += count;
            lines.next_number += 1;
        }
    }

    /// The first line of the first chunk that has not been dealt with.
    pub fn first_line(&self) -> u64 {
        lock(&self.lines).before + 1
    }

    /// Gives an error that counts lines from that chunk's start its place in the input.
    pub fn locate(&self, error: Error) -> Error {
        error.located(&self.name, self.first_line())
    }
}
