# A word count's mapper. Hadoop's aggregate package needs a prefix.
{ for (i = 1; i <= NF; i++) print prefix $i "\t1" }
