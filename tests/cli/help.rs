//! Help, completions, the man page, and what only a terminal is shown.

use bstr::ByteSlice;

use crate::common::{Shell, pipe, repository};

fn printed(script: &str) -> String {
    pipe(script, "").succeeds().to_string()
}

fn commands() -> Vec<String> {
    let listed = printed(r"partcomb --help | sed -n '/^Commands:/,/^$/ s/^  \([a-z]\+\) .*/\1/p' | grep -vx help");
    assert!(listed.lines().count() > 10);
    listed.lines().map(str::to_owned).collect()
}

fn options(command: &str) -> String {
    printed(&format!("partcomb {command} --help | grep -oP '^ {{2,6}}(-., )?\\K--[a-z-]+'"))
}

#[test]
fn short_help_fits_a_screen_and_starts_with_the_commonest() {
    for command in commands().iter().map(String::as_str).chain([""]) {
        let help = printed(&format!("COLUMNS=80 partcomb {command} -h"));
        crate::assert_fits_a_terminal(help.as_bytes());
        assert!(help.lines().count() <= 24 && (command.is_empty() || help.contains("Examples:\n")), "{help}");
    }
    let help = printed("partcomb reduce -h");
    assert!(help.find("--op").unwrap() < help.find("--by").unwrap() && !help.contains("--max-line"));
    assert!(
        ["--csv", "--by", "--check"].iter().all(|option| printed("partcomb run -h").contains(&format!(" {option} ")))
    );
    assert_eq!(printed("partcomb help reduce"), printed("partcomb reduce --help"));
}

#[test]
fn help_leaves_out_what_does_nothing_for_a_command() {
    assert!(!options("cat").contains("--by") && !options("reduce").contains("--field"));
    assert!(options("split").contains("--field"));
    let (plan, split) = (printed("partcomb plan --help"), printed("partcomb split --help"));
    assert!(["TYPE", "bigint"].iter().all(|word| split.contains(word) && !plan.contains(word)));
}

#[test]
fn each_command_has_a_man_page_with_all_its_options() {
    let shell = Shell::new();
    shell.run("partcomb man --output man/man1").prints("");
    assert_eq!(shell.list("man/man1").len(), commands().len() + 1);
    let overview = shell.read("man/man1/partcomb.1").to_string();
    for command in commands() {
        let file = format!("man/man1/partcomb-{command}.1");
        shell.run(&format!("partcomb man {command} | cmp - {file} && groff -man -k -Tutf8 -ww -z {file}")).prints("");
        let page = shell.run(&format!("groff -man -k -Tutf8 -P-cbou {file}")).succeeds();
        let headings: Vec<_> = page.lines().filter(|line| line.first().is_some_and(u8::is_ascii_uppercase)).collect();
        assert_eq!(headings[1..].join(&b','), b"NAME,SYNOPSIS,DESCRIPTION,OPTIONS,EXAMPLES,EXIT STATUS,SEE ALSO");
        options(&command).lines().for_each(|option| assert!(page.contains_str(option), "{command} {option}"));
        assert_eq!(
            page.contains_str("found a mismatch"),
            ["sort", "diff", "verify", "run", "streaming"].contains(&&*command)
        );
        assert!(overview.contains(&format!("partcomb\\-{command}(1)")));
    }
}

#[test]
fn a_wrong_guess_gets_the_right_name() {
    for (arguments, right) in [
        ("groupby", "'reduce'"),
        ("partiton", "'partition'"),
        ("man check", "mean verify?"),
        ("partition -p hash", "'text'"),
        ("partition -p Spark_SQL", "'spark-sql'"),
        ("reduce --op count,avg", "'mean'"),
        ("reduce --op stdev", "'stddev'"),
        ("partition --by 1:integer", "mean int?"),
        ("partition --header --by user:long", "mean bigint?"),
        ("sort --decompress zstandard", "'zst'"),
        ("split -o parts --compress snapy", "'snappy'"),
    ] {
        pipe(&format!("partcomb {arguments}"), "user\tpage\n").says(2, &[right]);
    }
}

#[test]
fn bash_completes_commands_partitioners_operations_and_types() {
    // Bash ends a word at a colon, but not at a comma.
    for (before, word, expected) in [
        ("", "ver", "verify"),
        ("partition -p ", "spark", "spark-rdd spark-sql"),
        ("reduce --op ", "me", "mean median"),
        ("reduce --op ", "count,st", "count,stddev"),
        ("verify --by user:", "d", "double date decimal"),
    ] {
        let script = format!(
            r#"source <(partcomb completions bash)
            COMP_LINE='partcomb {before}{word}' && COMP_POINT=${{#COMP_LINE}} && COMP_WORDS=($COMP_LINE)
            COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            $(complete -p partcomb | grep -o '_partcomb[a-z_]*') partcomb {word} "${{COMP_WORDS[-2]}}"
            echo "${{COMPREPLY[@]}}""#
        );
        pipe(&script, "").prints(format!("{expected}\n"));
    }
}

#[test]
fn zsh_and_fish_are_given_the_same_names() {
    let (zsh, fish) = (printed("partcomb completions zsh"), printed("partcomb completions fish"));
    assert!(["spark-sql", "compadd string varchar", r#"compadd -S "" sum min"#].iter().all(|text| zsh.contains(text)));
    assert!(["spark-sql", "string,varchar", "count-distinct"].iter().all(|text| fish.contains(text)));
}

#[test]
fn the_manual_has_every_option() {
    let pages = std::fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let reference: String = pages.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    for command in commands() {
        for option in options(&command).lines().filter(|&option| option != "--help") {
            assert!(reference.contains(option), "{command} {option}");
        }
    }
}

/// What a terminal shows while a script runs on it.
fn on_a_terminal(script: &str) -> String {
    Shell::new().write("script", script).run("TERM=xterm script -qec 'bash script' /dev/null").succeeds().to_string()
}

#[test]
fn waiting_on_a_terminal_is_announced() {
    assert!(on_a_terminal("partcomb reduce").contains("reading lines from the terminal"));
}

#[test]
fn long_work_shows_progress_only_on_a_terminal() {
    let slow = "(echo a; sleep 2; echo a; sleep 0.5) | partcomb reduce --op count";
    assert!(on_a_terminal(slow).contains("reading"));
    pipe(slow, "").prints("a\t2\n");
}

#[test]
fn a_message_has_colour_and_whole_words_only_on_a_terminal() {
    let failing = "printf 'a\\tnot  a number at all\\n' | partcomb reduce";
    let piped = pipe(failing, "").stderr;
    assert!(piped.lines().count() == 1 && piped.len() > 70 && !piped.contains('\x1b'), "{piped}");
    let shown = |settings: &str| {
        on_a_terminal(&format!("unset NO_COLOR CLICOLOR CI; stty cols 30; {settings} {failing}; true"))
    };
    let plain = shown("export NO_COLOR=1;");
    assert!(plain.lines().all(|line| line.len() <= 30) && plain.contains("\"not  a number at all\""), "{plain}");
    assert_eq!(plain.replace("\r\n  ", " ").trim_end(), piped.trim_end());
    assert_eq!(shown(""), plain.replacen("partcomb:", "\x1b[1m\x1b[31mpartcomb:\x1b[0m", 1));
    let warned = on_a_terminal("unset NO_COLOR CLICOLOR CI; partcomb sort --memory 9 /dev/null");
    assert!(warned.starts_with("\x1b[1m\x1b[33mpartcomb: warning:\x1b[0m"), "{warned:?}");
}

#[test]
fn the_bar_moves_during_the_merge() {
    // The reader sets the pace of the merge.
    let reader = "(head -c 1 >/dev/null; sleep 1.2; for i in $(seq 8); do head -c 400000 >/dev/null; sleep .15; done; cat >/dev/null)";
    for command in ["sort", "reduce --op count"] {
        let shown = on_a_terminal(&format!("stty cols 80; seq 500000 | partcomb {command} --memory 2M | {reader}"));
        let shares: Vec<u32> = shown.split("%,").filter_map(|before| before.rsplit(' ').next()?.parse().ok()).collect();
        assert!(
            shares.is_sorted() && shares.iter().filter(|share| (10..90).contains(*share)).count() > 1,
            "{shares:?}"
        );
    }
}
