//! Fills in the `${…}` of an upstream: variables as the server starts, and the caller for each request.

use reqwest::header::HeaderValue;

use super::secrets::Secrets;
use super::tables::{Api, Place, Setting, Term};
use crate::json::unquoted;
use crate::tool::binding::Source;
use crate::tool::settings::{self, Variables};
use crate::{Caller, Server};

pub(super) struct Environment<'a> {
    variables: &'a Variables,
    declared: &'static [settings::Setting],
    /// The values of the settings, as a JSON object.
    values: std::sync::Arc<str>,
    /// The optional variables that are not set.
    pub unset: Vec<&'static str>,
    /// The required variables that are not set.
    missing: Vec<&'static str>,
}

impl<'a> Environment<'a> {
    pub fn new(server: &'a Server, api: &Api) -> Result<Self, String> {
        let variables = server.variables();
        Ok(Self {
            variables,
            declared: api.settings.map_or(&[], |settings| settings.0),
            values: api
                .settings
                .map_or(Ok("{}".into()), |settings| variables.settings(settings))?,
            unset: Vec::new(),
            missing: Vec::new(),
        })
    }

    fn variable(&self, name: &str) -> Option<String> {
        if self.declared.iter().any(|setting| setting.name == name) {
            settings::member(&self.values, name).map(unquoted)
        } else {
            self.variables.text(name)
        }
    }

    /// The text, unless a variable in it is not set.
    pub fn read(&mut self, setting: &[Term]) -> Option<String> {
        let mut text = Some(String::new());
        for term in setting {
            let (name, is_required) = match *term {
                Term::Literal(literal) => {
                    text = text.map(|text| text + literal);
                    continue;
                }
                Term::Caller(..) => continue,
                Term::Variable(name) => (name, true),
                Term::OptionalVariable(name) => (name, false),
            };
            let value = self.variable(name);
            match (&value, is_required) {
                (Some(_), _) => {}
                (None, true) => self.missing.push(name),
                (None, false) => {
                    self.unset.push(name);
                    return None;
                }
            }
            text = text.zip(value).map(|(text, value)| text + &value);
        }
        text
    }

    /// Fails if a required variable was read and is not set. The error names every such variable.
    pub fn check(&mut self) -> Result<(), String> {
        self.missing.sort_unstable();
        self.missing.dedup();
        match self.missing[..] {
            [] => Ok(()),
            [name] => Err(format!(
                "the upstream needs the environment variable {name}, which is not set"
            )),
            _ => Err(format!(
                "the upstream needs the environment variables {}, which are not set",
                self.missing.join(", ")
            )),
        }
    }

    /// Adds to `secrets` each variable of `setting` that `settings` does not declare, since it may be a secret.
    pub fn add_undeclared(&self, setting: Setting, secrets: &mut Secrets) {
        for term in setting {
            if let Term::Variable(name) | Term::OptionalVariable(name) = term
                && self.declared.iter().all(|setting| setting.name != *name)
            {
                secrets.add(&self.variable(name).unwrap_or_default());
            }
        }
    }

    pub fn declared_secrets(&self) -> Secrets {
        let mut secrets = Secrets::default();
        for setting in self.declared.iter().filter(|setting| setting.is_secret) {
            secrets.add(&self.variable(setting.name).unwrap_or_default());
        }
        secrets
    }
}

/// A header or a query key whose value depends on the caller.
pub(super) struct OfCaller {
    pub place: Place,
    pub name: &'static str,
    /// Text, and the caller's value that follows it, with whether that is optional.
    pieces: Vec<(String, Option<(Source, bool)>)>,
}

impl OfCaller {
    /// Gives `None` if the setting does not name the caller, or if one of its variables is not set.
    pub fn new(
        place: Place,
        name: &'static str,
        setting: Setting,
        environment: &mut Environment<'_>,
    ) -> Option<Self> {
        let source = |term: &Term| match *term {
            Term::Caller(source, is_optional) => Some((source, is_optional)),
            _ => None,
        };
        setting.iter().find_map(source)?;
        let pieces = setting
            .split_inclusive(|term| source(term).is_some())
            .map(|terms| Some((environment.read(terms)?, terms.last().and_then(source))));
        Some(Self {
            place,
            name,
            pieces: pieces.collect::<Option<_>>()?,
        })
    }

    /// The value for this caller, or `None` if an optional part is absent. The error says why no request can be sent.
    pub fn value(&self, caller: Option<&Caller>) -> Result<Option<String>, String> {
        let mut text = String::new();
        for (before, source) in &self.pieces {
            text.push_str(before);
            let Some((source, is_optional)) = *source else {
                continue;
            };
            let json = match source.of(caller) {
                Some(json) => json,
                None if is_optional => return Ok(None),
                None => return Err(source.refusal(true)),
            };
            let is_nested = json.starts_with(['[', '{']);
            let value = unquoted(json);
            // An API drops the blanks around a header's value, and would take `admin ` for `admin`.
            let fits_a_header =
                || value == value.trim() && HeaderValue::from_bytes(value.as_bytes()).is_ok();
            if is_nested || self.place == Place::Header && !fits_a_header() {
                return Err(source.refusal(false));
            }
            text.push_str(&value);
        }
        Ok(Some(text))
    }
}
