//! Values that the server fills in, and that no model can send.

use std::fmt;
use std::rc::Rc;

use super::{Model, Property, SchemaId, Term, Ty};
use crate::node::Node;
use crate::source::Span;

#[derive(Clone, PartialEq)]
pub enum Source {
    Subject,
    Claim(String),
    Setting(String),
}

impl Source {
    pub const HELP: &str = "write `caller.subject`, `caller.claims.NAME` or `settings.NAME`";

    pub fn parse(text: &str) -> Option<Self> {
        let after = |prefix| {
            text.strip_prefix(prefix)
                .filter(|rest| !rest.is_empty())
                .map(str::to_owned)
        };
        (text == "caller.subject")
            .then_some(Self::Subject)
            .or_else(|| after("caller.claims.").map(Self::Claim))
            .or_else(|| after("settings.").map(Self::Setting))
    }

    pub fn is_caller(&self) -> bool {
        !matches!(self, Self::Setting(_))
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Subject => f.write_str("caller.subject"),
            Self::Claim(path) => write!(f, "caller.claims.{path}"),
            Self::Setting(name) => write!(f, "settings.{name}"),
        }
    }
}

/// A field of an input that has `from`.
pub struct Binding {
    pub field: Rc<str>,
    pub source: Source,
    /// Where `from` is written, which may be in a named type.
    pub span: Span,
}

/// The manifest's `settings`, as one object.
pub struct Settings {
    pub schema: SchemaId,
    pub ty: Ty,
}

/// A value that whoever installs the server is asked for.
pub struct Variable<'a> {
    pub name: &'a str,
    pub description: &'a str,
    pub default: Option<&'a Node>,
    pub is_required: bool,
    pub is_secret: bool,
}

impl Model {
    pub fn setting_fields(&self) -> &[Property] {
        self.settings
            .as_ref()
            .map_or(&[], |settings| &self[settings.schema].properties)
    }

    /// The path in an API's reply that an output field is read from.
    /// A `from` that binds a caller's value or a setting is no such path.
    pub fn reply_path(&self, field: SchemaId) -> Option<&(String, Span)> {
        let parts = std::iter::successors(Some(field), |&part| self[part].reference)
            .take(crate::limits::NESTING);
        let from = parts
            .into_iter()
            .find_map(|part| self[part].from.as_ref())?;
        let is_bound = Source::parse(&from.0).is_some_and(|source| match source {
            Source::Setting(name) => self
                .setting_fields()
                .iter()
                .any(|setting| *setting.name == *name),
            _ => true,
        });
        (!is_bound).then_some(from)
    }

    /// Each `${NAME}` of the upstream and the database, and whether it has to be set.
    pub fn upstream_variables(&self) -> impl Iterator<Item = (&str, bool)> {
        let terms = self.server.upstream.iter().flat_map(|upstream| {
            let oauth = upstream.oauth.iter();
            let named = upstream
                .headers
                .iter()
                .chain(&upstream.query)
                .chain(oauth.clone().flat_map(|oauth| &oauth.params));
            let others = upstream
                .basic
                .iter()
                .flatten()
                .chain(oauth.flat_map(|oauth| &oauth.client))
                .chain(&upstream.redirects);
            [&upstream.url]
                .into_iter()
                .chain(named.map(|(_, setting)| setting))
                .chain(others)
                .flatten()
        });
        let database = self
            .server
            .database
            .iter()
            .flat_map(|database| &database.url);
        terms.chain(database).filter_map(|term| match term {
            Term::Variable(name) => Some((&**name, true)),
            Term::OptionalVariable(name) => Some((&**name, false)),
            _ => None,
        })
    }

    /// Each variable that the server reads: its settings, and then those that only `upstream` or `database` names.
    pub fn variables(&self) -> Vec<Variable<'_>> {
        let declared = self.setting_fields().iter().map(|field| Variable {
            name: &field.name,
            description: self
                .annotation(&[field.schema], "description")
                .and_then(Node::as_str)
                .unwrap_or_default()
                .trim(),
            default: self.annotation(&[field.schema], "default"),
            is_required: self.requires_setting(&field.name),
            is_secret: self.holds_secret(field.schema),
        });
        let mut all: Vec<_> = declared.collect();
        for (name, is_required) in self.upstream_variables() {
            if let Some(known) = all.iter_mut().find(|known| known.name == name) {
                known.is_required |= is_required && known.default.is_none();
            } else {
                all.push(Variable {
                    name,
                    description: "",
                    default: None,
                    is_required,
                    is_secret: true,
                });
            }
        }
        all
    }

    /// Whether the server refuses to start without it.
    pub fn requires_setting(&self, name: &str) -> bool {
        self.settings
            .as_ref()
            .is_some_and(|settings| self[settings.schema].requires(name))
    }
}
