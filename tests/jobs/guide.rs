//! Runs each job of the manual in Hadoop and on this machine, which must give the same folder.

use std::fs;

use crate::client::Client;
use crate::common::repository;
use crate::oracle::Oracle;

/// Where the manual has the reader install the executable.
const INSTALLED: &str = "/usr/local/bin/partcomb";

/// Makes a step write down the arguments of its job, and run none.
const NOTE_ARGUMENTS: &str = r#"
mkdir -p .noting && printf '#!/bin/sh\nshift; printf "%%s\\0" "$@" >.arguments\n' >.noting/mapred && chmod +x .noting/mapred
PATH=$PWD/.noting:$PATH
partcomb() {
    local word words=()
    for word in "${@:2}"; do [[ $word == --check ]] || words+=("$word"); done
    case $1 in
        run) command partcomb job "${words[@]}" | sh; exit ;;
        streaming) mapred streaming "${words[@]}"; exit ;;
        *) command partcomb "$@" ;;
    esac
}
"#;

/// Each command of a page's `console` blocks, with its output. A final backslash continues a command.
pub fn transcript(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(repository(page)).unwrap();
    let blocks = text.split("```console\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let mut steps: Vec<(String, String)> = Vec::new();
    for line in blocks.flat_map(|block| block.split_inclusive('\n')) {
        match (line.strip_prefix("$ "), steps.last_mut()) {
            (Some(command), _) => steps.push((command.to_owned(), String::new())),
            (None, Some((command, _))) if command.ends_with("\\\n") => *command += line,
            (None, Some((_, output))) => *output += line,
            (None, None) => panic!("{line} follows no command"),
        }
    }
    steps
}

fn runs_a_job(command: &str) -> bool {
    let starts = ["partcomb run ", "partcomb streaming ", "mapred streaming "];
    // The paths of a job under `local` lie in its own root, where Hadoop does not look.
    starts.iter().any(|start| command.contains(start)) && !command.starts_with("partcomb local ")
        || command.trim_end().ends_with("| sh")
}

fn compare_job(oracle: &mut Oracle, command: &str) {
    oracle.client.run(&format!("rm -f .arguments\n{NOTE_ARGUMENTS}({command})\ntest -e .arguments")).succeeds();
    let noted = oracle.client.shell.read(".arguments").to_string();
    let mut words: Vec<_> = noted.split_terminator('\0').map(str::to_owned).collect();
    let output = words.iter().position(|word| word == "-output").unwrap() + 1;
    words[output] = "out".to_owned();
    // Hadoop keeps no order of a key's values.
    let only_sorts = words.ends_with(&["-reducer", "cut -d: -f2-"].map(str::to_owned));
    oracle.agrees(&words, only_sorts.then_some(b'\t'));
}

#[test]
fn the_pages_on_jobs_show_what_their_commands_print() {
    let client = Client::new();
    let copied = client.shell.command(r#"cp -R "$0"/. ."#).arg(repository("docs/examples/hadoop")).status().unwrap();
    assert!(copied.success());
    let executable = client.shell.path("bin/partcomb").canonicalize().unwrap();
    let mut oracle = Oracle::start(client);
    for page in ["docs/hadoop.md", "docs/streaming.md"] {
        let steps = transcript(page);
        assert!(steps.iter().filter(|(command, _)| runs_a_job(command)).count() > 1, "{page}");
        for (command, shown) in steps {
            if runs_a_job(&command) {
                compare_job(&mut oracle, &command);
            }
            let outcome = oracle.client.run(&command);
            match shown.starts_with("partcomb: ") {
                true => outcome.says(1, &[&shown]),
                false => {
                    assert_eq!(outcome.succeeds().to_string().replace(executable.to_str().unwrap(), INSTALLED), shown)
                }
            }
        }
        oracle.client.run("rm -r counts").succeeds();
    }
}

/// The tests of the command line hold these pages to their output.
#[test]
fn the_jobs_of_other_pages_are_hadoops_too() {
    for steps in ["README.md", "docs/recipes.md", "docs/tables.md"].map(transcript) {
        let Some(last) = steps.iter().rposition(|(command, _)| runs_a_job(command)) else { continue };
        let mut oracle = Oracle::start(Client::new());
        std::os::unix::fs::symlink(repository("docs"), oracle.client.shell.path("docs")).unwrap();
        for (command, _) in &steps[..=last] {
            if runs_a_job(command) {
                compare_job(&mut oracle, command);
            }
            let _ = oracle.client.run(command);
        }
    }
}

#[test]
fn the_librarys_examples_run_here_and_in_hadoop() {
    let client = Client::new();
    let build = ["build", "--quiet", "--locked", "--examples"];
    assert!(std::process::Command::new(env!("CARGO")).args(build).status().unwrap().success());
    let built = std::path::Path::new(env!("CARGO_BIN_EXE_partcomb")).parent().unwrap();
    let link = r#"mkdir target && ln -s "$0" target/release && ln -s "$1" docs"#;
    assert!(client.shell.command(link).args([built, &repository("docs")]).status().unwrap().success());
    let mut oracle = Oracle::start(client);
    for (command, shown) in transcript("docs/library.md") {
        if runs_a_job(&command) {
            compare_job(&mut oracle, &command);
        }
        if command.contains("word_count map") {
            assert_eq!(oracle.last_counter("words"), 8);
        }
        assert_eq!(oracle.client.run(&command).succeeds(), shown);
    }
}
