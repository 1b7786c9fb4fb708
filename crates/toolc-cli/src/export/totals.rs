//! Anthropic's limits on the strict tools of one request.

use toolc_build::__private::Node;

use crate::output::note;

/// Warns if the tools together pass the limits. Those are for one request, so only the caller can keep to them.
pub fn check(tools: &[Node]) {
    fn count(schema: &Node, optional: &mut usize, unions: &mut usize) {
        let properties = schema.entries_of("properties");
        *optional += properties.len().saturating_sub(
            schema
                .get("required")
                .map_or(0, |required| required.items().len()),
        );
        *unions += usize::from(schema.get("anyOf").is_some());
        let inner = properties
            .iter()
            .map(|property| &property.node)
            .chain(schema.get("items"))
            .chain(schema.items_of("anyOf"));
        for inner in inner {
            count(inner, optional, unions);
        }
    }
    let schemas: Vec<_> = tools
        .iter()
        .filter(|tool| tool.get("strict").and_then(Node::as_bool) == Some(true))
        .filter_map(|tool| tool.get("input_schema"))
        .collect();
    let mut optional = 0;
    let mut unions = 0;
    for schema in schemas.iter() {
        count(schema, &mut optional, &mut unions);
    }
    for (what, total, most) in [
        ("strict tools", schemas.len(), 20),
        ("optional parameters", optional, 24),
        ("union parameters", unions, 16),
    ] {
        if total > most {
            note(format_args!(
                "warning: one request takes at most {most} {what}, and these are {total}; send some of the tools at a time"
            ));
        }
    }
}
