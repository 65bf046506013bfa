# A mapper: prints each word, a tab and 1.
{
    for (i = 1; i <= NF; i++)
        print $i "\t" 1
}
