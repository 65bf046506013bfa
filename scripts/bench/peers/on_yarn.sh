#!/usr/bin/env bash
# Usage: on_yarn.sh FOLDER COMMAND
# Runs a job that reads FOLDER and writes counts on a new test cluster. The last line of stderr is the job's seconds.
set -euo pipefail
java=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../../../tests/java
rm -rf cluster
# The test cluster's own settings suit tiny jobs. These are Hadoop's usual compiler, sort buffer and polling.
usual=(mapreduce.{map,reduce}.java.opts=-Xmx384m mapreduce.task.io.sort.mb=100 mapreduce.client.progressmonitor.pollinterval=1000)
# The cluster stops when its stdin closes.
coproc "$java/run" MiniCluster cluster "${usual[@]}" 2>cluster.log
cluster=$COPROC_PID
read -r _ <&"${COPROC[0]}"
export HADOOP_CONF_DIR=$PWD/cluster/conf
hadoop fs -put "$1" "$1"

TIMEFORMAT=%R
seconds=$({ time bash -c "$2" >job.log 2>&1; } 2>&1) || {
    cat job.log >&2
    exit 1
}
hadoop fs -get counts counts
stdin=${COPROC[1]}
exec {stdin}>&-
wait "$cluster" || true
rm -rf cluster
echo "$seconds" >&2
