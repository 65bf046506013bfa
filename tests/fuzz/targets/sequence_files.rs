//! SequenceFiles. The first bytes choose a valid header, which the fuzzer would be slow to find.
#![no_main]

mod command;

use command::{pick, run};

const CLASSES: [&str; 13] = [
    "io.Text",
    "io.BytesWritable",
    "typedbytes.TypedBytesWritable",
    "io.NullWritable",
    "io.BooleanWritable",
    "io.ByteWritable",
    "io.ShortWritable",
    "io.IntWritable",
    "io.VIntWritable",
    "io.LongWritable",
    "io.VLongWritable",
    "io.FloatWritable",
    "io.DoubleWritable",
];
const MARKER: [u8; 16] = [7; 16];

fn class(name: &str) -> Vec<u8> {
    let name = format!("org.apache.hadoop.{name}");
    [&[name.len() as u8], name.as_bytes()].concat()
}

/// One of a block's four buffers, with its length.
fn buffer(plain: &[u8]) -> Vec<u8> {
    let chunk = snap::raw::Encoder::new().compress_vec(plain).unwrap();
    let lens = [plain.len(), chunk.len()].map(|len| (len as u32).to_be_bytes());
    let stream = if plain.is_empty() { vec![0; 4] } else { [lens.as_flattened(), &chunk].concat() };
    [&[0x8c][..], &(stream.len() as u32).to_be_bytes(), &stream].concat()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [key, value, layout, count, ref body @ ..] = *input else { return };
    let mut file = [&b"SEQ\x06"[..], &class(pick(&CLASSES, key)), &class(pick(&CLASSES, value))].concat();
    let (codec, end) = (class("io.compress.SnappyCodec"), [&[0; 4][..], &MARKER].concat());
    let block = [&[1, 1][..], &codec, &end, &[0xff; 4], &MARKER, &[count]].concat();
    file.extend(match layout % 5 {
        0 => body.to_vec(),
        1 => [&[0, 0][..], &end, body].concat(),
        2 => [&[1, 0][..], &codec, &end, body].concat(),
        3 => [&block, body].concat(),
        _ => block.into_iter().chain(body.splitn(4, |&byte| byte == b'|').flat_map(buffer)).collect(),
    });

    let _ = run(&["verify", "--sorted"], &file);
    let _ = run(&["partition", "--io", pick(&["rawbytes", "typedbytes"], layout >> 4)], &file);
    // Keys are found in two ways: as they are stored, and in the printed line.
    let lines = run(&["partition", "--only=0"], &file);
    if let (Ok(lines), Ok(whole)) = (lines, run(&["partition", "--only=0", "--whole-line"], &file)) {
        assert_eq!(lines, whole);
    }
});
