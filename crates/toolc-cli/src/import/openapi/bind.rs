//! `--bind`, which takes a parameter out of the model's hands in every tool that has it.

use std::cell::Cell;

use toolc_build::__private::model::Source;
use toolc_build::__private::{Entry, Node};

#[derive(Clone)]
pub struct Bind {
    /// Its name on the wire, or as an argument.
    pub parameter: String,
    pub source: Source,
}

impl Bind {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (parameter, source) = text
            .split_once('=')
            .ok_or("write it as in `owner=settings.ORG`")?;
        let source = Source::parse(source.trim()).ok_or(Source::HELP)?;
        if let Source::Setting(name) = &source
            && name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        {
            return Err("a setting's name has only ASCII letters, digits and `_`".to_owned());
        }
        Ok(Self {
            parameter: parameter.trim().to_owned(),
            source,
        })
    }
}

/// The flags, each with how many arguments it has bound.
#[derive(Default)]
pub struct Binds(Vec<(Bind, Cell<usize>)>);

impl Binds {
    pub fn new(binds: &[Bind]) -> Self {
        Self(
            binds
                .iter()
                .map(|bind| (bind.clone(), Cell::new(0)))
                .collect(),
        )
    }

    pub fn source_of(&self, names: [&str; 2]) -> Option<&Source> {
        let (bind, uses) = self
            .0
            .iter()
            .find(|(bind, _)| names.contains(&&*bind.parameter))?;
        uses.set(uses.get() + 1);
        Some(&bind.source)
    }

    /// The settings that they name.
    pub fn settings(&self) -> impl Iterator<Item = Entry> {
        self.0.iter().filter_map(|(bind, _)| {
            let Source::Setting(name) = &bind.source else {
                return None;
            };
            let description = format!("The `{}` of every request.", bind.parameter);
            Some(Entry::new(
                name,
                Node::object([
                    ("type", "str".into()),
                    ("description", description.as_str().into()),
                ]),
            ))
        })
    }

    /// A note for each `--bind`. A flag that bound nothing is an error, since the model would still choose the value.
    pub fn notes(&self) -> anyhow::Result<Vec<String>> {
        let note = |(Bind { parameter, source }, uses): &(Bind, Cell<usize>)| {
            anyhow::ensure!(
                uses.get() > 0,
                "--bind names `{parameter}`, and no operation has such a parameter"
            );
            Ok(format!(
                "Bound `{parameter}` to {source} in {} places.",
                uses.get()
            ))
        };
        self.0.iter().map(note).collect()
    }
}
