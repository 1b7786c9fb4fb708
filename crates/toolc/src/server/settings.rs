//! A server's settings.

use std::sync::Arc;

use crate::codec::Codec;
use crate::json::Document;
use crate::tool::binding::Source;
use crate::tool::settings::{Settings, Variables};
use crate::{Context, InvalidValue, Server};

impl Server {
    /// Gives a setting, or any `${NAME}` of the manifest, this value in place of the environment's.
    ///
    /// ```
    /// let server = toolc::Server::new("forge", "1.0.0").setting("FORGE_ORG", "acme");
    /// ```
    #[must_use]
    pub fn setting(self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.change(|inner| {
            inner.variables = Arc::new(inner.variables.with(name.into(), value.into()));
            #[cfg(feature = "forward")]
            {
                inner.upstream.connections = Arc::default();
            }
        })
    }

    pub(crate) fn variables(&self) -> &Variables {
        &self.0.variables
    }

    /// The settings of each of the server's manifests.
    pub(crate) fn all_settings(&self) -> Vec<&'static Settings> {
        let mut all: Vec<&Settings> = Vec::new();
        for settings in self
            .registry()
            .all()
            .filter_map(|operation| operation.spec.settings)
        {
            if !all.iter().any(|known| std::ptr::eq(*known, settings)) {
                all.push(settings);
            }
        }
        all
    }

    /// Names every setting that is missing or bad, or that a field which is bound to it would refuse.
    pub(crate) fn check_settings(&self) -> Result<(), String> {
        let read = self
            .all_settings()
            .into_iter()
            .map(|settings| self.variables().settings(settings));
        let mut faults: Vec<_> = read.filter_map(Result::err).collect();
        let is_read = faults.is_empty();
        for spec in self
            .registry()
            .all()
            .map(|operation| operation.spec)
            .filter(|_| is_read)
        {
            for binding in spec.bindings.iter().flat_map(|bindings| bindings.1) {
                if let Source::Setting(name) = binding.source
                    && binding
                        .value(spec.settings, &Context::new(), self.variables())
                        .is_err()
                {
                    faults.push(format!(
                        "{name} has no value that fits the field `{}` of {}",
                        binding.field, spec.name
                    ));
                }
            }
        }
        if faults.is_empty() {
            Ok(())
        } else {
            Err(faults.join("\n"))
        }
    }
}

#[doc(hidden)]
pub fn settings<C: Codec>(
    settings: &'static Settings,
    cx: &Context,
) -> Result<C::Value, InvalidValue> {
    let json = match cx.server() {
        Some(server) => server.variables().settings(settings),
        None => Variables::default().settings(settings),
    };
    let json = json.map_err(InvalidValue)?;
    let document = Document::parse_own(&json).map_err(|error| InvalidValue(error.to_string()))?;
    C::decode(document.root()).map_err(|unfit| {
        InvalidValue(format!(
            "the setting {} does not fit its Rust type",
            document.root().path_to(unfit.0.token)
        ))
    })
}
