//! The fields of an input that the server fills in, from the caller or from a setting.
//!
//! What a client sends is checked against a schema that lacks them. Only then are they added, so
//! no alias or repair can reach one.

use super::settings::{Settings, Variables, member};
use crate::json::{Node, Object, quoted};
use crate::schema::Schema;
use crate::{Caller, Context, Outcome, Status};

#[derive(Clone, Copy)]
pub enum Source {
    Subject,
    Claim(&'static str),
    Setting(&'static str),
}

impl Source {
    /// The caller's value for this source, as JSON text.
    /// A blank counts as missing, since an API may read it as "everyone".
    pub(crate) fn of(self, caller: Option<&Caller>) -> Option<String> {
        let json = match self {
            Self::Subject => quoted(caller?.subject()),
            Self::Claim(path) => {
                let claim = caller?.claim(path)?;
                claim.as_str().map_or_else(|| claim.to_string(), quoted)
            }
            Self::Setting(_) => return None,
        };
        Some(json).filter(|json| !json.trim_matches(['"', ' ']).is_empty())
    }

    /// The message for a call whose bound value is missing or does not fit. It quotes no value.
    pub(crate) fn refusal(self, is_missing: bool) -> String {
        let needed = match self {
            Self::Subject => "the caller's identity".to_owned(),
            Self::Claim(path) => format!("the caller's claim `{path}`"),
            Self::Setting(name) => format!("the setting {name}"),
        };
        let state = if is_missing {
            "is missing"
        } else {
            "has a value that does not fit"
        };
        format!("This needs {needed}, which {state}. No argument can supply it.")
    }
}

/// The whole input's schema, and its bound fields.
pub struct Bindings(pub &'static Schema, pub &'static [Binding]);

#[derive(Clone, Copy)]
pub struct Binding {
    pub(crate) field: &'static str,
    pub(crate) source: Source,
    pub(crate) schema: &'static Schema,
    /// JSON text.
    default: Option<&'static str>,
    is_required: bool,
    aliases: &'static [&'static str],
}

impl Binding {
    pub const fn new(field: &'static str, source: Source, schema: &'static Schema) -> Self {
        Self {
            field,
            source,
            schema,
            default: None,
            is_required: false,
            aliases: &[],
        }
    }

    pub const fn default(self, json: &'static str) -> Self {
        Self {
            default: Some(json),
            ..self
        }
    }

    pub const fn required(self) -> Self {
        Self {
            is_required: true,
            ..self
        }
    }

    pub const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Its value as JSON text, or why the call cannot go on.
    pub(crate) fn value(
        &self,
        settings: Option<&'static Settings>,
        cx: &Context,
        variables: &Variables,
    ) -> Result<Option<String>, String> {
        let own = match (self.source, settings) {
            (Source::Setting(name), Some(settings)) => {
                variables.setting(settings, name).ok().flatten()
            }
            (source, _) => source.of(cx.caller()),
        };
        let stand_in = || member(cx.links().stand_ins.as_ref()?, self.field);
        match own.or_else(stand_in) {
            Some(json) => self
                .schema
                .coerce(&json)
                .map(Some)
                .map_err(|_| self.source.refusal(false)),
            None if self.is_required => Err(self.source.refusal(true)),
            None => Ok(self.default.map(str::to_owned)),
        }
    }
}

impl Bindings {
    /// The values for one call, as a JSON object.
    pub(crate) fn values(
        &self,
        settings: Option<&'static Settings>,
        cx: &Context,
        variables: &Variables,
    ) -> Result<String, Outcome> {
        let mut refusal = None;
        let values = Object::text(|values| {
            for binding in self.1 {
                match binding.value(settings, cx, variables) {
                    Ok(Some(json)) => values.named(binding.field, &json),
                    Ok(None) => {}
                    Err(why) => refusal = Some(Outcome::new(Status::Forbidden, why)),
                }
            }
        });
        refusal.map_or(Ok(values), Err)
    }

    pub(crate) fn binds(&self, key: Node<'_>) -> bool {
        let is_it = |binding: &Binding| {
            key.says(binding.field) || binding.aliases.iter().any(|alias| key.says(alias))
        };
        self.1.iter().any(is_it)
    }

    /// Adds the bound `values` to checked arguments. Arguments that name a bound field are refused here, since an open
    /// object lets any key through the checks.
    pub(crate) fn join(&self, sent: Node<'_>, values: &str) -> Result<String, String> {
        if let Some((key, _)) = sent.members().find(|(key, _)| self.binds(*key)) {
            return Err(format!(
                "\n- {}: the server sets this, so leave it out",
                key.text()
            ));
        }
        Ok(match (sent.members().next(), values) {
            (None, _) => values.to_owned(),
            (Some(_), "{}") => sent.raw().to_owned(),
            (Some(_), _) => [&values[..values.len() - 1], ",", &sent.raw()[1..]].concat(),
        })
    }
}
