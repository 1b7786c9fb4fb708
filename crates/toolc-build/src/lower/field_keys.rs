//! The keys that a field's map may have.

use super::advice;
use crate::diagnostic::{Report, nearest};
use crate::node::Node;
use crate::read::expect::Keys;

/// The field syntax's own keys.
pub const OWN: &[&str] = &[
    "type",
    "fields",
    "schema",
    "extends",
    "items",
    "optional",
    "nullable",
    "complete",
    "aliases",
    "secret",
    "from",
    "x-rust-flat",
];

/// The form of a key's value, as far as an editor needs it.
#[derive(Clone, Copy)]
pub enum Takes {
    Text,
    Number,
    Count,
    Flag,
    List,
    /// A schema, or a map of them.
    Schemas,
    Anything,
}

/// The keys that pass through to the schema.
pub const PASSED: &[(Takes, &[&str])] = &[
    (
        Takes::Text,
        &[
            "description",
            "title",
            "format",
            "pattern",
            "contentEncoding",
            "contentMediaType",
            "$comment",
        ],
    ),
    (Takes::Text, &["x-rust-name", "x-rust-type", "x-mcp-header"]),
    (
        Takes::Number,
        &[
            "minimum",
            "maximum",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "multipleOf",
        ],
    ),
    (
        Takes::Count,
        &["minLength", "maxLength", "minItems", "maxItems"],
    ),
    (
        Takes::Count,
        &[
            "minContains",
            "maxContains",
            "minProperties",
            "maxProperties",
        ],
    ),
    (
        Takes::Flag,
        &[
            "uniqueItems",
            "deprecated",
            "readOnly",
            "writeOnly",
            "x-rust-newtype",
        ],
    ),
    (Takes::List, &["enum", "examples"]),
    (
        Takes::Schemas,
        &[
            "contains",
            "propertyNames",
            "patternProperties",
            "not",
            "if",
            "then",
            "else",
        ],
    ),
    (Takes::Schemas, &["dependentRequired", "dependentSchemas"]),
    (
        Takes::Anything,
        &["const", "default", "additionalProperties", "x-rust-derive"],
    ),
];

pub fn all() -> impl Iterator<Item = &'static str> {
    OWN.iter()
        .chain(PASSED.iter().flat_map(|(_, keys)| *keys))
        .copied()
}

pub(super) fn read<'a>(field: &'a Node, report: &mut Report) -> Keys<'a> {
    Keys::read_advising(
        field,
        "a field",
        &all().collect::<Vec<_>>(),
        report,
        |key| {
            let general =
                "a nested object goes under `fields`, and plain JSON Schema under `schema`";
            advice::for_key(key).or_else(|| nearest(key, all()).is_none().then_some(general))
        },
    )
}
