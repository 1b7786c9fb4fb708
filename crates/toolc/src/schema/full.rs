//! The rare keywords, which the `jsonschema` crate checks.

use crate::json::{Fault, Node};

/// A whole schema document, compiled on first use.
pub struct FullSchema {
    #[cfg_attr(not(feature = "full-schema"), expect(dead_code))]
    json: &'static str,
    #[cfg(feature = "full-schema")]
    validators: std::sync::OnceLock<Option<jsonschema::ValidatorMap>>,
}

impl FullSchema {
    pub const fn new(json: &'static str) -> Self {
        Self {
            json,
            #[cfg(feature = "full-schema")]
            validators: std::sync::OnceLock::new(),
        }
    }

    /// The first fault of `value` against the subschema at `pointer`.
    #[cfg(feature = "full-schema")]
    pub(super) fn fault(&self, pointer: &str, value: Node<'_>) -> Option<Fault> {
        const LONGEST_FAULT: usize = 300;
        let Some(validator) = self
            .validators
            .get_or_init(|| self.compile())
            .as_ref()
            .and_then(|map| map.get(pointer))
        else {
            return Some(Fault::new(
                value,
                "cannot be checked, because of a fault in the server",
            ));
        };
        let tree = match value.borrowing_budget(|| value.to_tree()) {
            Ok(tree) => tree,
            Err(unfit) => return Some(*unfit.0),
        };
        if validator.is_valid(&tree) {
            return None;
        }
        let Err(error) = validator.validate(&tree) else {
            return Some(Fault::new(value, "does not fit the schema"));
        };
        let place =
            error
                .instance_path()
                .as_str()
                .split('/')
                .skip(1)
                .try_fold(value, |node, step| {
                    node.get(&step.replace("~1", "/").replace("~0", "~"))
                        .or_else(|| node.items().nth(step.parse().ok()?))
                });
        let place = place.unwrap_or(value);
        let text = error.masked_with(place.excerpt()).to_string();
        Some(Fault::new(
            place,
            text.chars().take(LONGEST_FAULT).collect::<String>(),
        ))
    }

    #[cfg(feature = "full-schema")]
    fn compile(&self) -> Option<jsonschema::ValidatorMap> {
        let schema = serde_json::from_str(self.json).ok()?;
        let built = jsonschema::options()
            .offline()
            .should_validate_formats(false)
            .build_map(&schema);
        built
            .inspect_err(|error| {
                crate::support::log::error(format_args!("a schema does not compile: {error}"))
            })
            .ok()
    }

    /// Generated code that would get here does not compile; refusing is the safe answer anyway.
    #[cfg(not(feature = "full-schema"))]
    pub(super) fn fault(&self, _pointer: &str, value: Node<'_>) -> Option<Fault> {
        Some(Fault::new(
            value,
            "cannot be checked without the feature `full-schema`",
        ))
    }
}
