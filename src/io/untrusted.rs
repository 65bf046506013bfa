//! Contains a decoder that trusts its input.
//!
//! On a damaged file, such a decoder may panic, or allocate whatever a length field claims. The caller can catch
//! neither: a release build aborts on a panic, and an allocation returns no error. So the thread records which input
//! it is decoding, and the executable's panic hook and allocator ask here whether that input is to blame.

use std::cell::RefCell;
use std::sync::Arc;

use crate::error::Error;

/// No allocation of up to this size is ever blamed on an input, which keeps the allocator's usual path to one comparison.
pub(crate) const ALWAYS_ALLOWED: usize = 16 << 20;

/// An input that may lead its decoder astray. Both errors name the input.
pub(crate) trait UntrustedInput {
    /// The error to end with, if the decoder may not have so many bytes at once.
    fn refuse_allocation(&self, bytes: usize) -> Option<Error>;

    fn explain_panic(&self, message: &str) -> Error;
}

thread_local! {
    static CURRENT: RefCell<Option<Arc<dyn UntrustedInput>>> = const { RefCell::new(None) };
}

/// Runs `decode`, and blames `input` for a panic or an oversized allocation on this thread meanwhile.
#[cfg_attr(not(feature = "parquet"), expect(dead_code))]
pub(crate) fn decoding<T>(input: Arc<dyn UntrustedInput>, decode: impl FnOnce() -> T) -> T {
    let outer = CURRENT.replace(Some(input));
    let result = decode();
    CURRENT.set(outer);
    result
}

pub(crate) fn blame_panic(message: &str) -> Option<Error> {
    current().map(|input| input.explain_panic(message))
}

#[inline(always)]
pub(crate) fn blame_allocation(bytes: usize) -> Option<Error> {
    if bytes <= ALWAYS_ALLOWED { None } else { current()?.refuse_allocation(bytes) }
}

fn current() -> Option<Arc<dyn UntrustedInput>> {
    CURRENT.try_with(|input| input.borrow().clone()).ok()?
}
