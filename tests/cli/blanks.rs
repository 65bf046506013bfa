//! `--blanks`, columns that are counted from the end, and the operations for dates and codes.

use crate::common::{Shell, pipe};

const LISTING: &str = "  b   10\tx.txt\na 9 \t y.log  \n\n\tb 5 z.txt\n";

#[test]
fn fields_are_those_of_awk() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut run = |bytes: &[u8], most| -> String {
        (0..rng.usize(1..=most)).map(|_| char::from(bytes[rng.usize(..bytes.len())])).collect()
    };
    let mut text = String::new();
    for row in 0..20_000 {
        (0..2 + row % 4).for_each(|_| text += &(run(b" \t", 3) + &run(b"ab\"", if row % 50 == 0 { 150 } else { 2 })));
        text += ["\n", " \n", "\n \n"][row % 3];
    }
    let tally = r#"awk 'NF { n[$2 "\t" $NF]++ } END { for (k in n) print k "\t" n[k] }' | LC_ALL=C sort"#;
    let expected = pipe(tally, &text).succeeds();
    for portable in [0, 1] {
        pipe(&format!("PARTCOMB_PORTABLE={portable} partcomb reduce -W --by 2,-1 --op count"), &text).prints(&expected);
    }
}

#[test]
fn results_have_tabs_and_records_stay_as_they_came() {
    pipe("partcomb reduce -W --op sum:2,last:3", LISTING).prints("a\t9\ty.log\nb\t15\tz.txt\n");
    pipe("partcomb reduce -W --op first", LISTING).prints("a\t9\ty.log\nb\t10\tx.txt\n");
    pipe("partcomb reduce -W --whole-line --op count", "a b\r\n a\tb \r\n").prints("a\tb\t2\n");
    pipe("partcomb sort -W", LISTING).prints("\na 9 \t y.log  \n  b   10\tx.txt\n\tb 5 z.txt\n");
    pipe("partcomb sort -W -k 2n", LISTING).prints("\n\tb 5 z.txt\na 9 \t y.log  \n  b   10\tx.txt\n");
    pipe("partcomb reduce -W --header --by NAME --op sum:SIZE", format!(" NAME  SIZE FILE\n{LISTING}"))
        .prints("NAME\tSIZE\na\t9\nb\t15\n");
    pipe("partcomb reduce -W --by 4", LISTING).says(3, &["stdin:1:", "3 fields"]);
    pipe("partcomb reduce -W -t ,", "").exits(2);
}

#[test]
fn records_are_placed_as_the_same_fields_between_tabs() {
    let partition = "partcomb partition -n 1000 --key-fields 2";
    let expected = pipe(&format!("awk -v OFS='\t' '{{ $1 = $1 }} 1' | {partition} | cut -f1"), LISTING).succeeds();
    pipe(&format!("{partition} -W | cut -f1"), LISTING).prints(expected);

    let shell = Shell::new();
    shell.write("in", LISTING).write("tabs", "b\t10\tx.txt\na\t9\ty.log\n\nb\t5\tz.txt\n");
    shell.run("partcomb split -W -n 3 --sort -o out in && partcomb verify -W -n 3 --sorted out").exits(0);
    shell.run("partcomb diff -W out tabs").exits(0);
    shell.run("partcomb plan range -W -n 2 --sort-key 2,2n in > points").exits(0);
    shell
        .run("partcomb partition -W -n 2 -p range --split-points points --sort-key 2,2n in | cut -c1 | xargs")
        .prints("1 1 0 0\n");
    shell.run("partcomb run -W -i in -o job --op sum:2 2> log && cat job/part*").prints("a\t9\nb\t15\n");
}

#[test]
fn partials_read_back_or_are_refused() {
    pipe("partcomb combine -W --op sum,max | partcomb reduce -W --op sum,max", "a 1\na  2\n").prints("a\t3\t2\n");
    pipe("partcomb combine -W --op concat --join ' '", "a 1\na 2\n").says(3, &["a\\t1 2", "--join"]);
    pipe("partcomb combine -W --op first,count", "a\n").says(3, &["empty"]);
}

#[test]
fn columns_are_counted_from_the_end_of_each_row_or_of_the_header() {
    let text = "GET\t/a\t200\t5\nGET\t/b\tx\t404\t1\n\n200\t7\n";
    pipe("partcomb reduce --by -2 --op sum:-1", text).prints("200\t12\n404\t1\n");
    pipe("partcomb reduce --by -2,-1:int --op count", text).prints("200\t5\t1\n200\t7\t1\n404\t1\t1\n");
    pipe("partcomb reduce --by -1", "1\t2\tk\n3\t4\tk\n").prints("k\t4\t6\n");
    pipe("partcomb sort -k -1:nr | cut -f2", text).prints("7\n/a\n/b\n\n");
    pipe("partcomb reduce --by -3 --op count", text).says(3, &["stdin:4:", "column -3"]);

    let reduce = "partcomb reduce --csv --header --op sum:-1";
    pipe(reduce, "k,a,b\nx,1,2,\n").prints("k,b\nx,2\n");
    pipe(reduce, "k,a,b\nx,1\n").says(3, &["stdin:2:", "column -1"]);
    pipe("partcomb sort --header --by -3", "k\tv\n").says(2, &["column -3"]);
    pipe(r"partcomb reduce --header --by '\x2d1' --op count", "-1\tv\na\tb\n").prints("-1\tcount\na\t1\n");
}

#[test]
fn least_and_greatest_go_by_bytes() {
    let text = "k,2024-03-01\nk,\nk,2023-12-31\nj,9\nj,10\n";
    pipe("partcomb reduce --csv --op least,greatest", text).prints("j,10,9\nk,2023-12-31,2024-03-01\n");
}
