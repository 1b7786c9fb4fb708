//! A type under `questions`, as the flat schema that a client can show.

use crate::diagnostic::Report;
use crate::node::{Entry, Node};
use crate::source::Span;

const FORMATS: [&str; 4] = ["email", "uri", "date", "date-time"];
const FOR_ALL: [&str; 4] = ["type", "title", "description", "default"];
/// Keywords that a form omits, since they say nothing to the person.
/// The answer is still checked against the whole type.
const LEFT_OUT: [&str; 4] = ["examples", "deprecated", "uniqueItems", "$comment"];

/// `published` has its references inlined, and `span` is where `questions` names it.
pub(super) fn form(name: &str, span: Span, published: &Node, report: &mut Report) -> Node {
    let is_plain = ["anyOf", "oneOf", "allOf", "$ref"]
        .iter()
        .all(|key| published.get(key).is_none());
    if published.str("type") != Some("object") || published.get("properties").is_none() || !is_plain
    {
        report
            .error(
                span,
                format!("a form cannot show `{name}`, which is not made of fields"),
            )
            .help("give it `fields`, one for each thing to ask");
    }
    let mut fields = Vec::new();
    for entry in published.entries_of("properties") {
        match field(&entry.node) {
            Ok(shown) => fields.push(entry.with(shown)),
            Err(problem) => {
                let help = "a form has text, numbers, booleans and choices among strings; check anything more in the handler";
                report
                    .error(
                        entry.key_span,
                        format!("a form cannot show `{name}.{}`: {problem}", entry.key),
                    )
                    .help(help);
            }
        }
    }
    let required = published.entry("required").cloned();
    Node::map(
        [
            Entry::new("type", "object"),
            Entry::new("properties", Node::map(fields)),
        ]
        .into_iter()
        .chain(required),
    )
}

fn field(schema: &Node) -> Result<Node, String> {
    let schema = typed(schema);
    let own: &[&str] = match schema.str("type") {
        Some("string") if is_choice(&schema, "oneOf") => &["enum", "enumNames", "oneOf"],
        Some("string") => &["minLength", "maxLength", "format"],
        Some("integer" | "number") => &["minimum", "maximum"],
        Some("boolean") => &[],
        Some("array")
            if schema
                .get("items")
                .is_some_and(|items| is_choice(items, "anyOf")) =>
        {
            &["items", "minItems", "maxItems"]
        }
        Some("array") => return Err("its items are not a choice among strings".to_owned()),
        Some("object") => return Err("it has fields of its own".to_owned()),
        _ => return Err("it is not of one simple type".to_owned()),
    };
    let is_known =
        |key: &str| FOR_ALL.contains(&key) || own.contains(&key) || key.starts_with("x-");
    if let Some(entry) = schema.entries().iter().find(|entry| !is_known(&entry.key)) {
        return Err(format!("forms have no `{}`", entry.key));
    }
    match (schema.str("format"), schema.get("items")) {
        (Some(format), _) if !FORMATS.contains(&format) => Err(format!(
            "forms have only the formats {}",
            FORMATS.join(", ")
        )),
        (_, Some(items)) if items.get("enum").is_some() => Ok(schema.with("items", typed(items))),
        _ => Ok(schema),
    }
}

/// Clients want a `type` even where the values imply it.
fn typed(schema: &Node) -> Node {
    let schema = schema.without(&LEFT_OUT);
    if is_choice(&schema, "oneOf") && schema.get("type").is_none() {
        schema.with("type", "string")
    } else {
        schema
    }
}

/// Whether it is an `enum` of strings, or a union of titled ones.
fn is_choice(schema: &Node, union: &str) -> bool {
    let is_titled = |branch: &Node| branch.str("const").is_some() && branch.str("title").is_some();
    match (schema.get("enum"), schema.get(union)) {
        (Some(values), None) => values.items().iter().all(|value| value.as_str().is_some()),
        (None, Some(branches)) => branches.items().iter().all(is_titled),
        _ => false,
    }
}
