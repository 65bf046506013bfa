//! Holds the vector path over many lines to the scalar one for one key.

use std::io::Read;

use partcomb::{KeyRule, Lines, Partitioner};

/// The text arrives in two reads, cut at `cut`.
pub fn compare(text: &[u8], cut: usize, separator: &[u8], fields: usize, partitioner: &Partitioner) {
    let Ok(rule) = KeyRule::new(separator, fields) else { return };
    let (head, tail) = text.split_at(cut % (text.len() + 1));
    let mut out = Vec::new();
    let result =
        partcomb::partition(Lines::new(head.chain(tail)).raw(true).key_rule(rule.clone()), partitioner, &mut out);

    let (mut rest, mut expected) = (text, Vec::new());
    while !rest.is_empty() {
        let end = rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len());
        let Ok(partition) = partitioner.partition(rule.split(&rest[..end]).0) else { break };
        expected.extend([partition.to_string().as_bytes(), separator, &rest[..end], b"\n"].concat());
        rest = &rest[(end + 1 + usize::from(rest[end..].starts_with(b"\r\n"))).min(rest.len())..];
    }
    assert_eq!((out, result.is_ok()), (expected, rest.is_empty()));
}
