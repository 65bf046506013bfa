# A reducer: prints the mean of each key's second field. As a combiner it is wrong.
BEGIN { FS = OFS = "\t" }
NR > 1 && $1 != key { print key, sum / count; sum = count = 0 }
{ key = $1; sum += $2; count++ }
END { if (NR) print key, sum / count }
