//! Suggests the name that a user meant when they typed a wrong one.

/// Each row is one of our names, and what other tools call the same thing. A row applies only where our name is among
/// the valid choices.
const OTHER_NAMES: &[(&str, &str)] = &[
    // Commands.
    ("reduce", "group groupby group-by count sum aggregate summarize stats"),
    ("verify", "check validate"),
    ("explain", "hash which where"),
    ("split", "shard bucket"),
    ("partition", "tag route"),
    ("sort", "order shuffle"),
    ("skew", "histogram hot"),
    ("job", "submit"),
    ("run", "local mapreduce"),
    ("streaming", "mapred hadoop"),
    // Partitioners.
    ("text", "hash default hadoop hashpartitioner"),
    ("string", "java hashcode"),
    ("key-field", "field keyfieldbased keyfieldbasedpartitioner"),
    ("range", "total-order totalorder totalorderpartitioner"),
    ("table", "lookup map"),
    ("kafka", "murmur2"),
    ("librdkafka", "crc32 confluent"),
    ("sarama", "fnv1a go"),
    ("spark-sql", "spark murmur3 dataframe"),
    ("spark-rdd", "rdd"),
    ("hive-v2", "hive"),
    ("long", "bigint"),
    // Operations.
    ("mean", "avg average"),
    ("sum", "total add"),
    ("stddev", "sd std stdev sstdev stddev-samp"),
    ("pstddev", "pstdev stddev-pop"),
    ("var", "variance svar var-samp"),
    ("pvar", "var-pop"),
    ("count-distinct", "countunique unique-count nunique n-unique ndv cardinality"),
    ("distinct", "unique uniq set"),
    ("concat", "collapse join list values group-concat"),
    ("p95", "percentile perc quantile"),
    ("top3", "top largest"),
    ("bottom3", "bottom smallest"),
    // Types.
    ("string", "text str char utf8"),
    ("int", "integer int32 i32"),
    ("bigint", "long int64 i64"),
    ("smallint", "short int16 i16"),
    ("tinyint", "byte int8 i8"),
    ("float", "real float32 f32"),
    ("double", "float64 f64"),
    ("decimal(P,S)", "numeric number"),
    ("timestamp", "datetime time"),
    // Codecs.
    ("gz", "gunzip zip"),
    ("bz2", "bzip"),
    ("zst", "zstandard"),
];

/// The least Jaro-Winkler similarity at which a name is suggested as a correction of a typo.
const LEAST_LIKENESS: f64 = 0.8;

/// The one of `names` that `typed` probably means: a known synonym, or else the most similar spelling.
pub(crate) fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let typed = typed.trim().to_ascii_lowercase().replace('_', "-");
    let known_as = OTHER_NAMES.iter().filter(|(_, others)| others.split(' ').any(|other| other == typed));
    let likest = || {
        let rated = names.clone().into_iter().map(|name| (strsim::jaro_winkler(&typed, name), name));
        rated.filter(|&(likeness, _)| likeness >= LEAST_LIKENESS).max_by(|left, right| left.0.total_cmp(&right.0))
    };
    let mut meant = known_as.filter_map(|(ours, _)| names.clone().into_iter().find(|name| name == ours));
    meant.next().or_else(|| likest().map(|(_, name)| name))
}

/// The end of a message about an unknown name: a suggestion if there is one, and then the list of all names.
pub(crate) fn choices<'a>(typed: &str, names: impl IntoIterator<Item = &'a str> + Clone) -> String {
    let all = names.clone().into_iter().collect::<Vec<_>>().join(", ");
    nearest(typed, names).map(|name| format!("did you mean {name}? ")).unwrap_or_default() + "the choices are " + &all
}
