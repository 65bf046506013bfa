# Adds up each key's values, which come together. Joining a key to "" keeps awk from comparing it as a number.
BEGIN { FS = OFS = "\t" }
NR > 1 && $1 "" != key { print key, sum; sum = 0 }
{ key = $1 ""; sum += $2 }
END { if (NR) print key, sum }
