# The reducer of a secondary sort: each key's first two fields, and how many lines it has.
BEGIN { FS = OFS = "\t" }
$1 != key { if (NR > 1) print key, first, count; key = $1; first = $2; count = 0 }
{ count++ }
END { if (NR) print key, first, count }
