//! Help for what people write out of habit from other languages and formats.

/// For a key that a field's map does not have.
pub fn for_key(key: &str) -> Option<&'static str> {
    Some(match key {
        "required" => "a field is required unless it has `optional: true`, a `?` or a `default`",
        "min" | "max" | "ge" | "le" | "gt" | "lt" | "range" | "length" => BOUNDS,
        "oneOf" | "anyOf" | "union" => "write a union as `type: A | B`",
        "allOf" => "`extends` adds the fields of other types",
        "$ref" => "write `type: Name` for a named type, and put any other `$ref` under `schema`",
        "regex" => "did you mean `pattern`?",
        "values" | "choices" | "options" => "did you mean `enum`?",
        _ => return None,
    })
}

pub const BOUNDS: &str = "numbers take `minimum` and `maximum`, strings `minLength` and `maxLength`, lists `minItems` and `maxItems`";

/// For a name that is no type's.
pub fn for_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "Vec" | "Sequence" | "Set" | "set" => "write `list[T]`",
        "HashMap" | "BTreeMap" | "Map" | "map" | "Record" => "write `dict[str, T]`",
        "Option" => "write `T?`",
        "Patch" => "write `optional: true` and `nullable: true`",
        "f32" | "f64" | "double" => "write `float`",
        "timestamp" | "Timestamp" | "Instant" => "write `datetime`",
        "Value" => "write `any`",
        _ if crate::model::integer_bounds(name).is_some() => {
            "write `int`; `x-rust-type` chooses the Rust type"
        }
        _ => return None,
    })
}
