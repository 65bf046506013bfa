#!/bin/sh
# Usage: three_steps.sh INPUT MAPPER REDUCER
# A launch script as people write them: it counts words, counts the counts, and sorts those.
set -eu
hadoop fs -rm -r -f steps >&2
hadoop fs -mkdir -p steps
hadoop fs -put "$1" steps/text
mapred streaming -input steps/text -output steps/words -mapper "./$2" -reducer "./$3" -numReduceTasks 2
hadoop fs -test -e steps/words/_SUCCESS
mapred streaming -input steps/words -output steps/counts -mapper "awk '{ print \$2 FS2 1 }' FS2=\\t" -reducer "./$3"
hadoop fs -rm -r steps/words >&2
mapred streaming -input steps/counts -output steps/sorted -mapper cat -reducer cat
hadoop fs -cat 'steps/sorted/part-*'
hadoop fs -rm -r steps >&2
