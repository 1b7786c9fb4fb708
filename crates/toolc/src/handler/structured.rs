//! Types that a model answers with.

use super::ask::FormSpec;
use crate::json::Document;
use crate::schema::Level;
use crate::schema::Repair;
use crate::{InvalidValue, Limits};

/// A type that a model can be asked to answer with. The manifest's `answers` implement it.
#[diagnostic::on_unimplemented(note = "list the type under `answers` in the manifest")]
pub trait Structured: Sized {
    #[doc(hidden)]
    const SPEC: FormSpec<Self>;

    /// Its JSON Schema, as text.
    fn schema() -> &'static str {
        Self::SPEC.0
    }

    /// Checks, repairs and decodes what a model wrote, by the rules for a tool's arguments.
    ///
    /// # Errors
    ///
    /// If it is no JSON or breaks the schema. The message is fit to show the model.
    fn from_answer(json: &str) -> Result<Self, InvalidValue> {
        let FormSpec(_, schema, decode) = Self::SPEC;
        let max_depth = Limits::new().nesting;
        let document = Document::parse(json, max_depth)
            .map_err(|error| InvalidValue(format!("Invalid answer: {error}")))?;
        let repair = Repair {
            max_depth,
            level: Level::Lossless,
        };
        schema
            .admit(document.root(), Some(repair), decode)
            .map_err(|faults| InvalidValue(format!("Invalid answer:{faults}")))
    }
}
