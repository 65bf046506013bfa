//! Remedies for codecs, binary formats and output folders.

use crate::error::Error;
use crate::io::Unreadable;
use crate::io::parts::TooManyParts;

pub(super) fn remedy(error: &Error) -> Option<String> {
    if let Some(TooManyParts) = error.reason() {
        return Some("lower -n".into());
    }
    let convert = |read: &str| {
        format!(
            "convert it to Parquet, keeping the start of its name: \
             python3 -c 'import sys, {read}' FILE FILE.parquet"
        )
    };
    Some(match *error.reason()? {
        Unreadable::Compressed(codec) => {
            format!("use --decompress {0}, or end its name in .{0}", codec.extension())
        }
        Unreadable::Misnamed => "if it is plain text, rename it or use --raw".into(),
        Unreadable::NeedsCommand(command) => format!("pipe it in: {command} FILE | partcomb ..."),
        Unreadable::Orc => {
            convert("pyarrow.orc as o, pyarrow.parquet as p; p.write_table(o.read_table(sys.argv[1]), sys.argv[2])")
        }
        Unreadable::Avro => convert("polars; polars.read_avro(sys.argv[1]).write_parquet(sys.argv[2])"),
        Unreadable::ParquetStream => "save it as a plain file, and name that".into(),
        Unreadable::ParquetRecords => {
            r#"pipe it in with --csv --header: duckdb -csv -c "FROM read_parquet('FILE')" | partcomb ..."#.into()
        }
        #[cfg(feature = "parquet")]
        Unreadable::ParquetFeature => "write it again with Snappy, gzip, zstd or LZ4, and no encryption".into(),
        #[cfg(feature = "parquet")]
        Unreadable::NoKeyColumn => "name the key's columns with --by".into(),
        Unreadable::Binary => "for Streaming's binary records use --io, for UTF-16 iconv, and for text --raw".into(),
        Unreadable::LongRecord => "check that --io names the input's format, or raise --max-line".into(),
        Unreadable::NotFramed => "check that --io names the input's format, and that the input is whole".into(),
        Unreadable::HoldsLineEnd => "use --io rawbytes or --io typedbytes".into(),
        Unreadable::NotSequenceFile => "name another input format".into(),
        Unreadable::UnknownClass => "with its jar in HADOOP_CLASSPATH, pipe hadoop fs -text FILE in".into(),
        Unreadable::Damaged => "copy the file again".into(),
        Unreadable::TooLong => "if the file is whole, raise --max-line".into(),
    })
}
