# shellcheck shell=bash
# What the launchers of this home share. They behave as Apache's do wherever a script can tell:
# they trust HADOOP_HOME, choose the folder of site files in the same order, and leave the locale alone.

export HADOOP_HOME=${HADOOP_HOME:-$(cd -P "$HADOOP_LIBEXEC_DIR/.." && pwd -P)}
# shellcheck source=/dev/null
. "$HADOOP_LIBEXEC_DIR/hadoop-layout.sh"

if [[ -z ${HADOOP_CONF_DIR-} && -e $HADOOP_HOME/conf/hadoop-env.sh ]]; then
    HADOOP_CONF_DIR=$HADOOP_HOME/conf
fi
if [[ ${0##*/} == yarn && -n ${YARN_CONF_DIR-} ]]; then
    HADOOP_CONF_DIR=$YARN_CONF_DIR
fi
if [[ ${1-} == --config ]]; then
    HADOOP_CONF_DIR=$2
    shift 2
fi
export HADOOP_CONF_DIR=${HADOOP_CONF_DIR:-$HADOOP_HOME/etc/hadoop}
if [[ -f $HADOOP_CONF_DIR/hadoop-env.sh ]]; then
    # shellcheck source=/dev/null
    . "$HADOOP_CONF_DIR/hadoop-env.sh"
fi
# As in Hadoop 3, a variable such as MAPRED_STREAMING_OPTS adds to the options of one subcommand.
if [[ ${1-} =~ ^[a-z]+$ ]]; then
    subcommand_options=${0##*/}_$1_OPTS
    subcommand_options=${subcommand_options^^}
    HADOOP_OPTS+=${!subcommand_options:+ ${!subcommand_options}}
fi
CLASSPATH=$HADOOP_CONF_DIR:$HADOOP_JARS${HADOOP_CLASSPATH:+:$HADOOP_CLASSPATH}

# Usage: hadoop_java_exec [FLAG...] CLASS [ARG...]
hadoop_java_exec() {
    local flags=(
        -XX:-UsePerfData                       # or a killed JVM leaves a file in /tmp
        -Xlog:disable -Xlog:all=warning:stderr # the JVM's own warnings go to stdout by default
        "-Dlog4j.configuration=file:$HADOOP_HOME/etc/hadoop/log4j.properties"
    ) extra
    read -ra extra <<<"${HADOOP_OPTS-}"
    export CLASSPATH
    exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" "${flags[@]}" "${extra[@]}" "$@"
}

# A file command is over before the optimising compiler would pay.
hadoop_fs() {
    hadoop_java_exec -XX:TieredStopAtLevel=1 org.apache.hadoop.fs.FsShell "$@"
}

# Only the streaming jar can be run.
hadoop_jar() {
    if [[ ! -f ${1-} ]]; then
        echo "JAR does not exist or is not a normal file: ${1-}" >&2
        exit 255
    fi
    hadoop_java_exec Streaming "${@:2}"
}

# The subcommands that every launcher has.
hadoop_common() {
    case ${1-} in
        classpath) echo "$CLASSPATH" ;;
        version) hadoop_java_exec org.apache.hadoop.util.VersionInfo ;;
        org.apache.hadoop.fs.FsShell) hadoop_fs "${@:2}" ;;
        *.*) hadoop_java_exec "$@" ;;
        *)
            echo "ERROR: ${1-} is not COMMAND nor fully qualified CLASSNAME." >&2
            exit 1
            ;;
    esac
}
