//! Runs the manual's examples. Those of the Hadoop guide are run by the tests of real jobs.

use crate::common::{Shell, repository};

#[test]
fn each_example_prints_what_the_page_shows() {
    for page in ["README.md", "docs/formats.md", "docs/recipes.md", "docs/checking.md", "docs/tables.md"] {
        let (text, shell) = (std::fs::read_to_string(repository(page)).unwrap().replace("\\\n", ""), Shell::new());
        std::os::unix::fs::symlink(repository("docs"), shell.path("docs")).unwrap();
        let blocks = text.split("```console").skip(1).map(|block| block.split("\n```").next().unwrap());
        let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
        assert!(!examples.is_empty(), "{page}");
        for example in examples {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let printed =
                shell.run(&format!("export LC_ALL=C; exec 2>&1; {command}")).exits(shown.contains("FAILED").into());
            assert_eq!(printed.to_string().trim_end(), shown, "{command}");
        }
    }
}
