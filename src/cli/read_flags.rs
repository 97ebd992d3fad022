//! The options of a read as flags, made from the same table as the headers.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use serde_json::{Map, Value};

use crate::reader::options::{OPTIONS, Shape, Spec};

/// On a command line these are settings.
const SETTINGS: [&str; 2] = ["allowedDomains", "blockedDomains"];

/// The flags that were given, as the body of a request would hold them.
pub struct ReadFlags(pub Map<String, Value>);

fn specs() -> impl Iterator<Item = &'static Spec> {
    OPTIONS.iter().filter(|spec| !SETTINGS.contains(&spec.name))
}

fn flag(spec: &Spec) -> Arg {
    let letters = spec.name.replace("markdown.", "md-").chars().collect::<Vec<_>>();
    let long: String =
        letters.iter().flat_map(|it| it.is_uppercase().then_some('-').into_iter().chain(it.to_lowercase())).collect();
    let flag = Arg::new(spec.name)
        .long(long)
        .help(spec.help)
        .help_heading("Reading")
        .hide(spec.help.starts_with("Not available"));
    // Such a flag takes its value after `=`, so that it cannot swallow the URL.
    let alone_is_true = |flag: Arg| flag.num_args(0..=1).require_equals(true).default_missing_value("true");
    match spec.shape {
        Shape::Flag => flag.action(ArgAction::Set).num_args(0).default_missing_value("true"),
        Shape::Number => flag.value_name("N"),
        Shape::Text => flag.value_name("TEXT"),
        Shape::List => flag.value_name("TEXT").action(ArgAction::Append),
        Shape::Object => flag.value_name("JSON"),
        Shape::Choice(choices) if choices.contains(&"true") => alone_is_true(flag).value_name(choices.join("|")),
        Shape::Choice(choices) => {
            flag.value_name(choices.join("|")).visible_alias((spec.name == "respondWith").then_some("format"))
        }
    }
}

impl Args for ReadFlags {
    fn augment_args(command: Command) -> Command {
        command.args(specs().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for ReadFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let field = |spec: &Spec| {
            let mut values: Vec<Value> =
                matches.get_many::<String>(spec.name)?.map(|value| value.as_str().into()).collect();
            Some((spec.name.to_owned(), if values.len() == 1 { values.pop()? } else { values.into() }))
        };
        Ok(Self(specs().filter_map(field).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0.extend(Self::from_arg_matches(matches)?.0);
        Ok(())
    }
}
