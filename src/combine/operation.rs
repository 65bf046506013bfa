//! What an operation must provide.

use crate::error::Result;
use crate::number::NumberError;
use crate::simd::slices::Piece;
use crate::sort::Resources;

/// What a state is printed as.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Form {
    /// Input for the same operation. Several lines stand for several records.
    Partial,
    Final,
}

/// Why a cell cannot be read.
#[derive(Clone, Copy, Debug)]
pub(super) enum Invalid {
    Number(NumberError),
    /// A partial of another operation, or a damaged one.
    Mark,
    /// Not a number to Java, which names the method here.
    JavaNumber(&'static str),
    AggregateType,
}

/// An upper bound on the heap that adding one cell can take.
#[derive(Clone, Copy, Default)]
pub(super) struct Growth {
    pub per_cell: usize,
    pub per_byte: usize,
}

/// The values that [`Operation::add_block`] takes at once.
pub(super) const BLOCK: usize = 16;

/// Where a result is printed.
pub(super) struct Out<'a> {
    pub form: Form,
    pub text: &'a mut Vec<u8>,
    /// Long work calls this now and then with the text. It shows a sign of life, and may take the
    /// text away, so that a giant result is never held whole.
    pub hand_over: &'a mut (dyn FnMut(&mut Vec<u8>) -> Result<()> + Send),
}

/// One operation. It holds the options; each key has only a `State`, whose default has no value yet.
///
/// Merging the states of some cells, and adding their printed partial, must both equal adding those cells.
pub(super) trait Operation: Send + 'static {
    /// What `parse` gets out of a cell.
    type Value: Copy + Default + Send;
    type State: Default + Send;

    const GROWTH: Growth = Growth { per_cell: 0, per_byte: 0 };
    /// Whether a state grows without bound as cells are added.
    const COLLECTS: bool = false;
    /// What `parse` makes of a cell of plain digits, if their number alone tells. A batch of those is read at once.
    const FROM_DIGITS: Option<fn(u32) -> Self::Value> = None;

    /// Says where in the input the next cells are, if threads take turns at it.
    fn set_position(&mut self, _position: u64) {}

    fn parse(&self, key: Piece, cell: Piece) -> Result<Self::Value, Invalid>;

    fn add(&self, state: &mut Self::State, value: Self::Value, cell: Piece);

    /// A short cut to `add`, for values that leave the state's heap as it is. False if it was not taken.
    #[inline(always)]
    fn add_in_place(&self, _state: &mut Self::State, _value: Self::Value) -> bool {
        false
    }

    /// The same short cut for many values of one key. It takes all of them or none.
    #[inline(always)]
    fn add_block(&self, _state: &mut Self::State, _values: &[Self::Value; BLOCK]) -> bool {
        false
    }

    /// Starts loading the part of a state's heap that `add` will need.
    #[inline(always)]
    fn prefetch(_state: &Self::State) {}

    /// Only an operation that holds its values in order gets states in the order of the input. Any other that
    /// must break ties by that order keeps a position in its state, as `pick.rs` does.
    fn merge(&self, state: &mut Self::State, later: Self::State);

    fn finish(&self, state: &mut Self::State, out: &mut Out) -> Result<()>;

    /// Appends the binary form in which a state changes threads or goes to disk. Where that would
    /// take more than `size`, it may append a piece and return where the next one starts. A piece
    /// cannot be printed until it has been merged with the others, in their order.
    fn pack(&self, state: &Self::State, start: usize, size: usize, out: &mut Vec<u8>) -> Option<usize>;

    /// Takes a state, or a piece of one, off the front.
    fn unpack(&self, bytes: &mut &[u8]) -> Self::State;

    /// Moves what a state has collected to disk, if it can be finished from there.
    fn spill(&self, _state: &mut Self::State, _resources: &Resources) -> Result<()> {
        Ok(())
    }

    /// The size decides where `combine` cuts its output. So unless the operation collects, and runs on one
    /// thread there, it may not depend on the order of adding and merging.
    fn heap_size(_state: &Self::State) -> usize {
        0
    }
}

/// What the allocator takes for a block of `len` bytes.
pub(super) const fn allocation(len: usize) -> usize {
    len + 32
}
