//! What the help says of each command, beyond its arguments and examples.

use crate::cli::Status::{self, *};

pub(super) struct Page {
    pub command: &'static str,
    /// The options that `-h` shows, the commonest first. `--help` and the man page go on with the rest.
    pub commonest: &'static str,
    /// Those besides success, wrong options and a failure to read or write.
    pub statuses: &'static [Status],
    pub description: &'static str,
}

pub(super) const PAGES: &[Page] = &[
    Page {
        command: "partcomb",
        commonest: "",
        statuses: &[Mismatch, BadData, TaskFailed],
        description: "partcomb is Hadoop's shuffle as a Unix tool. It partitions, sorts and combines key/value \
            records, runs whole Streaming jobs on one machine, and checks where data sits.\n\n\
            A record is a line, and its key is what comes before the first tab. Keys are bytes, and no locale \
            changes a result. Inside a Streaming task, the job's settings are the defaults.",
    },
    Page {
        command: "partition",
        commonest: "--partitions --partitioner --only --route --by --csv --separator --header",
        statuses: &[BadData],
        description: "Gives each record the partition that the chosen engine would, and prints that number, the \
            separator and the line. The order of the lines is kept.\n\n\
            Hadoop would hash such a number again. To steer a job's records from its mapper, use --route.",
    },
    Page {
        command: "sort",
        commonest: "--output --sort-key --numeric-sort --reverse --unique --csv --separator --header",
        statuses: &[Mismatch, BadData],
        description: "Orders records by the bytes of their keys, as Hadoop does, or by fields of the line, with \
            the common flags of GNU sort under LC_ALL=C. Records that tie keep the input's order.\n\n\
            What does not fit the memory goes to disk. The output never depends on that, or on the threads.",
    },
    Page {
        command: "combine",
        commonest: "--op --group --by --csv --separator --header --memory",
        statuses: &[BadData],
        description: "Replaces the records of a key by a partial result. It reads its own output and never changes a \
            key, so it may run any number of times on any part of the data before reduce finishes the work.\n\n\
            In a job it gains most behind the mapper, in a pipe, with --group all.",
    },
    Page {
        command: "reduce",
        commonest: "--op --by --whole-line --csv --null --separator --header --memory",
        statuses: &[BadData],
        description: "Groups records by key and prints each key with its results, in Hadoop's key order. The input \
            may be in any order, and may mix records with the partial results of combine.\n\n\
            Results are exact until their final rounding. What does not fit the memory goes to disk.",
    },
    Page {
        command: "split",
        commonest: "--output --sort --compress --partitions --partitioner --by --csv --header",
        statuses: &[BadData],
        description: "Writes each record to the part file of its partition, in a new folder with the file names of a \
            job's output. Without --sort, each part keeps the input's order.",
    },
    Page {
        command: "cat",
        commonest: "--csv --separator --header --null",
        statuses: &[BadData],
        description: "Prints the records of each input in turn, and a header only once. Codecs are undone, and \
            SequenceFiles and Parquet files become lines.",
    },
    Page {
        command: "diff",
        commonest: "--tolerance --same-parts --json --by --csv --header",
        statuses: &[Mismatch, BadData],
        description: "Compares two files or part folders as collections of records, with their repeats. Their \
            order, number of parts, codec and format do not count.\n\n\
            It reports how many records are changed, missing and extra, with examples. A record is changed where \
            its key has lost one record and gained another.",
    },
    Page {
        command: "verify",
        commonest: "--detect --sorted --json --partitions --partitioner --by --csv",
        statuses: &[Mismatch, BadData],
        description: "Takes each file's partition from its name, works out where each of its records belongs, and \
            reports those that are elsewhere. If the partitioner is not known, --detect looks for it.",
    },
    Page {
        command: "explain",
        commonest: "--partitions --partitioner --by --json",
        statuses: &[BadData],
        description: "For each key, shows the bytes that a partitioner hashes, the hash as that engine prints it, and \
            the partition. It helps when two systems disagree about a key.",
    },
    Page {
        command: "skew",
        commonest: "--partitions --partitioner --top --json --by --csv --header",
        statuses: &[BadData],
        description: "Counts the records that each partition would get, finds the commonest keys, and says what \
            unbalances the load. The plan command can then even it out.",
    },
    Page {
        command: "plan",
        commonest: "--partitions --sort-key --by --csv --header --memory",
        statuses: &[BadData],
        description: "Reads data and prints a file that spreads it evenly: a table that places the hot keys, for \
            -p table, or split points that keep the keys in order across partitions, for -p range.",
    },
    Page {
        command: "boost",
        commonest: "--print --memory --executable",
        statuses: &[],
        description: "Runs a command. Each Streaming job that it launches runs on your own Hadoop with the same \
            results, but its records cross the shuffle in large compressed blocks. Nothing is installed on the \
            cluster. Once the command has started, the exit status is its own.\n\n\
            A job that cannot be boosted runs unchanged, and one line says why.",
    },
    Page {
        command: "job",
        commonest: "--input --output --mapper --reducer --file --partitions --op --by --csv --sort-key",
        statuses: &[BadData],
        description: "Prints the mapred streaming command for a job, with every setting that its partitioner, order \
            and operations need. Pipe it to sh to submit it, or give run the same options to try it here.\n\n\
            The job ships this executable to each task, so use a static build for the nodes' processor.",
    },
    Page {
        command: "run",
        commonest: "--input --output --mapper --reducer --file --partitions --op --by --csv --sort-key --check",
        statuses: &[Mismatch, BadData, TaskFailed],
        description: "Runs a whole MapReduce job on this machine, with no JVM, and writes the folder of part files \
            that Hadoop would. The mapper and the reducer are shell commands, and both are optional.",
    },
    Page {
        command: "streaming",
        commonest: "--check --memory",
        statuses: &[Mismatch, BadData, TaskFailed],
        description: "Takes the arguments of mapred streaming and runs that job on this machine, with no JVM. Each \
            command gets the records and the environment that Hadoop would give it.",
    },
    Page {
        command: "local",
        commonest: "--root --standalone --check",
        statuses: &[],
        description: "Runs a command with stand-ins for hadoop, hdfs, mapred and yarn, on its PATH and under its \
            HADOOP_HOME. They run Streaming jobs and file commands on this machine, with no JVM. Once the command \
            has started, the exit status is its own.\n\n\
            Hadoop's file system is a folder, out of which no path or link leads.",
    },
    Page {
        command: "completions",
        commonest: "",
        statuses: &[],
        description: "Prints a script that completes commands and options. For bash, zsh and fish it also completes \
            partitioners, operations, types and codecs.",
    },
    Page {
        command: "man",
        commonest: "--output",
        statuses: &[],
        description: "Prints the page of one command, or the overview, in roff. With --output it installs them all.",
    },
];

/// What `-h` says of an option whose own help would not fit a line. A command's name may come before the option's.
pub(super) const SUMMARIES: &[(&str, &str)] = &[
    ("--by", "The key's columns, by number from 1 or by name"),
    ("--check", "Also run the job as a cluster may, and compare"),
    ("--compress", "gz, bz2, zst, deflate, snappy or lz4"),
    ("--csv", "Read CSV, whose cells may be quoted"),
    ("--detect", "Find the partitioner that explains the data"),
    ("--file", "A file to ship to each task, such as a script"),
    ("--group", "adjacent (the default), or all"),
    ("--header", "Each input starts with its columns' names"),
    ("--mapper", "A shell command that prints the records"),
    ("--memory", "The most memory to use, such as 2G"),
    ("--op", "sum, count, mean, median and more; or OP:COLUMN"),
    ("--partitioner", "text (Hadoop's), kafka, spark-sql and more"),
    ("--print", "Print the rewritten command, and run nothing"),
    ("--reducer", "A shell command that gets each partition in order"),
    ("--route", "Steer each record to that reducer of a job"),
    ("--sort", "Sort each part, as a reducer would see it"),
    ("--sort-key", "Order by fields, as in 2,2nr: numeric, reversed"),
    ("--tolerance", "Let numbers differ by this fraction, such as 1e-9"),
    ("boost --memory", "The most memory for each task's shuffle"),
    ("skew --partitions", "The number of partitions, or several to compare"),
    ("verify --partitions", "The number of partitions, if not the files' own"),
];

/// The options that a command takes along with a shared group, and has no use for. Its help leaves them out.
pub(super) const IDLE_OPTIONS: &[(&str, &str)] = &[
    ("cat", "--by --field --whole-line --no-key --key-fields"),
    ("combine", "--field"),
    ("diff", "--field"),
    ("explain", "--field --no-key --skip-lines"),
    ("plan", "--field --no-key"),
    ("reduce", "--field"),
    ("skew", "--field --no-key"),
    ("sort", "--field --no-key"),
];

/// The commands to which a column's type means nothing.
pub(super) const WITHOUT_TYPES: [&str; 2] = ["diff", "plan"];

/// What each value of `--op` computes. A name with a number stands for all such.
pub(super) const OPERATIONS: &[(&str, &str)] = &[
    ("sum", "The sum"),
    ("min", "The smallest number"),
    ("max", "The largest number"),
    ("mean", "The mean"),
    ("count", "The number of records"),
    ("first", "The first value"),
    ("last", "The last value"),
    ("least", "The smallest value by its bytes, such as the earliest date"),
    ("greatest", "The largest value by its bytes"),
    ("concat", "All the values, joined"),
    ("count-distinct", "The number of different values"),
    ("distinct", "The different values, sorted and joined"),
    ("median", "The median"),
    ("var", "The variance of a sample"),
    ("stddev", "The standard deviation of a sample"),
    ("pvar", "The variance of a population"),
    ("pstddev", "The standard deviation of a population"),
    ("aggregate", "Hadoop's aggregate package, for keys such as LongValueSum:id"),
    ("p95", "Any percentile, such as p99.9, linear between ranks"),
    ("top3", "Any count of the largest numbers, joined"),
    ("bottom3", "Any count of the smallest numbers, joined"),
];

impl Page {
    pub fn of(command: &str) -> Option<&'static Self> {
        PAGES.iter().find(|page| page.command == command)
    }

    /// Each with its meaning, in order.
    pub fn statuses(&self) -> impl Iterator<Item = (u8, &'static str)> {
        let all = [
            (Success, "Success."),
            (Mismatch, "A check found a mismatch."),
            (Usage, "Wrong options, or job settings that cannot work."),
            (BadData, "Bad data, a key on which Java throws included."),
            (Io, "Reading or writing failed."),
            (TaskFailed, "A task's command failed."),
        ];
        let applies = |status| matches!(status, Success | Usage | Io) || self.statuses.contains(&status);
        all.into_iter().filter(move |&(status, _)| applies(status)).map(|(status, meaning)| (status as u8, meaning))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_operation_is_described() {
        for (name, _) in crate::Op::NAMES {
            assert!(super::OPERATIONS.iter().any(|(described, _)| *described == name), "{name}");
        }
    }
}
