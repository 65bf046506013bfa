//! Tips for a user who types a flag or a command of GNU sort, datamash or the like that partcomb lacks.

use clap::error::{ContextKind, ContextValue, ErrorKind};

const NOT_SUPPORTED: &str = "it is not supported";
const PADDED: &str = "use --blanks, which cuts fields at runs of blanks";

/// Each row has our commands, the other tool's flags, and the tip.
const FLAGS: &[(&str, &str, &str)] = &[
    ("sort", "-b --ignore-leading-blanks", PADDED),
    ("sort", "-m --merge", "drop it: sorted files are sorted as quickly as they would be merged"),
    ("sort", "-C", "use -c, and send its message to /dev/null"),
    ("sort", "--sort", "use -n, -g, -h or -V"),
    ("sort", "-d --dictionary-order -i --ignore-nonprinting -M --month-sort -R --random-sort", NOT_SUPPORTED),
    ("sort", "--random-source --batch-size --compress-program --debug --files0-from", NOT_SUPPORTED),
    ("sort combine reduce", "-z --zero-terminated", "it is not supported; records are lines"),
    ("combine reduce", "-g --groupby -k --key", "name the key's columns with --by, as in --by 1,2 --op sum:3"),
    ("reduce", "-s --sort", "drop it: reduce takes its input in any order"),
    ("combine", "-s --sort", "use --group all, which takes the input in any order"),
    ("combine reduce", "-H --headers --header-in --header-out", "use --header"),
    ("combine reduce", "--whitespace", PADDED),
    ("combine reduce", "--narm", "use --null NA for a text that means missing, or --skip-invalid"),
    ("combine reduce", "-c --collapse-delimiter", "use --join for what goes between a list's items, or --op count"),
    ("combine reduce", "-d -F --delimiter --field-separator", "use -t"),
    ("combine reduce", "-f --full", "for each key's whole first line, use partcomb sort --by COLUMNS -u"),
    ("combine reduce", "-i --ignore-case -R --round --format --output-delimiter", NOT_SUPPORTED),
    ("combine reduce", "-C --skip-comments --filler --no-strict", NOT_SUPPORTED),
];

const COMMANDS: &[(&str, &str)] = &[
    ("uniq", "use partcomb sort -u --whole-line; for uniq -c, partcomb reduce --whole-line --op count"),
    ("dedup rmdup distinct unique", "use partcomb sort -u, with --whole-line or --by COLUMNS"),
    ("freq frequency", "use partcomb reduce --by COLUMNS --op count"),
    ("wc", "use partcomb reduce --no-key --op count"),
    ("top head tail", "use partcomb sort -k 2,2nr, and pipe it to head or tail"),
    ("merge", "use partcomb sort, which takes any number of files"),
    ("cmp comm compare", "use partcomb diff"),
    ("join", "it is not supported; a job can join, with partcomb run --sort-key"),
    ("cut select filter grep transpose crosstab reverse shuf sample", NOT_SUPPORTED),
];

/// These commands take arguments that start with a hyphen, so clap's tip to write `--` first is right for them.
const TAKE_ANY_WORD: [&str; 5] = ["explain", "job", "run", "boost", "local"];

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// Replaces clap's tips with ours, where we know what was meant. `command` is the one that was typed.
pub(super) fn advise(complaint: &mut clap::Error, command: &str) {
    let tip = match (complaint.kind(), complaint.get(ContextKind::InvalidArg)) {
        (ErrorKind::InvalidSubcommand, _) => COMMANDS.iter().find(|(names, _)| lists(names, command)).map(|row| row.1),
        (ErrorKind::UnknownArgument, Some(ContextValue::String(flag))) => {
            FLAGS.iter().find(|(commands, flags, _)| lists(commands, command) && lists(flags, flag)).map(|row| row.2)
        }
        _ => return,
    };
    if let Some(tip) = tip {
        complaint.remove(ContextKind::SuggestedArg);
        complaint.remove(ContextKind::SuggestedSubcommand);
        complaint.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    } else if complaint.kind() == ErrorKind::UnknownArgument && !TAKE_ANY_WORD.contains(&command) {
        complaint.remove(ContextKind::Suggested);
    }
}
