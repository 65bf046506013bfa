//! The value of the setting [`PLAIN_JOB`], in which the plain job's settings travel to a boosted task.
//!
//! It is a list of `name=value` with `&` between. Only what Hadoop or a locale could change is percent-encoded, so a
//! user can read it. A setting that is not listed was unset.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::job::property::*;
use crate::job::setting_table::{InBoost, SETTINGS};
use crate::job::settings::{Settings, encode_command};
use crate::task::role::Role;

/// The list ends with this, which shows that nothing was cut off.
const LAST_ENTRY: &str = "format=2";

/// The names of the settings that [`PLAIN_JOB`] carries to a boosted task.
fn carried() -> impl Iterator<Item = &'static str> {
    SETTINGS
        .iter()
        .filter(|setting| matches!(setting.boost, InBoost::Plans | InBoost::Tunes))
        .map(|setting| setting.name)
}

/// The steps in `left_out` are not listed, since the task gets them in another way.
pub(super) fn encode(plain: &Settings, left_out: &[Role]) -> String {
    let mut values: BTreeMap<_, _> = carried().filter_map(|name| Some((name, plain.get(name)?))).collect();
    for role in Role::ALL {
        // The command is listed as it was typed. Its class goes without saying, unless that is another or is unset.
        if let Some(command) = plain.command(role.command_setting()) {
            values.insert(role.command_setting(), command.into_bytes());
            if values.entry(role.class_setting()).or_default() == pipe_class(role.class_setting()).as_bytes() {
                values.remove(role.class_setting());
            }
        }
        if left_out.contains(&role) {
            values.remove(role.command_setting());
        }
    }
    let mut text = String::new();
    for (name, value) in values {
        text.extend([name, "="]);
        for byte in value {
            match byte {
                b' '..=b'~' if !b"%&+$".contains(&byte) => text.push(byte.into()),
                _ => _ = write!(text, "%{byte:02X}"),
            }
        }
        text.push('&');
    }
    text + LAST_ENTRY
}

/// Every setting that may be listed, with its value. `commands` are those that were left out.
/// None if the text is cut short, or is of another release.
pub(super) fn decode(text: &[u8], commands: &[(Role, String)]) -> Option<BTreeMap<&'static str, Option<String>>> {
    let entries = text.strip_suffix(LAST_ENTRY.as_bytes()).filter(|rest| rest.is_empty() || rest.ends_with(b"&"))?;
    let mut listed: BTreeMap<String, String> = form_urlencoded::parse(entries).into_owned().collect();
    listed.extend(commands.iter().map(|(role, command)| (role.command_setting().to_owned(), command.clone())));
    for role in Role::ALL {
        if let Some(command) = listed.get_mut(role.command_setting()) {
            *command = encode_command(command);
            listed
                .entry(role.class_setting().to_owned())
                .or_insert_with(|| pipe_class(role.class_setting()).to_owned());
        }
    }
    Some(carried().map(|name| (name, listed.remove(name).filter(|value| !value.is_empty()))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_come_back_unchanged_and_commands_stay_readable() {
        let given = [
            (MAPPER, encode_command("awk '{ print $1 }' | tr é+ '&%'")),
            (MAPPER_CLASS, pipe_class(MAPPER_CLASS).to_owned()),
            (REDUCER, encode_command("not run")),
            (MAP_OUTPUT_SEPARATOR, "\u{1} =".to_owned()),
        ];
        let plain = Settings::Given(given.iter().map(|(name, value)| (name.to_string(), value.clone())).collect());
        let text = encode(&plain, &[]);
        assert!(text.contains("=awk '{ print %241 }' | tr %C3%A9%2B '%26%25'&"), "{text}");

        let decoded = decode(text.as_bytes(), &[]).unwrap();
        let set: BTreeMap<_, _> = decoded.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        assert_eq!(set, BTreeMap::from(given));
        assert!((0..text.len()).all(|len| decode(&text.as_bytes()[..len], &[]).is_none()));
    }
}
