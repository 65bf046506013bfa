# shellcheck shell=bash
# Written by partcomb. Bash reads this file before each script, because BASH_ENV names it.

# Succeeds if this bash was started to run one of Hadoop's launchers, and then sets __partcomb_call to:
#   the launcher's name, the number of words up to and including its path, and all the words of the command line.
# Before bash 5, neither $0 nor $@ is set at this point, so the words come from /proc.
__partcomb_is_launcher() {
    unset -f __partcomb_is_launcher
    local word script='' count=0 skip=1
    while IFS= read -r -d '' word; do
        count=$((count + 1))
        if ((skip)); then
            skip=0
            continue
        fi
        case $word in
            --rcfile | --init-file) skip=1 ;;
            --*) ;;
            -*[cs]*) return 1 ;; # The commands come from an argument or from stdin.
            [-+]*[oO]*) skip=1 ;;
            [-+]*) ;;
            *)
                script=$word
                break
                ;;
        esac
    done </proc/self/cmdline

    # A link may give a launcher any name. Hortonworks calls Apache's launcher hadoop.distro.
    local name=${script##*/} words=()
    if [[ -L $script ]]; then
        case $name in
            hadoop | hdfs | mapred | yarn) ;;
            *) name=$(command -p readlink -f -- "$script") ;;
        esac
    fi
    name=${name##*/}
    name=${name%.distro}
    case $name in
        hadoop | hdfs | mapred | yarn) ;;
        *) return 1 ;;
    esac

    # Unlike read, mapfile keeps bytes that are invalid in the locale. It has -d since bash 4.4.
    if ! mapfile -t -d '' words </proc/self/cmdline; then
        while IFS= read -r -d '' word; do words+=("$word"); done </proc/self/cmdline
    fi
    __partcomb_call=("$name" "$count" "$BASH" "${words[@]:1}")
}

# Passing $_ keeps its value for the script. The redirection hides the trace of bash -x.
if { __partcomb_is_launcher "$_"; } 2>/dev/null; then
    __PARTCOMB_ACTION__
fi
