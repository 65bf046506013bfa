//! Runs the commands of docs/hadoop.md, which must print what the page shows.

use std::fs;

use crate::client::Client;
use crate::common::repository;

/// Where the page has the reader install the executable.
const INSTALLED: &str = "/usr/local/bin/partcomb";

fn page() -> String {
    fs::read_to_string(repository("docs/hadoop.md")).unwrap()
}

/// Each command of the `console` blocks, with its output. A final backslash continues a command.
fn transcript(text: &str) -> Vec<(String, String)> {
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

fn follow(heading: &str) {
    let (page, client) = (page(), Client::new());
    let section = page.split("\n## ").find(|section| section.starts_with(&format!("{heading}\n"))).unwrap();
    assert!(
        client.shell.command(r#"cp -R "$0"/. ."#).arg(repository("docs/examples/hadoop")).status().unwrap().success()
    );
    let executable = client.shell.path("bin/partcomb").canonicalize().unwrap();

    let steps = transcript(section);
    assert!(steps.iter().any(|(_, shown)| !shown.is_empty()), "{heading} shows no output");
    for (command, shown) in steps {
        let output = client.run(&command).succeeds().to_string();
        assert_eq!(output.replace(executable.to_str().unwrap(), INSTALLED), shown, "{command}");
    }
}

macro_rules! sections {
    ($($test:ident: $heading:literal,)*) => {
        $(
            #[test]
            fn $test() {
                follow($heading);
            }
        )*

        #[test]
        fn every_section_with_commands_is_followed() {
            let page = page();
            let sections = page.split("\n## ").filter(|section| !transcript(section).is_empty());
            assert_eq!(sections.map(|section| section.lines().next().unwrap()).collect::<Vec<_>>(), [$($heading),*]);
        }
    };
}

sections! {
    word_count: "Word count",
    provinces: "One file for each province",
    key_length: "Partition by key length",
    inverted_index: "An inverted index",
    routing: "Routing",
}
