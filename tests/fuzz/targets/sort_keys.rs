//! `KeyFieldBasedComparator`'s grammar and numbers. The input is a line with a sort key, and lines to sort.
#![no_main]

#[allow(dead_code)]
mod command;

use command::run;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [spec, lines] = input.splitn(2, |&byte| byte == b'\n').collect::<Vec<_>>()[..] else { return };
    let key = format!("--sort-key={}", String::from_utf8_lossy(spec));
    if let Ok(sorted) = run(&["sort", "--raw", &key], lines) {
        assert_eq!(run(&["sort", "--raw", &key], &sorted).as_ref(), Ok(&sorted));
        assert_eq!(run(&["sort", "--raw", "--whole-line"], &sorted), run(&["sort", "--raw", "--whole-line"], lines));
    }
});
