//! `diff`, which must agree with sorting both sides. The input is an option's number, and two texts around a NUL.
#![no_main]

mod command;

use command::{pick, run, write};

const OPTIONS: [&str; 4] = ["--tolerance=1e-3", "--csv", "--header", "--key-fields=2"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [option, ref texts @ ..] = *input else { return };
    let [left, right] = texts.splitn(2, |&byte| byte == 0).collect::<Vec<_>>()[..] else { return };
    let other = write("other", left);
    let _ = run(&["diff", pick(&OPTIONS, option), &other], right);

    let sorted = |text| run(&["sort", "--raw", "--whole-line"], text).unwrap();
    assert_eq!(run(&["diff", "--raw", &other], right).is_ok(), sorted(left) == sorted(right));
});
