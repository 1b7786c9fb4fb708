//! A manifest's `settings`, and the variables of the environment that they are read from.

use std::sync::{Arc, Mutex};

use crate::json::{Document, Object, push_string, quoted, write_array};
use crate::schema::Schema;
use crate::support::lock;

pub struct Settings(pub &'static [Setting]);

#[derive(Clone, Copy)]
pub struct Setting {
    pub(crate) name: &'static str,
    schema: &'static Schema,
    pub(crate) description: &'static str,
    /// JSON text.
    pub(crate) default: Option<&'static str>,
    pub(crate) is_required: bool,
    pub(crate) is_secret: bool,
    to_json: fn(&str) -> String,
}

impl Setting {
    pub const fn new(
        name: &'static str,
        schema: &'static Schema,
        description: &'static str,
    ) -> Self {
        Self {
            name,
            schema,
            description,
            default: None,
            is_required: false,
            is_secret: false,
            to_json: quoted,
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

    pub const fn secret(self) -> Self {
        Self {
            is_secret: true,
            ..self
        }
    }

    pub const fn list(self) -> Self {
        Self {
            to_json: list_to_json,
            ..self
        }
    }

    pub const fn flag(self) -> Self {
        Self {
            to_json: |text| as_flag(text).map_or_else(|| quoted(text), |flag| flag.to_string()),
            ..self
        }
    }

    /// Its value as JSON text, or what is wrong with it.
    fn read(&self, text: Option<String>) -> Result<Option<String>, String> {
        match text {
            None if self.is_required => Err(format!("it is not set. {}", self.description)),
            None => Ok(self.default.map(str::to_owned)),
            Some(text) => self
                .schema
                .coerce(&(self.to_json)(&text))
                .map(Some)
                .map_err(|faults| {
                    if self.is_secret {
                        format!(
                            "its value, which is secret, is not as the manifest requires. {}",
                            self.description
                        )
                    } else {
                        faults.trim_start_matches("\n- ").replace("\n- ", "; ")
                    }
                }),
        }
    }
}

/// The ways that a yes and a no are written in a variable.
pub(crate) fn as_flag(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "0" | "false" | "no" | "off" => Some(false),
        "1" | "true" | "yes" | "on" => Some(true),
        _ => None,
    }
}

/// A list is JSON, which repair reads out of a string, or has commas between its items.
fn list_to_json(text: &str) -> String {
    if text.starts_with('[') {
        return quoted(text);
    }
    let mut json = String::new();
    write_array(
        &mut json,
        text.split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty()),
        push_string,
    );
    json
}

/// The environment, as one server sees it.
#[derive(Default)]
pub(crate) struct Variables {
    /// The program's own values, which go before the environment's.
    given: Vec<(String, String)>,
    /// Each manifest's settings, once they have been read.
    read: Mutex<Vec<(&'static Settings, Arc<str>)>>,
    /// What has been made from these values, such as a pool, by the address of its declaration.
    #[cfg(feature = "service")]
    pub made: Mutex<Vec<(usize, Arc<dyn std::any::Any + Send + Sync>)>>,
}

impl Variables {
    pub fn with(&self, name: String, value: String) -> Self {
        Self {
            given: [&self.given[..], &[(name, value)]].concat(),
            ..Self::default()
        }
    }

    /// A value that was read from a file often ends in a line break. A blank one is not set.
    pub fn text(&self, name: &str) -> Option<String> {
        let value = match self.given.iter().rfind(|given| given.0 == name) {
            Some((_, value)) => value.clone(),
            None => std::env::var_os(name)?.to_string_lossy().into_owned(),
        };
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    /// The settings as a JSON object, or a line for each one that is missing or bad.
    pub fn settings(&self, settings: &'static Settings) -> Result<Arc<str>, String> {
        let mut read = lock(&self.read);
        if let Some((_, json)) = read.iter().find(|known| std::ptr::eq(known.0, settings)) {
            return Ok(Arc::clone(json));
        }
        let mut faults = String::new();
        let json = Object::text(|values| {
            for setting in settings.0 {
                match setting.read(self.text(setting.name)) {
                    Ok(Some(json)) => values.named(setting.name, &json),
                    Ok(None) => {}
                    Err(fault) => faults += &format!("\n- {}: {}", setting.name, fault.trim_end()),
                }
            }
        });
        if !faults.is_empty() {
            return Err(format!(
                "these variables of the environment are missing or wrong:{faults}"
            ));
        }
        Ok(Arc::clone(&read.push_mut((settings, json.into())).1))
    }

    /// One setting as JSON text, unless it has no value.
    pub fn setting(
        &self,
        settings: &'static Settings,
        name: &str,
    ) -> Result<Option<String>, String> {
        self.settings(settings).map(|json| member(&json, name))
    }
}

/// A member of a JSON object, unless it is absent or null.
pub(crate) fn member(object: &str, name: &str) -> Option<String> {
    let value = Document::parse_own(object)
        .ok()?
        .root()
        .get(name)?
        .raw()
        .to_owned();
    Some(value).filter(|value| value != "null")
}
