//! Help, completions, the man page, and what only a terminal is shown.

use crate::common::{Shell, pipe, repository};

const COMMANDS: [&str; 12] = [
    "partition",
    "sort",
    "combine",
    "reduce",
    "split",
    "verify",
    "explain",
    "skew",
    "plan",
    "job",
    "completions",
    "man",
];

#[test]
fn each_command_has_examples_a_man_section_and_completions() {
    let (page, completions) =
        (pipe("partcomb man", "").succeeds().to_string(), pipe("partcomb completions bash", "").succeeds().to_string());
    for command in COMMANDS {
        assert!(
            pipe(&format!("partcomb {command} --help"), "").succeeds().to_string().contains("Examples:\n"),
            "{command}"
        );
        assert!(page.contains(&format!(".SH \"PARTCOMB {}\"", command.to_uppercase())), "{command}");
        assert!(completions.contains(&format!("partcomb,{command})")), "{command}");
    }
    pipe("source <(partcomb completions bash) && complete -p partcomb > /dev/null", "").prints("");
}

#[test]
fn the_manual_has_every_option() {
    let pages = std::fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let reference: String = pages.map(|path| std::fs::read_to_string(path).unwrap()).collect();
    for command in COMMANDS {
        let options = pipe(&format!("partcomb {command} -h | grep -oP '^ +(-., )?\\K--[a-z-]+'"), "").succeeds();
        for option in options.to_string().lines() {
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
