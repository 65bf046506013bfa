# A mapper for a join: puts 0 after the key of a user's line, and 1 after that of a visit.
BEGIN {
    FS = OFS = "\t"
    side = ENVIRON["mapreduce_map_input_file"] ~ /users[^\/]*$/ ? 0 : 1
}
{
    $1 = $1 OFS side
    print
}
