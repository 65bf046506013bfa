//! What an operation must provide.

use crate::error::Result;
use crate::number::{NumberError, Short};
use crate::simd::slices::{Piece, Slices};

/// What a state is printed as.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Form {
    /// A partial result, which is valid input to the same operation.
    Partial,
    Final,
}

/// Why a cell cannot be read.
#[derive(Clone, Copy, Debug)]
pub(super) enum Invalid {
    Number(NumberError),
    /// A partial of another operation, or a damaged one.
    Mark,
    /// Text that Java cannot parse as a number. This holds the name of the Java method.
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
    /// A long computation calls this now and then. It serves as a heartbeat, and may write the text out and clear it,
    /// so that a huge result is never held whole.
    pub hand_over: &'a mut (dyn FnMut(&mut Vec<u8>) -> Result<()> + Send),
}

/// An operation with a small state for each key. The operation holds the options, and a default `State` has no value
/// yet.
///
/// Three things must give the same result: adding all cells to one state, merging the states of any split of the cells,
/// and adding the printed partial results of those states.
pub(super) trait Operation: Send + 'static {
    /// What `parse` gets out of a cell.
    type Value: Copy + Default + Send;
    type State: Default + Send;

    const GROWTH: Growth = Growth { per_cell: 0, per_byte: 0 };
    /// Whether a state grows without bound as cells are added.
    const COLLECTS: bool = false;
    /// What `parse` makes of a cell that is a number, if the number alone tells. A batch of those is read at once.
    const FROM_NUMBER: Option<fn(Short) -> Self::Value> = None;

    /// Sets the place in the input of the next cells. Only called when several threads read the input.
    fn set_position(&mut self, _position: u64) {}

    fn parse(&self, key: Piece, cell: Piece) -> Result<Self::Value, Invalid>;

    /// A fast path for `parse` on a whole batch. Returns whether it has set `values`, which it does for all or none.
    #[inline(always)]
    fn parse_all(&mut self, _keys: Slices, _cells: Slices, _values: &mut Vec<Self::Value>) -> bool {
        false
    }

    fn add(&self, state: &mut Self::State, value: Self::Value, cell: Piece);

    /// A fast path for `add`, for values that leave [`Operation::heap_size`] unchanged. Returns whether it added the
    /// value.
    #[inline(always)]
    fn add_in_place(&self, _state: &mut Self::State, _value: Self::Value, _cell: Piece) -> bool {
        false
    }

    /// The same fast path for a block of values of one key. It adds all of them or none.
    #[inline(always)]
    fn add_block(&self, _state: &mut Self::State, _values: &[Self::Value; BLOCK]) -> bool {
        false
    }

    /// Starts loading the part of a state's heap that `add` will need.
    #[inline(always)]
    fn prefetch(_state: &Self::State) {}

    /// States may be merged in any order. An operation that must break ties by the order of the input keeps a position
    /// in its state, as `pick.rs` does.
    fn merge(&self, state: &mut Self::State, later: Self::State);

    fn finish(&self, state: &mut Self::State, out: &mut Out) -> Result<()>;

    /// Appends the binary form in which a state changes threads or goes to disk.
    fn pack(&self, state: &Self::State, out: &mut Vec<u8>);

    /// Takes a packed state off the front.
    fn unpack(&self, bytes: &mut &[u8]) -> Self::State;

    /// The heap memory of a state. It decides where `combine` cuts its output, so it must not depend on the order of
    /// adding and merging. An operation that collects is exempt, since `combine` runs it on one thread.
    fn heap_size(_state: &Self::State) -> usize {
        0
    }
}

/// What the allocator takes for a block of `len` bytes.
pub(super) const fn allocation(len: usize) -> usize {
    len + 32
}
