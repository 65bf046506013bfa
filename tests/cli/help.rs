//! Help, completions, the man page, and what only a terminal is shown.

use bstr::ByteSlice;

use crate::common::{Shell, pipe};

fn printed(script: &str) -> String {
    pipe(script, "").succeeds().to_string()
}

fn commands() -> Vec<String> {
    let top = partcomb::cli::definition();
    top.get_subcommands().filter(|command| !command.is_hide_set()).map(|command| command.get_name().into()).collect()
}

fn options(command: &str) -> String {
    printed(&format!("partcomb {command} --help | grep -oP '^ {{2,6}}(-., )?\\K--[a-z-]+'"))
}

#[test]
fn the_help_lists_each_command_once() {
    let listed = printed(r"partcomb -h | sed -n 's/^  \([a-z]\+\)  .*/\1/p'");
    assert_eq!(listed.lines().collect::<Vec<_>>(), commands());
}

#[test]
fn short_help_leaves_out_the_rare_options() {
    let short = printed("partcomb reduce -h");
    let long = printed("partcomb reduce --help");
    assert!(short.contains("--op") && !short.contains("--max-line") && long.contains("--max-line"));
    assert_eq!(printed("partcomb help reduce"), long);
}

#[test]
fn a_command_takes_only_the_options_that_it_uses() {
    for (command, options) in [
        ("cat", "--by=9 --field=1 --whole-line --no-key --key-fields=2"),
        ("sort", "--field=1 --no-key"),
        ("combine", "--field=1"),
        ("reduce", "--field=1"),
        ("diff - -", "--field=1"),
        ("explain key", "--no-key --skip-lines=1"),
        ("plan table -n 2", "--no-key"),
        ("skew", "--no-key"),
    ] {
        for option in options.split(' ') {
            pipe(&format!("partcomb {command} {option}"), "a\t1\n").says(2, &["unexpected argument"]);
        }
    }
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
        assert!(page.contains_str("\nEXAMPLES\n"), "{command}");
        options(&command).lines().for_each(|option| assert!(page.contains_str(option), "{command} {option}"));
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

/// What a terminal shows while a script runs on it.
fn on_a_terminal(script: &str) -> String {
    Shell::new().write("script", script).run("TERM=xterm script -qec 'bash script' /dev/null").succeeds().to_string()
}

#[test]
fn sort_h_compares_sizes_unless_there_is_nothing_to_sort() {
    let sizes = "450K\tb\n1.2M\tc\n8.0K\ta\n";
    pipe("partcomb sort -h", sizes).prints("8.0K\ta\n450K\tb\n1.2M\tc\n");
    pipe("partcomb sort -rh", sizes).prints("1.2M\tc\n450K\tb\n8.0K\ta\n");
    assert!(on_a_terminal("partcomb sort -h").contains("--sort-key"));
    assert_eq!(on_a_terminal("partcomb sort -h <(echo 1K; echo 2)"), "2\r\n1K\r\n");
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
