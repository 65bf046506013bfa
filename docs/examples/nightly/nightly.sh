#!/bin/sh
# Two Streaming jobs. Any arguments are settings for the second one.
set -eu
cd "$(dirname "$0")"
hadoop fs -rm -r -f nightly >&2
hadoop fs -mkdir -p nightly
hadoop fs -put visits.tsv nightly/visits
mapred streaming -files count.py -input nightly/visits -output nightly/counts -mapper cat -reducer count.py
mapred streaming "$@" -files first.py -input nightly/visits -output nightly/first -mapper cat -reducer first.py
