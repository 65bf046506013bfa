//! What `partcomb job` prints survives the user's shell, and then Hadoop's own splitting.

use crate::client::{Client, assert_task_failed};

const INPUT: &str = "one two\nit's $5\n";

fn client(mapper: &str) -> Client {
    let client = Client::with_input(INPUT);
    client.shell.write("mapper.txt", mapper);
    client
}

#[test]
fn a_mapper_does_in_a_task_what_it_does_in_bash() {
    let mappers = [
        "tr   ' '   _",
        r#"sed "s/ /  $((6 * 7)) /""#,
        r#"awk '{ print $2 " and \"" $1 "\"" }' | sed "s/'/\\\\/""#,
        "x='é  ${HOME} `id` *'; while read -r line; do echo \"$line${x}\"; done # a comment",
    ];
    for mapper in mappers {
        let client = client(mapper);
        client.job(r#"--mapper "$(<mapper.txt)" --op count"#).succeeds();
        let expected = client.run("cat in/* | bash mapper.txt | partcomb reduce --op count").succeeds();
        assert_eq!(client.parts(), [expected], "{mapper}");
    }
}

#[test]
fn our_own_options_may_hold_spaces_and_quotes() {
    let client = Client::with_input("a b\t1\na c\t2\n");
    let reducer = r#"./partcomb reduce --op concat --join "'\" é""#;
    client.shell.write("reducer.txt", reducer);
    client.job(r#"-n 2 --prefix ' ' --op sum --rekey ' ' --reducer "$(<reducer.txt)""#).succeeds();
    assert_eq!(client.parts(), ["a\tb 1'\" éc 2\n", ""]);
}

#[test]
fn a_mapper_that_fails_in_a_pipeline_fails_the_job() {
    for (mapper, status) in [("awk '{ print } END { exit 7 }' | cat", 7), ("cat; exit 9", 9)] {
        let client = client(mapper);
        assert_task_failed(&client.job(r#"--mapper "$(<mapper.txt)" -n 2 -p length --op count"#), status, &[]);
        assert!(!client.shell.path("out/_SUCCESS").exists());
    }
}
