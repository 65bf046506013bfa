//! Zlib for one record at a time, which is Hadoop's default in a SequenceFile. A new encoder or
//! decoder for each would cost more than the work.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

const ROOM: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct ShortZlib {
    encoder: Option<Compress>,
    decoder: Option<Decompress>,
    room: Vec<u8>,
}

impl ShortZlib {
    /// None if the stream would not be short.
    pub fn encode(&mut self, plain: &[u8]) -> Option<&[u8]> {
        if plain.len() > ROOM {
            return None;
        }
        let encoder = self.encoder.get_or_insert_with(|| Compress::new(Compression::default(), true));
        encoder.reset();
        self.room.resize(ROOM, 0);
        let status = encoder.compress(plain, &mut self.room, FlushCompress::Finish).ok()?;
        (status == Status::StreamEnd).then(|| &self.room[..encoder.total_out() as usize])
    }

    /// None unless it is just one short and sound stream.
    pub fn decode(&mut self, stream: &[u8]) -> Option<&[u8]> {
        let decoder = self.decoder.get_or_insert_with(|| Decompress::new(true));
        decoder.reset(true);
        self.room.resize(ROOM, 0);
        let status = decoder.decompress(stream, &mut self.room, FlushDecompress::Finish).ok()?;
        let is_whole = status == Status::StreamEnd && decoder.total_in() == stream.len() as u64;
        is_whole.then(|| &self.room[..decoder.total_out() as usize])
    }
}
