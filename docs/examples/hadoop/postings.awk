# A mapper: prints WORD:FILE, a tab and 1.
BEGIN {
    file = ENVIRON["mapreduce_map_input_file"]
    sub(/.*\//, "", file)
}
{
    for (i = 1; i <= NF; i++)
        print $i ":" file "\t" 1
}
