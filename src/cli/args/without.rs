//! Lets a command take a shared group of options without those that it has no use for.

use std::marker::PhantomData;
use std::ops::Deref;

use clap::{ArgGroup, ArgMatches, Args, Command, FromArgMatches};

/// Implemented by a command that leaves some shared options out.
pub(in crate::cli) trait UnusedOptions {
    /// The long names of those options, without hyphens.
    const NAMES: &[&str];
}

/// The options of `T` without those that `U` names, which are unknown to the parser and keep their defaults.
pub(in crate::cli) struct Without<T, U>(T, PhantomData<U>);

impl<T, U> Deref for Without<T, U> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Args + Default, U: UnusedOptions> Args for Without<T, U> {
    fn augment_args(command: Command) -> Command {
        T::augment_args(Command::new("")).get_arguments().fold(command, |command, option| {
            if option.get_long().is_some_and(|name| U::NAMES.contains(&name)) {
                // The derived code asks for every id, and clap insists that an id exists. An empty group is never set.
                command.group(ArgGroup::new(option.get_id()))
            } else {
                command.arg(option)
            }
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: FromArgMatches + Default, U> FromArgMatches for Without<T, U> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut options = Self(T::default(), PhantomData);
        options.update_from_arg_matches(matches)?;
        Ok(options)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.update_from_arg_matches(matches)
    }
}
