//! Parquet tables that Spark bucketed and sorted. tests/data/spark/make.py writes them.

use bstr::ByteSlice;
use parquet::basic::Compression;
use parquet::data_type::{ByteArrayType, DataType, FixedLenByteArrayType, Int32Type, Int64Type, Int96Type};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::common::{Shell, repository};

const EVERY_TYPE: &str = "big,name,flag,tiny,small,number,single,wide,price,total,huge,day,moment,clock,bytes";
const TABLES: [(&str, &str); 4] =
    [("bigint", "big"), ("string", "name"), ("legacy", "price,total,moment"), ("every-type", EVERY_TYPE)];
const VERIFY: &str = "partcomb verify -p spark-sql -n 3";

fn spark() -> Shell {
    let shell = Shell::new();
    assert!(shell.command(r#"cp -r "$0"/*/ ."#).arg(repository("tests/data/spark")).status().unwrap().success());
    shell
}

#[test]
fn names_and_types_come_from_the_file() {
    let shell = spark();
    for (table, key) in TABLES {
        let report = shell.run(&format!("{VERIFY} --sorted --json --by {key} {table}")).json(0);
        assert_eq!(report["records"], 48, "{table}");
    }
    shell.run(&format!("{VERIFY} --by 3 bigint")).succeeds();
    shell.run(&format!("{VERIFY} --by BIG:bigint bigint")).succeeds();
}

#[test]
fn another_key_or_type_does_not_fit() {
    let shell = spark();
    for key in ["value", "big:string", "big,value"] {
        let report = shell.run(&format!("{VERIFY} --json --by {key} bigint")).json(1);
        assert!(report["misplaced"].as_u64() > Some(10), "{key}");
    }
    let report = shell.run(&format!("{VERIFY} --show 48 --by value bigint")).exits(1);
    assert!(report.contains_str(".parquet:1: "), "{report}");
}

#[test]
fn the_key_is_detected() {
    for (table, key) in &TABLES[..2] {
        let report = spark().run(&format!("partcomb verify --detect {table}")).succeeds();
        assert!(report.contains_str("spark-sql") && report.contains_str(key), "{report}");
    }
}

#[test]
fn skew_and_plan_see_the_keys_as_text() {
    let shell = spark();
    shell.run("seq 0 47 > values").prints("");
    for command in ["skew -n 3 --json", "plan range -n 4"] {
        let expected = shell.run(&format!("partcomb {command} values")).succeeds();
        let printed = shell.run(&format!("partcomb {command} --by value:string bigint/*.parquet")).succeeds();
        let without_sizes =
            |report: &[u8]| report.lines().filter(|line| !line.contains_str("bytes")).collect::<Vec<_>>().concat();
        assert_eq!(without_sizes(&printed).as_bstr(), without_sizes(&expected).as_bstr(), "{command}");
    }
    shell.run("partcomb plan table -n 4 --by value bigint/*.parquet").succeeds();
}

#[test]
fn what_cannot_be_read_is_named() {
    let shell = spark();
    shell.run("cp bigint/*_00000.* part-00000 && gzip -k part-00000").prints("");
    let cases: [(_, _, &[_]); 7] = [
        ("verify part-00000", 2, &["tags", "nested", "--by"]),
        ("verify --by pair part-00000", 2, &["pair", "nested"]),
        ("verify --by user part-00000", 2, &["user", "big"]),
        ("verify --by 9 part-00000", 2, &["only 4 columns"]),
        ("reduce part-00000", 3, &["verify, skew and plan read", "partcomb cat --csv --header"]),
        ("skew --by big <(cat part-00000)", 3, &["pipe", "plain file"]),
        ("skew --by big part-00000.gz", 3, &["compressed", "plain file"]),
    ];
    for (arguments, status, words) in cases {
        shell.run(&format!("partcomb {arguments}")).says(status, words);
    }
}

#[test]
fn a_cut_off_file_is_an_error() {
    let shell = spark();
    let whole = shell.run("cat bigint/*_00000.*").succeeds();
    for len in [100, whole.len() - 1] {
        let outcome = shell.write("part-00000", &whole[..len]).run(&format!("{VERIFY} --by big part-00000"));
        outcome.says(3, &["part-00000", "cut off or damaged at byte"]);
    }
}

/// A file of one column, with a row group for each list of values.
fn write_column<T: DataType>(column: &str, groups: &[&[T::T]]) -> Vec<u8> {
    write_noted_column::<T>(column, groups, ("writer", "a test"))
}

fn write_noted_column<T: DataType>(column: &str, groups: &[&[T::T]], (key, value): (&str, &str)) -> Vec<u8> {
    let schema = parse_message_type(&format!("message table {{ required {column}; }}")).unwrap();
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    let properties = properties.set_key_value_metadata(Some(vec![KeyValue::new(key.into(), value.to_owned())])).build();
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.into()).unwrap();
    for values in groups {
        let mut group = file.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<T>().write_batch(values, None, None).unwrap();
        column.close().and_then(|()| group.close()).unwrap();
    }
    file.into_inner().unwrap()
}

#[test]
fn types_that_spark_does_not_write_are_read() {
    let longs = |column, value| write_column::<Int64Type>(column, &[&[value; 3000], &[], &[value]]);
    let uuid = [(0..16).collect::<Vec<u8>>().into()];
    let cases = [
        (write_column::<Int32Type>("int32 key (INTEGER(32,false))", &[&[-1; 3001]]), "4294967295"),
        (longs("int64 key (INTEGER(64,false))", -1), "18446744073709551615"),
        (longs("int64 key (TIMESTAMP(MILLIS,true))", 1500), "1970-01-01 00:00:01.5"),
        (longs("int64 key (TIMESTAMP(NANOS,true))", -1), "1969-12-31 23:59:59.999999999"),
        (
            write_column::<FixedLenByteArrayType>("fixed_len_byte_array(16) key (UUID)", &[&vec![uuid; 3001].concat()]),
            "00010203-0405-0607-0809-0a0b0c0d0e0f",
        ),
    ];
    for (file, key) in cases {
        let report = Shell::new().write("data", file).run("partcomb skew -n 2 --json data").json(0);
        assert!(report["records"] == 3001 && report.to_string().contains(key), "{key}: {report}");
    }
}

#[test]
fn hive_buckets_a_time_as_its_writers_clock_showed_it() {
    const JULIAN_DAY_OF_2024: u32 = 2_460_311;
    // Noon in UTC on the first of January and of July.
    let noon = 12 * 3_600_000_000_000u64;
    let times = [0, 182].map(|day| vec![noon as u32, (noon >> 32) as u32, JULIAN_DAY_OF_2024 + day].into());
    for (zone, hours) in [("Europe/Berlin", [13, 14]), ("GMT+08:00", [20, 20]), ("Etc/UTC", [12, 12])] {
        let shell = Shell::new();
        for (month, (time, hour)) in [1, 7].into_iter().zip(times.into_iter().zip(hours)) {
            let local = format!("2024-0{month}-01 {hour}:00:00\n");
            let bucket =
                shell.pipe("partcomb partition -n 9973 -p hive-v2 --by 1:timestamp | cut -f1", local).succeeds();
            let file = write_noted_column::<Int96Type>("int96 at", &[&[time]], ("writer.time.zone", zone));
            shell.write(&format!("table/{:0>6}_0", bucket.to_string().trim()), file);
        }
        shell.run("partcomb verify -n 9973 -p hive-v2 --by at table").succeeds();
    }
    let unknown = write_noted_column::<Int96Type>("int96 at", &[&times], ("writer.time.zone", "Mars/Olympus"));
    Shell::new().write("data", unknown).run("partcomb skew -n 2 data").says(3, &["Mars/Olympus", "tzdata"]);
}

#[test]
fn a_date_of_the_julian_calendar_is_read_as_it_was_written() {
    for note in [("writer.date.proleptic", "false"), ("org.apache.spark.legacyDateTime", "")] {
        for (stored, date) in [(-719_164, "0001-01-01"), (-141_428, "1582-10-04"), (-141_427, "1582-10-15")] {
            let file = write_noted_column::<Int32Type>("int32 day (DATE)", &[&[stored]], note);
            let report = Shell::new().write("data", file).run("partcomb skew -n 2 --json data").json(0);
            assert_eq!(report["hot_keys"][0]["key"], date);
        }
    }
}

#[test]
fn a_whole_file_that_the_reader_fails_on_is_not_called_damaged() {
    let file = [&b"PAR1"[..], &[0x15; 40], &40u32.to_le_bytes(), b"PAR1"].concat();
    let outcome = Shell::new().write("data.parquet", file).run("partcomb skew -n 2 data.parquet");
    outcome.says(3, &["the Parquet reader fails at byte", "if another program reads the file"]);
    assert!(!outcome.stderr.contains("copy the file again"));
}

#[test]
fn a_page_may_not_claim_more_than_a_line() {
    let shell = Shell::new();
    shell.write("part-00000", write_column::<ByteArrayType>("binary key", &[&[vec![b'a'; 17 << 20].into()]]));
    let words = ["part-00000: the Parquet data at byte", "longer than 16M", "raise --max-line"];
    shell.run("partcomb verify --max-line 16M part-00000").says(3, &words);
    shell.run("partcomb verify --max-line 64M part-00000").succeeds();
}

#[test]
fn no_damage_makes_it_crash() {
    let (shell, mut rng) = (spark(), fastrand::Rng::with_seed(3));
    let whole = shell.run("cat every-type/*_00000.*").succeeds();
    for _ in 0..150 {
        let mut file = whole.clone();
        for _ in 0..3 {
            file[rng.usize(8..whole.len())] = rng.u8(..);
        }
        let outcome =
            shell.write("part-00000", file).run(&format!("ulimit -v 500000; {VERIFY} --by {EVERY_TYPE} part-00000"));
        assert!(matches!(outcome.status, Some(0..=3)) && !outcome.stderr.contains("panicked"), "{}", outcome.stderr);
    }
}

/// A file of nullable text columns, named a, b and so on.
fn write_texts(rows: &[&[Option<&str>]]) -> Vec<u8> {
    let columns: String = ('a'..).take(rows[0].len()).map(|name| format!("optional binary {name} (UTF8);")).collect();
    let schema = parse_message_type(&format!("message table {{ {columns} }}")).unwrap();
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    for index in 0..rows[0].len() {
        let values = Vec::from_iter(rows.iter().filter_map(|row| row[index]).map(Into::into));
        let levels = Vec::from_iter(rows.iter().map(|row| i16::from(row[index].is_some())));
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<ByteArrayType>().write_batch(&values, Some(&levels), None).unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    file.into_inner().unwrap()
}

#[test]
fn no_row_is_taken_for_a_blank_line_or_a_header() {
    let shell = Shell::new();
    let full: &[_] = &[Some("x"), Some("y")];
    shell.write("one", write_texts(&[full]));
    for (row, line) in [([None, None], ","), ([Some(" "), None], " ,"), ([Some("a"), Some("b")], "\"a\",b")] {
        shell.write("two", write_texts(&[full, &row]));
        shell.run("partcomb cat --csv --header two | tee text").prints(format!("a,b\nx,y\n{line}\n"));
        assert_eq!(shell.run("partcomb diff --csv --header --json two one").json(1)["missing"]["count"], 1);
        shell.run("partcomb diff --csv --header two text").succeeds();
    }
    shell.run("partcomb cat --header two").says(3, &["would be taken for the header", "leave out --header"]);
    shell.run("partcomb cat two").prints("x\ty\na\tb\n");
    shell
        .write("two", write_texts(&[full, &[Some(""), Some("")]]))
        .run("partcomb diff --header --by a two one")
        .exits(1);
    shell.write("lone", write_texts(&[&[Some("p;q")], &[Some(" ")]]));
    shell.run("partcomb cat --csv lone").prints("\"p;q\"\n\" \"\n");
}

#[test]
fn a_column_that_only_the_old_side_has_is_a_difference_even_if_it_is_empty() {
    let shell = Shell::new();
    shell.write("old", write_texts(&[&[Some("x"), None]])).write("new", write_texts(&[&[Some("x")]]));
    shell.write("old.csv", "a,b\nx,\n").write("new.csv", "a\nx\n");
    for sides in ["old new", "old.csv new.csv", "old <(cat new.csv)"] {
        let report = shell.run(&format!("partcomb diff --csv --header {sides}")).exits(1);
        assert!(report.starts_with(b"FAILED: the new side lacks the column \"b\".\n"), "{report}");
        assert_eq!(
            shell.run(&format!("partcomb diff --csv --header --json {sides}")).json(1)["missing_columns"][0],
            "b"
        );
    }
    shell.run("mkdir both; cp old both/1; cp new both/2; partcomb diff --csv --header both both").succeeds();
}

#[test]
fn a_type_that_cannot_be_read_is_named() {
    let bytes = |column, len| write_column::<FixedLenByteArrayType>(column, &[&[vec![0; len].into()]]);
    let cases = [
        (write_column::<Int32Type>("int32 c (TIME(MILLIS,true))", &[&[1]]), "a time of day"),
        (write_column::<Int64Type>("int64 c (TIME(NANOS,true))", &[&[1]]), "a time of day"),
        (bytes("fixed_len_byte_array(2) c (FLOAT16)", 2), "a 16-bit float"),
        (bytes("fixed_len_byte_array(32) c (DECIMAL(50,2))", 32), "a decimal of more than 38 digits"),
    ];
    for (file, kind) in cases {
        Shell::new().write("data", file).run("partcomb cat data").says(2, &[kind, "cannot read", "pyarrow"]);
    }
}

#[test]
fn cat_and_diff_read_whole_rows() {
    let schema = parse_message_type("message table { optional binary city (UTF8); required int64 n; }").unwrap();
    let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<ByteArrayType>().write_batch(&["a,b".into(), "".into()], Some(&[1, 0, 1]), None).unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int64Type>().write_batch(&[1, 2, 3], None, None).unwrap();
    column.close().and_then(|()| group.close()).unwrap();

    let (shell, csv) = (spark(), "city,n\n\"a,b\",1\n,2\n\"\",3\n");
    shell.write("flat/part-00000", file.into_inner().unwrap()).write("text", format!("A title\n{csv}"));
    shell.run("partcomb cat flat").prints("a,b\t1\n\\N\t2\n\t3\n");
    shell.run("partcomb cat -t , flat").says(3, &["\"a,b\" holds the separator", "use --csv"]);
    shell.run("partcomb cat --csv --header flat").prints(csv);
    shell.run("partcomb cat --csv --null NA flat").prints("\"a,b\",1\nNA,2\n\"\",3\n");
    shell.run("partcomb diff --csv --header --skip-lines 1 flat text").succeeds();
    shell.run("partcomb cat bigint").says(2, &["\"tags\" is nested", "duckdb"]);

    let numbers = Vec::from_iter(1..=5000);
    shell.write("long", write_column::<Int64Type>("int64 n", &[&numbers[..3000], &[], &numbers[3000..]]));
    shell.run("partcomb cat long | cmp - <(seq 5000)").prints("");
}
