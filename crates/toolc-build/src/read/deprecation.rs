//! The key `deprecated`, of a tool or a field.

use super::expect::{expect, is_boolean_word};
use crate::diagnostic::Report;
use crate::node::Node;

/// The advice, which is blank for `true`.
pub fn read(node: &Node, report: &mut Report) -> Option<String> {
    let read = |node: &Node| match (node.as_bool(), node.as_str()) {
        (Some(flag), _) => Some(flag.then(String::new)),
        // YAML 1.1's booleans, such as `yes`, are refused, or they would be taken for advice.
        (_, Some(text)) if is_boolean_word(text) => None,
        (_, text) => Some(Some(text?.trim().to_owned())),
    };
    expect(
        "deprecated",
        "`true`, or what to use instead",
        node,
        report,
        read,
    )?
}

/// The notice comes first, since clients cut long descriptions.
pub fn description(advice: &str, own: Option<&Node>) -> Node {
    let notice = if advice.is_empty() {
        "Deprecated.".to_owned()
    } else {
        format!("Deprecated: {advice}")
    };
    match own.and_then(|node| Some((node.as_text()?, node.span))) {
        Some((text, span)) => Node::from(&*format!("{notice}\n\n{text}")).at(span),
        None => Node::from(&*notice),
    }
}
