//! Counts distinct values on disk, so that one key can have more of them than memory holds.
//!
//! Each pair of a key and a value is spilled as one sort key, and the merge brings equal pairs
//! together. A zero byte in the key is written as `00 01` and the key ends with `00 00`, which
//! keeps the keys in their own order.

use bstr::ByteSlice;

use super::output::Output;
use crate::combine::Printer;
use crate::error::Result;
use crate::sort::Spill;

const ZERO: &[u8] = b"\0";
const ESCAPED_ZERO: &[u8] = b"\0\x01";
const KEY_END: &[u8] = b"\0\0";

/// `values` are in order, one a line.
pub(super) fn spill(key: &[u8], values: &[u8], spill: &mut Spill) -> Result<()> {
    let mut pair = key.replace(ZERO, ESCAPED_ZERO);
    pair.extend_from_slice(KEY_END);
    let key_len = pair.len();
    values.split(|&byte| byte == b'\n').try_for_each(|value| {
        pair.truncate(key_len);
        pair.extend_from_slice(value);
        spill.push(&pair, &[])
    })
}

/// Returns the lines written.
pub(super) fn count(spill: Spill, memory: usize, mut printer: Printer, output: &mut Output) -> Result<u64> {
    let mut print = |key: &[u8], count: u64| {
        if let Some(key) = key.strip_suffix(KEY_END) {
            printer.print_value(&key.replace(ESCAPED_ZERO, ZERO), itoa::Buffer::new().format(count).as_bytes())?;
        }
        output.drain_if_full(&mut printer.text)
    };
    let (mut last, mut key_len, mut count) = (Vec::new(), 0, 0);
    spill.merge(memory, |pair, _| {
        if key_len == 0 || !pair.starts_with(&last[..key_len]) {
            print(&last[..key_len], count)?;
            (key_len, count) = (pair.find(KEY_END).map_or(0, |end| end + KEY_END.len()), 0);
        }
        count += u64::from(pair != last);
        pair.clone_into(&mut last);
        Ok(())
    })?;
    print(&last[..key_len], count)?;
    output.drain(&mut printer.text)?;
    Ok(printer.lines)
}
