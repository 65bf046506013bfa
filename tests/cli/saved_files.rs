//! Files as editors and spreadsheets save them.

use crate::common::{Shell, pipe};

const DATA: &str = "河南\t1\nb\t2.5\n河南\t3\n";

fn forms_of(clean: &str) -> Vec<Vec<u8>> {
    let (crlf, marked) = (clean.replace('\n', "\r\n"), format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    let texts = [&crlf, &clean.replace('\n', "\r"), &crlf.replacen("\r\n", "\r", 1), clean.trim_end(), &marked];
    let utf16 = [u16::to_le_bytes, u16::to_be_bytes].map(|bytes| marked.encode_utf16().flat_map(bytes).collect());
    texts.map(Vec::from).into_iter().chain(utf16).collect()
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let commands = [
        "partcomb partition -n 10 data",
        "partcomb partition -n 10 --header data data",
        "partcomb partition -n 3 -p table --table table < data",
        "partcomb partition -n 3 -p range --split-points points data",
        "cat data | partcomb combine",
        "partcomb reduce --op concat data",
        "partcomb split -n 2 -o out data && tail out/* && rm -r out",
        "partcomb skew -n 3 data",
        "partcomb plan table -n 2 data 2>&1",
        "partcomb verify --tagged -n 3 tagged || true",
    ];
    let files = [("data", DATA), ("table", "河南\t2\nb\t1\n"), ("points", "b\n河南\n"), ("tagged", "1\tb\n2\t河南\n")];
    let shell = Shell::new();
    let run = |contents: &dyn Fn(&str) -> Vec<u8>| {
        files.iter().for_each(|(name, clean)| _ = shell.write(name, contents(clean)));
        shell.run(&commands.join(" && ")).succeeds()
    };
    let expected = run(&|clean| clean.into());
    for form in 0..forms_of(DATA).len() {
        assert_eq!(run(&|clean| forms_of(clean).swap_remove(form)), expected, "form {form}");
    }
}

#[test]
fn numeric_operations_pass_over_empty_rows_spaces_and_trailing_separators() {
    for op in ["sum", "min", "mean"] {
        let command = format!("partcomb reduce --op {op}");
        pipe(&command, "\n\t\t\n河南\t 1 \t\t\n  \nb\t2.5\t\n河南\t3\n\n").prints(pipe(&command, DATA).succeeds());
    }
}

#[test]
fn what_is_ambiguous_gets_its_cause_and_remedy() {
    let cases = [
        ("city\tsales\na\t1\n", "--header"),
        ("Sales in March\n\na\t1\n", "--header"),
        ("a,1\n", "--separator ','"),
        ("a;1,5\n", "--separator ';'"),
        ("a\t1,5\n", "decimal comma"),
        ("a\t1,234.5\n", "thousands marks"),
        ("a\t\"1\"\n", "quoted"),
        ("a\tNaN\n", "missing or infinite"),
        ("a\t\n", "empty cell"),
    ];
    for (input, remedy) in cases {
        for command in ["partcomb reduce", "partcomb combine --op mean"] {
            pipe(command, input).says(3, &["stdin:1:", remedy]);
        }
    }
}

#[test]
fn spaces_around_a_side_files_key_are_pointed_out() {
    let shell = Shell::new();
    shell.write("points", "g \n").write("table", "a\t0\n b\t1\n");
    shell.run("partcomb partition -n 2 -p range --split-points points").says(0, &["warning", "\"g \""]);
    shell.run("partcomb partition -n 2 -p table --table table --unlisted 0").says(0, &["warning", "\" b\""]);
}

#[test]
fn utf16_without_a_mark_is_refused() {
    for command in ["reduce", "reduce --op count -t ,", "sort"] {
        pipe(&format!("partcomb {command}"), "a\0\t\x001\0\n\0").says(3, &["UTF-16", "iconv"]);
    }
}

#[test]
fn damaged_utf16_is_refused() {
    for text in [&b"\xff\xfea\0\n\0b"[..], b"\xff\xfea\0\0\xd8\n\0"] {
        pipe("partcomb reduce --op count", text).says(3, &["stdin", "UTF-16 is damaged", "byte"]);
    }
    let long: Vec<u8> =
        format!("\u{feff}{}", "😀\t1\n".repeat(9000)).encode_utf16().flat_map(u16::to_be_bytes).collect();
    pipe("partcomb reduce", long).prints("😀\t9000\n");
}

#[test]
fn utf32_is_refused_by_name() {
    for bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        let input: Vec<u8> = "\u{feff}a\t1\n".chars().map(u32::from).flat_map(bytes).collect();
        pipe("partcomb partition -n 2", input).says(3, &["UTF-32"]);
    }
}
