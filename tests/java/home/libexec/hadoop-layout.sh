# shellcheck shell=bash disable=SC2034
# Says where the jars are. A copy of this home needs its own version of this file.
HADOOP_JARS=$HADOOP_HOME/../hadoop/target/hadoop.jar:$(<"$HADOOP_HOME/../hadoop/target/classpath")
