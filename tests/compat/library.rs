//! Uses every released public item, with its released signature and traits.

use std::fmt::{Debug, Display};
use std::io;

use partcomb::{
    Combiner, Error, ErrorKind, Group, KeyRule, Lines, Op, Partitioner, Result, Scheme, SplitPoints, Table, Totals,
    Unlisted, combine, partition, reduce,
};

#[test]
fn types_keep_their_traits() {
    fn shared<T: Clone + Debug + Send + Sync + Unpin + 'static>() {}
    fn plain<T: Copy + Debug + Eq + Send + Sync + Unpin + 'static>() {}
    fn default<T: Default>() {}
    fn shown<T: Display>() {}
    fn sent<T: Debug + Send>() {}
    fn error<T: std::error::Error + Send + Sync + 'static>() {}

    let _ = (shared::<Combiner>, shared::<KeyRule>, shared::<Partitioner>, shared::<Scheme>);
    let _ = (shared::<SplitPoints>, shared::<Table>);
    let _ = (plain::<ErrorKind>, plain::<Group>, plain::<Op>, plain::<Totals>, plain::<Unlisted>);
    let _ = (default::<KeyRule>, default::<SplitPoints>, default::<Table>, default::<Totals>);
    let _ = (shown::<Op>, sent::<Lines>, error::<Error>);
    let _: Result<(), u8> = Ok(());
    assert_eq!(Op::CountDistinct.to_string(), "count-distinct");
}

#[test]
fn schemes() -> Result<()> {
    let mut points = SplitPoints::default();
    for point in [b"1", b"2", b"3", b"4", b"5", b"6", b"7", b"8", b"9"] {
        points.push(point)?;
    }
    let mut table = Table::default();
    table.insert(b"300007", 8)?;
    let schemes = [
        Scheme::Text,
        Scheme::String,
        Scheme::Int,
        Scheme::Long,
        Scheme::Binary { left_offset: 1i32, right_offset: -1i32 },
        Scheme::KeyField { options: String::from("-k1,1"), separator: Vec::from(b"0") },
        Scheme::Range(points),
        Scheme::Length { max_length: Some(9u32) },
        Scheme::Table(table, Unlisted::Error),
        Scheme::Table(Table::default(), Unlisted::Hash),
        Scheme::Table(Table::default(), Unlisted::Partition(4u32)),
        Scheme::Kafka,
        Scheme::Librdkafka,
        Scheme::SparkRdd,
        Scheme::SparkSql,
        Scheme::HiveV1,
        Scheme::HiveV2,
    ];
    let mut partitions: Vec<u32> = Vec::new();
    for scheme in schemes {
        let partitioner = Partitioner::new(scheme, 10u32)?;
        assert_eq!(partitioner.partitions(), 10u32);
        partitions.push(partitioner.partition(b"300007")?);
    }
    assert_eq!(partitions, [1, 8, 7, 7, 8, 1, 3, 6, 8, 1, 4, 3, 1, 8, 8, 8, 5]);
    Ok(())
}

#[test]
fn lines_and_key_rules() -> Result<()> {
    let rule = KeyRule::new(b",", 2usize)?;
    assert_eq!(rule.split(b"a,b,c"), (&b"a,b"[..], &b"c"[..]));
    let borrowed = Vec::from(b"x,y,z\na,b,c\n");
    let lines = Lines::new(&borrowed[..]).name("in").key_rule(rule).header(true).raw(false).max_line(99).threads(2);
    let mut out = Vec::new();
    let totals: Totals = partition(lines, &Partitioner::new(Scheme::Length { max_length: None }, 10)?, &mut out)?;
    assert_eq!(out, b"partition,x,y,z\n3,a,b,c\n");
    assert_eq!([totals.read, totals.written, totals.skipped], [1u64, 1, 0]);
    Ok(())
}

#[test]
fn operations() -> Result<()> {
    let input = "k\t1\nk\t4\nk\t1\n";
    for (op, input, expected) in [
        (Op::Sum, "k\t1\nk\tx\nk\t4\n", "5"),
        (Op::Min, input, "1"),
        (Op::Max, input, "4"),
        (Op::Mean, input, "2"),
        (Op::Count, input, "3"),
        (Op::First, input, "1"),
        (Op::Last, input, "1"),
        (Op::Concat, input, "1;4;1"),
        (Op::CountDistinct, input, "2"),
        (Op::Aggregate, "LongValueSum:k\t2\nLongValueSum:k\t5\n", "7"),
    ] {
        let combiner = Combiner::new(&[op]).memory(1 << 20).temp_dir(".").join(b";").skip_invalid(op == Op::Sum);
        let (mut partials, mut result) = (Vec::new(), Vec::new());
        let totals = combine(Lines::new(input.as_bytes()), &combiner.clone().group(Group::Adjacent), &mut partials)?;
        assert_eq!(totals.skipped, u64::from(op == Op::Sum));
        reduce(Lines::new(&partials[..]), &combiner.group(Group::All), &mut result)?;
        assert_eq!(result, format!("k\t{expected}\n").as_bytes(), "{op}");
    }
    Ok(())
}

#[test]
fn errors() {
    assert_eq!(Partitioner::new(Scheme::Text, 0).unwrap_err().kind(), ErrorKind::Usage);
    let sum = Combiner::new(&[Op::Sum]);
    let bad_data = reduce(Lines::new(&b"a\t1\na\tx\n"[..]).name("in"), &sum, io::sink()).unwrap_err();
    assert_eq!((bad_data.kind(), bad_data.line()), (ErrorKind::Data, Some(2u64)));
    assert!(bad_data.to_string().starts_with("in:2: ") && bad_data.io_error().is_none());
    let full = reduce(Lines::new(&b"a\t1\n"[..]), &sum, &mut [0u8; 0][..]).unwrap_err();
    assert_eq!((full.kind(), full.io_error().map(io::Error::kind)), (ErrorKind::Io, Some(io::ErrorKind::WriteZero)));
}
