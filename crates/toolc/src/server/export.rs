//! Definitions in the formats of models' APIs. The compiler has made them.

use serde_json::Value;

use crate::{Context, InvalidValue, Provider, Server, Tool};

impl Tool {
    /// Its definition for that API, as JSON text, if the manifest's `exports` name the API.
    pub fn definition_for(&self, provider: Provider) -> Option<&str> {
        let mut exports = self.operation.spec.exports.iter();
        exports
            .find(|export| export.0 == provider)
            .map(|export| export.1)
    }
}

impl Server {
    /// The tools that this caller sees, for an API's `tools`, or for Gemini's `functionDeclarations`.
    ///
    /// # Errors
    ///
    /// If a tool was made at run time, or its manifest's `exports` do not name the API.
    pub fn definitions(
        &self,
        provider: Provider,
        cx: &Context,
    ) -> Result<Vec<Value>, InvalidValue> {
        let definition = |tool: &Tool| {
            let json = tool.definition_for(provider).ok_or_else(|| {
                InvalidValue(format!(
                    "{} has no definition for {provider:?}; add that API to `exports` under `server` in its manifest",
                    tool.name()
                ))
            })?;
            serde_json::from_str(json).map_err(|error| InvalidValue(error.to_string()))
        };
        let tools = self.current_tools(cx);
        tools
            .iter()
            .filter(|tool| !tool.is_hidden_from_models())
            .map(definition)
            .collect()
    }
}
