//! The cells of one record that the reader has already found to be sound.

use crate::format::Dialect;

/// Each as it is written.
pub(super) fn split<'a>(dialect: &Dialect, record: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    let mut rest = Some(record);
    std::iter::from_fn(move || {
        let text = rest?;
        let mut is_open = dialect.is_quoted(text);
        let starts_quoted = is_open;
        let mut counted = 1;
        let is_outside = |&at: &usize| {
            if starts_quoted {
                is_open ^= memchr::memchr_iter(b'"', &text[counted..at]).count() % 2 == 1;
                counted = at;
            }
            !is_open
        };
        let end = dialect.separator.positions(text).find(is_outside);
        rest = end.map(|end| &text[end + dialect.separator.len()..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

/// A CSV record with only the quotes that it needs, so that it does not matter which program wrote it.
pub(super) fn requoted<'a>(dialect: &Dialect, record: &[u8], room: &'a mut Vec<u8>) -> &'a [u8] {
    room.clear();
    for cell in split(dialect, record) {
        let is_plain = |content: &[u8]| memchr::memchr(b'"', content).is_none();
        match cell {
            _ if is_plain(cell) => room.extend_from_slice(cell),
            [b'"', content @ .., b'"'] if is_plain(content) => dialect.write_cell(content, room),
            [b'"', ..] => room.extend_from_slice(cell),
            _ => dialect.write_cell(cell, room),
        }
        room.extend_from_slice(dialect.separator.bytes());
    }
    &room[..room.len() - dialect.separator.len()]
}
