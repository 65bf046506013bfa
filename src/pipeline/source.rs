//! The one reader: a list of inputs, as numbered chunks of whole records.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use crate::error::{Error, Result};
use crate::format::{Chunks, Input, Reading, Scanner, SourceOptions};
use crate::io::{Cancellation, Chunk, Monitor};
use crate::record::Header;
use crate::sync::{lock, lock_eagerly};

/// Different inputs can be read by different threads at once.
pub(crate) struct Source<'a> {
    pub options: SourceOptions,
    monitor: &'a dyn Monitor,
    pub(super) inputs: Vec<SharedInput<'a>>,
    header: OnceLock<Header>,
    fits_first_header: bool,
    pub(super) cancellation: Cancellation,
    /// The memory of the chunks that inputs hold.
    held_bytes: AtomicUsize,
}

/// One input, and how far it has got.
pub(super) struct SharedInput<'a> {
    pub name: String,
    pub size: Option<u64>,
    is_compressed: bool,
    reader: Mutex<Reader<'a>>,
    lines: Mutex<Lines>,
}

struct Reader<'a> {
    state: State<'a>,
    next_number: u64,
    /// Chunks that were read before their turn or turned away, each with what its reading returned.
    held: VecDeque<(Chunk, Result<bool>)>,
}

enum State<'a> {
    Waiting(Input<'a>),
    Open(Box<dyn Chunks + 'a>),
    Ended,
}

/// A chunk's lines are counted as it is scanned, so its first line is known only once those before it are done.
#[derive(Default)]
struct Lines {
    /// The first chunk that is not done, and the lines before it.
    next_number: u64,
    before: u64,
    /// The lines of the chunks that were done out of turn.
    ahead: BTreeMap<u64, u64>,
}

/// A thread's chunk, with what it needs to scan it.
#[derive(Default)]
pub(super) struct Desk {
    pub chunk: Chunk,
    pub input: usize,
    /// The chunk's, within its input.
    pub number: u64,
    /// With the input that it is for.
    pub scanner: Option<(usize, Box<dyn Scanner>)>,
}

pub(super) enum Taken {
    /// A chunk, or an error in its place.
    Chunk(Result<()>),
    /// The chunk was not admitted, and is kept.
    Refused,
    Ended,
}

impl Desk {
    /// It rises with the chunk's place in the inputs.
    pub fn order(&self) -> u64 {
        (self.input as u64) << NUMBER_BITS | self.number
    }
}

const NUMBER_BITS: u32 = 40;

/// The input that has the chunk of this order.
#[cfg(feature = "cli")]
pub(crate) fn input_of(order: u64) -> usize {
    (order >> NUMBER_BITS) as usize
}

impl<'a> Source<'a> {
    pub(super) fn new(inputs: Vec<Input<'a>>, options: SourceOptions, monitor: &'a dyn Monitor) -> Self {
        let feed = |input: Input<'a>| SharedInput {
            name: input.name.clone(),
            size: input.size,
            is_compressed: input.is_compressed,
            reader: Mutex::new(Reader { state: State::Waiting(input), next_number: 0, held: VecDeque::new() }),
            lines: Mutex::default(),
        };
        let (header, cancellation, held_bytes) = Default::default();
        let inputs = inputs.into_iter().map(feed).collect();
        Self { options, monitor, inputs, header, fits_first_header: false, cancellation, held_bytes }
    }

    #[cfg(feature = "cli")]
    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    /// The line to write above the records. Later inputs are then rearranged to fit it.
    pub fn header(&mut self) -> Result<Option<&[u8]>> {
        self.fits_first_header = true;
        Ok(self.first_header()?.filter(|_| self.options.passes_header_on).map(|header| &header.line[..]))
    }

    /// The first header, for a stage that reads only the selected cells. Later inputs are rearranged to
    /// fit it only if one of those is found by its position.
    pub fn header_of_cells(&mut self) -> Result<Option<&Header>> {
        self.fits_first_header = self.options.selection.has_positions();
        Ok(self.first_header()?.filter(|_| self.options.passes_header_on))
    }

    /// The first input's header, if they have headers and are not all blank.
    pub fn first_header(&self) -> Result<Option<&Header>> {
        for feed in self.inputs.iter().take_while(|_| self.options.header && self.header.get().is_none()) {
            self.open(feed, &mut lock(&feed.reader).state)?;
        }
        Ok(self.header.get())
    }

    fn open(&self, feed: &SharedInput, state: &mut State<'a>) -> Result<()> {
        if matches!(state, State::Waiting(_))
            && let State::Waiting(input) = std::mem::replace(state, State::Ended)
        {
            let chunks = input.into_chunks(Reading {
                options: &self.options,
                cancellation: &self.cancellation,
                first_header: self.header.get(),
                fits_first_header: self.fits_first_header,
            })?;
            if let Some(header) = chunks.header() {
                self.header.get_or_init(|| header.clone());
            }
            lock(&feed.lines).before = chunks.lines_skipped();
            *state = State::Open(chunks);
        }
        Ok(())
    }

    /// False at the end of the input.
    fn read(&self, feed: &SharedInput, state: &mut State<'a>, chunk: &mut Chunk) -> Result<bool> {
        self.open(feed, state)?;
        if let State::Open(chunks) = state { chunks.fill(chunk, &self.options) } else { Ok(false) }
    }

    /// Decompresses a chunk of one of these inputs before its turn, unless each is busy or done, or `budget` is used up.
    pub(super) fn read_ahead(&self, inputs: impl Iterator<Item = usize>, budget: usize) -> bool {
        let feeds = inputs.map_while(|input| self.inputs.get(input));
        for feed in feeds.filter(|feed| feed.is_compressed && feed.size.is_some()) {
            let Ok(mut reader) = feed.reader.try_lock() else { continue };
            let Reader { state, held, .. } = &mut *reader;
            let has_more = !matches!(state, State::Ended) && held.back().is_none_or(|last| matches!(last.1, Ok(true)));
            if has_more && self.held_bytes.load(Ordering::Relaxed) < budget {
                let mut chunk = Chunk::default();
                let filled = self.read(feed, state, &mut chunk);
                self.held_bytes.fetch_add(chunk.data.len(), Ordering::Relaxed);
                held.push_back((chunk, filled));
                return true;
            }
        }
        false
    }

    /// Puts an input's next chunk on the desk, if `admits` takes its length. An input ends with its first error.
    pub(super) fn take(&self, input: usize, desk: &mut Desk, admits: impl FnOnce(usize) -> bool) -> Taken {
        let feed = &self.inputs[input];
        let Reader { state, next_number, held } = &mut *lock_eagerly(&feed.reader);
        (desk.input, desk.number) = (input, *next_number);
        let filled = match held.pop_front() {
            Some((chunk, filled)) => {
                self.held_bytes.fetch_sub(chunk.data.len(), Ordering::Relaxed);
                desk.chunk = chunk;
                filled
            }
            None => self.read(feed, state, &mut desk.chunk),
        };
        let (Ok(true), State::Open(chunks)) = (&filled, &*state) else {
            *state = State::Ended;
            return filled.map_or_else(|error| Taken::Chunk(Err(error)), |_| Taken::Ended);
        };
        if !admits(desk.chunk.records.len()) {
            self.held_bytes.fetch_add(desk.chunk.data.len(), Ordering::Relaxed);
            held.push_front((std::mem::take(&mut desk.chunk), filled));
            return Taken::Refused;
        }
        if desk.scanner.as_ref().is_none_or(|(scanned, _)| *scanned != input) {
            desk.scanner = Some((input, chunks.scanner(self.options.isa)));
        }
        *next_number += 1;
        self.monitor.progress("reading");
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

    /// That of the first chunk that has not been dealt with.
    pub fn first_line(&self) -> u64 {
        lock(&self.lines).before + 1
    }

    /// Gives an error that counts lines from that chunk's start its place in the input.
    pub fn locate(&self, error: Error) -> Error {
        match error.record() {
            Some(lines) => error.at_line(&self.name, self.first_line() + lines as u64),
            None => error,
        }
    }
}
