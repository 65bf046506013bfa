//! Completion scripts. clap's scripts complete whole values. We add the names inside a value, as in `--by 1:int`.

use clap::Command;
use clap::builder::ValueParser;
use clap_complete::Shell;

use crate::record::ColumnType;

const BASH: &str = r#"
_partcomb_within_values() {
    local typed=${COMP_LINE:0:COMP_POINT} names
    if [[ $typed =~ \ --(by|field)[\ =]+[^\ ]*:([a-z]*)$ ]]; then
        names="TYPES"
    elif [[ $typed =~ \ --op[\ =]+([^\ ]*,)?([a-z0-9-]*)$ ]]; then
        names="OPERATIONS"
    else
        _partcomb "$@"
        return
    fi
    COMPREPLY=($(compgen -P "${2%"${BASH_REMATCH[2]}"}" -W "$names" -- "${BASH_REMATCH[2]}"))
}
complete -F _partcomb_within_values -o bashdefault -o default partcomb
"#;

const FISH: &str = r#"
function __fish_partcomb_after
    commandline -ct | string replace -r '^--[a-z]+=' '' | string match -r "^.*$argv"
end
complete -c partcomb -n '__fish_partcomb_after : >/dev/null' -l by -l field -x -a '(__fish_partcomb_after :){TYPES}'
complete -c partcomb -n '__fish_seen_subcommand_from combine reduce job run' -l op -x -a '(__fish_partcomb_after ,; or echo){OPERATIONS}'
"#;

pub(in crate::cli) fn script(shell: Shell, mut top: Command) -> String {
    top.build();
    let option = top.get_subcommands().flat_map(Command::get_arguments).find(|option| option.get_id() == "ops");
    let values = option.map(clap::Arg::get_possible_values).unwrap_or_default();
    let operations = values.iter().map(|value| value.get_name()).collect::<Vec<_>>().join(" ");
    // The code below completes the operations, also after a comma, in place of clap's list.
    let mut top = top.mut_subcommands(|command| {
        command.mut_args(|arg| if arg.get_id() == "ops" { arg.value_parser(ValueParser::string()) } else { arg })
    });
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut top, "partcomb", &mut script);
    let script = String::from_utf8_lossy(&script);

    let types = ColumnType::NAMED.iter().map(|(name, _)| *name).chain(["decimal"]).collect::<Vec<_>>().join(" ");
    match shell {
        Shell::Bash => script.into_owned() + &BASH.replace("TYPES", &types).replace("OPERATIONS", &operations),
        Shell::Fish => {
            let [types, operations] = [types, operations].map(|names| names.replace(' ', ","));
            script.into_owned() + &FISH.replace("TYPES", &types).replace("OPERATIONS", &operations)
        }
        Shell::Zsh => script
            .replace(":COLUMNS:_default", &format!(r#":COLUMNS:{{compset -P "*\:" && compadd {types}}}"#))
            .replace(":OP:_default", &format!(r#":OP:{{compset -P "*,"; compadd -S "" {operations}}}"#)),
        _ => script.into_owned(),
    }
}
