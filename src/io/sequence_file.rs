//! Reads the SequenceFile in which Hadoop keeps `TotalOrderPartitioner`'s split points.

use crate::error::{Error, Result};

pub(crate) const MAGIC: &[u8] = b"SEQ\x06";
const SYNC_LEN: usize = 16;

/// The keys of a file with `Text` keys. Record compression leaves them plain.
pub(crate) fn text_keys(file: &[u8]) -> Result<Vec<&[u8]>> {
    let mut cursor = Cursor(file);
    cursor.take(MAGIC.len())?;
    let (key_class, _value_class) = (cursor.text()?, cursor.text()?);
    if key_class != b"org.apache.hadoop.io.Text" {
        return Err(Error::data("the SequenceFile's keys are not Text; give --split-points a text file"));
    }
    match cursor.take(2)? {
        [0, 0] => {}
        [_, 0] => _ = cursor.text()?,
        _ => return Err(Error::data("the SequenceFile is block-compressed; give --split-points a text file")),
    }
    for _metadata in 0..2 * u64::from(cursor.int()?) {
        cursor.text()?;
    }
    cursor.take(SYNC_LEN)?;

    let mut keys = Vec::new();
    while !cursor.0.is_empty() {
        match cursor.int()? {
            u32::MAX => _ = cursor.take(SYNC_LEN)?,
            record_len => {
                let _key_len = cursor.int()?;
                keys.push(Cursor(cursor.take(record_len as usize)?).text()?);
            }
        }
    }
    Ok(keys)
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or_else(|| Error::data("the SequenceFile is cut off or damaged; write it again"))
    }

    fn number(&mut self, len: usize) -> Result<u64> {
        Ok(self.take(len)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn int(&mut self) -> Result<u32> {
        Ok(self.number(4)? as u32)
    }

    /// A length in Hadoop's variable-length form, and that many bytes.
    fn text(&mut self) -> Result<&'a [u8]> {
        let len = match self.number(1)? {
            short @ ..0x80 => short,
            marker @ 0x8c..0x90 => self.number(0x90 - marker as usize)?,
            _negative => u64::MAX,
        };
        self.take(len as usize)
    }
}
