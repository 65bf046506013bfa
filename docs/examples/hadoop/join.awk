# A reducer for a join: a user's line comes before that user's visits.
BEGIN { FS = OFS = "\t" }
$2 == 0 { user = $1; city = $3 }
$2 == 1 && $1 == user { print city, $3, $4 }
