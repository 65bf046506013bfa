# The sum for each run of equal keys.
BEGIN { FS = "\t" }
$1 "" != key { if (NR > 1) printf "%s\t%.0f\n", key, sum; key = $1 ""; sum = 0 }
{ sum += $2 }
END { if (NR) printf "%s\t%.0f\n", key, sum }
