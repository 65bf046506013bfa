//! The blocks of a boosted job. Each gets a right checksum, so that the parser behind it is reached.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [is_framed, first, second, ref rest @ ..] = *input else { return };
    let (lengths, rest) = rest.split_at(rest.len().min(first.into()));
    let (keys, values) = rest.split_at(rest.len().min(second.into()));
    let mut body = vec![0; 4];
    if is_framed % 4 == 0 {
        body.extend(&input[1..]);
    } else {
        body.extend([lengths, keys, values].iter().flat_map(|section| (section.len() as u32).to_be_bytes()));
        body.extend([lengths, keys, values].iter().flat_map(|section| zstd::bulk::compress(section, 1).unwrap()));
    }
    let checksum = crc32fast::hash(&[b"key", &body[..]].concat()).to_be_bytes();

    let mut found = Vec::new();
    let unpacked = partcomb::unpack_block(b"key", &[&[1], &checksum[..], &body].concat(), |_, values| {
        found.extend_from_slice(values);
        Ok(())
    });
    if unpacked.is_ok() && is_framed % 4 != 0 {
        assert_eq!(found, values);
    }
});
