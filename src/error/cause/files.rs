//! Why a file cannot be read or written, and what the user can do about it.

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum FileFault {
    /// The file is compressed with a codec that we support, but its name has no such extension.
    Compressed {
        extension: &'static str,
        title: &'static str,
    },
    /// The file's extension names a codec, but its bytes are not in that format.
    Misnamed,
    /// We cannot read the file's format, but this external command turns it into text.
    NeedsCommand(&'static str),
    Orc,
    Avro,
    /// Parquet comes from a pipe or from inside a compressed file, so we cannot seek to its footer.
    ParquetStream,
    /// Parquet input was given to a command that needs lines, or to a build without Parquet support.
    ParquetRecords,
    /// A column is nested, so it cannot be written as a cell.
    ParquetNested,
    /// A column has a type that partcomb lacks.
    ParquetRareType,
    /// A cell holds a separator or a line end, so it can be printed only as quoted CSV.
    NeedsQuotes,
    /// A row's only cell is null, so it would print as a blank line.
    LoneNull,
    /// A row of a Parquet file has the same text as the header.
    RowLikeHeader,
    /// The Parquet file is encrypted, or uses a codec that we do not support.
    ParquetFeature,
    /// The parquet crate gives up on a file that may well be sound.
    ParquetUnreadable,
    /// A file names its writer's time zone, and this machine has no rules for it.
    UnknownZone,
    NoKeyColumn,
    /// The file is in a binary format that we do not recognize.
    Binary,
    Damaged,
    /// A record or block is longer than the limit for a line.
    TooLong,
    /// A binary record is too long. Input that is not in the binary format at all usually fails in this way too.
    LongRecord,
    NotFramed,
    NotSequenceFile,
    /// A record holds a line end, so it cannot be printed as a line.
    HoldsLineEnd,
    /// A SequenceFile names a Java class that we do not implement.
    UnknownClass,
    /// A job's input is compressed with LZO, for which only some clusters have a codec.
    LzoInJob,
    /// A job's input folder holds a folder, and the job does not say what to do about it.
    Subfolder,
    DanglingLink,
    LinkLoop,
    /// `-` stands where only the path of a file or a folder will do.
    DashAsPath,
    /// The output is to replace an input, and would lack a part of it or have another format.
    ChangedInPlace,
    TooManyParts,
    /// The folder for temporary files is missing, not writable or full.
    SpillFailed,
}

pub(super) fn remedy(fault: FileFault) -> String {
    let convert = |read: &str| {
        format!(
            "convert it to Parquet, keeping the start of its name: \
             python3 -c 'import sys, {read}' FILE FILE.parquet"
        )
    };
    match fault {
        FileFault::Compressed { extension, .. } => {
            format!("use --decompress {extension}, or end its name in .{extension}")
        }
        FileFault::Misnamed => "if it is plain text, rename it or use --raw".into(),
        FileFault::NeedsCommand(command) => format!("pipe it in: {command} FILE | partcomb ..."),
        FileFault::Orc => {
            convert("pyarrow.orc as o, pyarrow.parquet as p; p.write_table(o.read_table(sys.argv[1]), sys.argv[2])")
        }
        FileFault::Avro => convert("polars; polars.read_avro(sys.argv[1]).write_parquet(sys.argv[2])"),
        FileFault::ParquetStream => "save it as a plain file, and name that".into(),
        FileFault::NeedsQuotes => "use --csv".into(),
        FileFault::LoneNull => "give nulls a text, as in --null NA".into(),
        FileFault::RowLikeHeader => "leave out --header".into(),
        FileFault::ParquetRecords => {
            "pipe it in with --csv --header: partcomb cat --csv --header FILE | partcomb ...".into()
        }
        FileFault::ParquetNested => {
            r#"pipe it in with --csv --header: duckdb -csv -c "FROM read_parquet('FILE')" | partcomb ..."#.into()
        }
        // DuckDB would round a long decimal to a double.
        FileFault::ParquetRareType => "pipe it in with --csv --header: python3 -c 'import sys, pyarrow.csv as c, \
             pyarrow.parquet as p; c.write_csv(p.read_table(sys.argv[1]), sys.stdout.buffer)' FILE | partcomb ..."
            .into(),
        FileFault::ParquetFeature => "write it again with Snappy, gzip, zstd or LZ4, and no encryption".into(),
        FileFault::ParquetUnreadable => {
            "if another program reads the file, write it again with that; if none does, it is damaged".into()
        }
        FileFault::UnknownZone => "install tzdata, or let TZDIR name a folder of zones".into(),
        FileFault::NoKeyColumn => "name the key's columns with --by".into(),
        FileFault::Binary => "for Streaming's binary records use --io, for UTF-16 iconv, and for text --raw".into(),
        FileFault::LongRecord => "check that --io names the input's format, or raise --max-line".into(),
        FileFault::NotFramed => "check that --io names the input's format, and that the input is whole".into(),
        FileFault::HoldsLineEnd => "use --io rawbytes or --io typedbytes".into(),
        FileFault::NotSequenceFile => "name another input format".into(),
        FileFault::UnknownClass => "with its jar in HADOOP_CLASSPATH, pipe hadoop fs -text FILE in".into(),
        FileFault::Damaged => "copy the file again".into(),
        FileFault::TooLong => "if the file is whole, raise --max-line".into(),
        FileFault::LzoInJob => "decompress it first, with lzop -d or with hadoop fs -text on a cluster".into(),
        FileFault::Subfolder => "to read it, add -D mapreduce.input.fileinputformat.input.dir.recursive=true".into(),
        FileFault::DanglingLink => "restore its target, or remove the link".into(),
        FileFault::LinkLoop => "remove the link that closes the loop, or name the files themselves".into(),
        FileFault::DashAsPath => "name a folder or a file; one that is really named - is written ./-".into(),
        FileFault::ChangedInPlace => "write to another file".into(),
        FileFault::TooManyParts => "lower -n".into(),
        FileFault::SpillFailed => "--temp-dir names another folder".into(),
    }
}
