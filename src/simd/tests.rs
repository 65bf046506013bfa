//! Holds each kernel, on each instruction set, to plain scalar code.

use super::*;
use crate::simd::slices::{PADDING, SliceList};

#[test]
fn kernels_equal_their_scalar_twins() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut found = Vec::new();
    for _ in 0..2000 {
        let longest = rng.usize(1..200);
        let highest = if rng.bool() { 255 } else { 128 };
        let keys: Vec<Vec<u8>> =
            (0..rng.usize(..40)).map(|_| (0..rng.usize(..longest)).map(|_| rng.u8(..=highest)).collect()).collect();
        let list: SliceList = keys.iter().collect();
        let slices = list.slices();
        let seed = rng.i32(..);
        let byte = rng.u8(..);
        let find = |key: &[u8]| key.iter().position(|&other| other == byte).unwrap_or(key.len());
        let positions: Vec<u32> = slices.iter().map(|key| (key.start + find(key.bytes())) as u32).collect();
        let step = |hash: i32, &byte: &u8| hash.wrapping_mul(31).wrapping_add(i32::from(byte as i8));
        let hashes: Vec<u32> = keys.iter().map(|key| key.iter().fold(seed, step) as u32).collect();
        for isa in Isa::available() {
            isa.hash31(seed, slices, &mut found);
            assert_eq!(found, hashes, "{isa:?}");
            isa.find(slices, byte, &mut found);
            assert_eq!(found, positions, "{isa:?}");
        }
    }
}

#[test]
fn decimals_are_read_as_one_by_one() {
    let mut rng = fastrand::Rng::with_seed(17);
    let text = |index: usize| match index % 4 {
        0 => format!("{:?}", (rng.f64() - 0.5) * 10f64.powi(rng.i32(-30..30))).into_bytes(),
        1 => (0..rng.usize(..7)).map(|_| b"0019..--+eE /:\xb0"[rng.usize(..15)]).collect(),
        _ => (0..rng.usize(..36)).map(|_| b"0000000000000000000000123456789.-e"[rng.usize(..34)]).collect(),
    };
    let mixed: SliceList = (0..200_000).map(text).collect();
    // Short texts have a kernel of their own, which takes four only if all are numbers.
    let text = |_| {
        let mut text: Vec<_> =
            (0..rng.usize(..=8)).map(|_| b"00000123456789012345678999..-e/"[rng.usize(..31)]).collect();
        text.iter_mut().take(usize::from(rng.u8(..4) == 0)).for_each(|first| *first = b'-');
        text
    };
    let short: SliceList = (0..200_000).map(text).collect();
    let mut found = Vec::new();
    for (isa, list) in Isa::available().into_iter().flat_map(|isa| [(isa, &mixed), (isa, &short)]) {
        isa.read_decimals(list.slices(), &mut found);
        for (text, &found) in list.slices().iter().zip(&found) {
            let expected = Decimal::read(text.bytes()).unwrap_or(Decimal::UNREAD);
            let must_read = cfg!(target_arch = "x86_64") && isa != Isa::Portable && text.start > 32 && text.len() < 32;
            assert!(found == expected || found == Decimal::UNREAD && !must_read, "{isa:?} {:?}", text.bytes());
        }
    }
}

#[test]
fn digits_are_read_and_anything_else_is_seen() {
    let mut rng = fastrand::Rng::with_seed(6);
    let mut found = Vec::new();
    for round in 0..4000 {
        let cell = |_| (0..rng.usize(1..=8)).map(|_| rng.u8(b'0'..=b'9')).collect::<Vec<_>>();
        let mut cells: Vec<_> = (0..=round % 29).map(cell).collect();
        let odd = &mut cells[rng.usize(..=round % 29)];
        let at = rng.usize(..odd.len());
        match round % 4 {
            0 => odd[at] = rng.u8(..),
            1 => odd.resize([0, 9, 16, 40, 264][rng.usize(..5)], b'0'),
            _ => {}
        }
        let is_plain = |cell: &[u8]| cell.len() <= 8 && cell.iter().all(u8::is_ascii_digit);
        let read = |cell: &Vec<u8>| str::from_utf8(cell).ok().filter(|_| is_plain(cell))?.parse().ok();
        let (expected, list): (Option<Vec<u32>>, SliceList) =
            (cells.iter().map(read).collect(), cells.iter().collect());
        for isa in Isa::available() {
            assert_eq!(isa.read_digits(list.slices(), &mut found).then_some(&found), expected.as_ref(), "{isa:?}");
        }
    }
}

#[test]
fn a_change_in_any_byte_or_in_length_is_found() {
    let mut rng = fastrand::Rng::with_seed(9);
    let mut key = [0; 100];
    let mut expected = Vec::new();
    let mut list = SliceList::from_iter([b""]);
    let mut len = 0;
    let mut found = Vec::new();
    for row in 1..60_000 {
        // Short runs of any keys, and then long runs of short ones.
        let before = key[..len].to_vec();
        let (rarity, longest) = if row < 20_000 { (3, 100) } else { (40, 19) };
        match rng.u8(..rarity) {
            0 => key[rng.usize(..longest)] ^= 1,
            1 => len = rng.usize(..longest),
            _ => {}
        }
        list.push(&key[..len]);
        expected.extend((key[..len] != before).then_some(row));
    }
    for isa in Isa::available() {
        isa.find_changes(list.slices(), &mut found);
        assert!(found == expected, "{isa:?}");
    }
}

#[test]
fn the_string_hash_equals_its_scalar_twin_also_on_invalid_text() {
    const EDGES: &[u8] = b"a\x7f\x80\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf4\xff";
    let mut rng = fastrand::Rng::with_seed(8);
    let mut key = |index: usize| {
        let highest = &['\x7f', '\u{7ff}', '\u{ffff}', char::MAX][..=index % 4];
        let character = |_| highest.get(rng.usize(..4)).map_or('a', |&highest| rng.char(..=highest));
        let mut key = (0..index % 41).map(character).collect::<String>().into_bytes();
        let at = rng.usize(..=key.len());
        key.splice(at..at, (0..rng.usize(..4)).map(|_| EDGES[rng.usize(..EDGES.len())]).collect::<Vec<_>>());
        key
    };
    let keys: Vec<_> = (0..50_003).map(&mut key).collect();
    let expected: Vec<_> = keys.iter().map(|key| crate::java::unicode::string_hash(key) as u32).collect();
    let (list, mut hashes): (SliceList, _) = (keys.iter().collect(), Vec::new());
    for isa in Isa::available() {
        isa.string_hash(list.slices(), &mut Vec::new(), &mut hashes);
        assert!(hashes == expected, "{isa:?}");
    }
}

#[test]
fn the_vector_kernels_are_among_those_tested() {
    #[cfg(target_arch = "x86_64")]
    let has_vectors = is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    let has_vectors = cfg!(target_arch = "aarch64");
    assert_eq!(Isa::available().len() > 1, has_vectors);
}

#[test]
fn each_place_of_a_byte_in_a_block_is_found() {
    struct Compare([u8; 64], u8);
    impl BlockWork for Compare {
        fn run(self, matches: impl Fn(&[u8; 64], u8) -> u64, write: impl Fn(u64, u32, &mut [u32]) -> usize) {
            let expected: Vec<u32> = (7..).zip(self.0).filter(|&(_, byte)| byte == self.1).map(|(at, _)| at).collect();
            let mut positions = [0; 64];
            let count = write(matches(&self.0, self.1), 7, &mut positions);
            assert_eq!(positions[..count], expected);
        }
    }
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..5000 {
        let wanted = rng.u8(..);
        let spread = rng.u8(..20);
        let block = std::array::from_fn(|_| wanted.wrapping_add(rng.u8(..=spread)));
        Isa::available().into_iter().for_each(|isa| isa.run_on_blocks(Compare(block, wanted)));
    }
}

#[test]
fn lines_and_their_first_fields_end_where_a_plain_loop_says() {
    let mut rng = fastrand::Rng::with_seed(4);
    for round in 0..2000 {
        let (rarity, len) = if round % 200 < 2 {
            (rng.usize(3..2 << (round / 100 + 1)), 40_000)
        } else {
            (rng.usize(3..150), rng.usize(1..500))
        };
        let mut data = Vec::new();
        let has_separators = round % 2 == 1;
        while data.len() < len {
            let byte = *b"\r\n\t".get(rng.usize(..rarity)).unwrap_or(&0x8a);
            if has_separators && b"\r\n".contains(&byte) && (byte, data.last()) != (b'\n', Some(&b'\r')) {
                data.push(b'\t');
            }
            data.push(byte);
        }
        data.extend(if has_separators { &b"\t\n"[..] } else { b"\n" });
        let end = data.len();
        // The padding is as full of line ends as the text.
        data.extend((0..PADDING).map(|at| data[at % end]).collect::<Vec<_>>());
        let after = |line_end: usize| line_end + 1 + usize::from(data[line_end..].starts_with(b"\r\n"));
        let mut expected = Vec::new();
        let mut start = 0;
        while start < end {
            let first_of = |bytes: &[u8]| (start..).find(|&at| bytes.contains(&data[at])).unwrap();
            expected.push((first_of(b"\r\n\t") as u32, first_of(b"\r\n") as u32));
            start = after(first_of(b"\r\n"));
        }
        for isa in Isa::available() {
            let mut index = LineIndex::new();
            let mut found = Vec::new();
            let mut start = 0;
            while start < end {
                isa.index_lines(&data, start, end, b'\t', &mut index);
                found.extend(index.field_ends().iter().copied().zip(index.ends().iter().copied()));
                start = after(*index.ends().last().unwrap() as usize);
            }
            assert!(found == expected, "{isa:?}, round {round}");
        }
    }
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "padding"]
fn a_slice_without_padding_is_caught() {
    Isa::Portable.hash31(0, Slices { data: b"key", starts: &[0], ends: &[3] }, &mut Vec::new());
}
