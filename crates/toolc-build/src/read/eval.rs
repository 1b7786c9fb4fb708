//! One case under `evals`.

use super::expect::{Keys, expect};
use crate::diagnostic::Report;
use crate::model::{Eval, ExpectedCall};
use crate::node::{Entry, Node};

pub const EVAL_KEYS: &[&str] = &["ask", "calls", "never"];
pub const EXPECTED_CALL_KEYS: &[&str] = &["tool", "with", "returns", "optional"];

pub fn read(entry: &Entry, report: &mut Report) -> Eval {
    let keys = Keys::read(&entry.node, "a case", EVAL_KEYS, report);
    let (name, span) = (entry.key.to_string(), entry.key_span);
    let ask = keys.text("ask", report).unwrap_or_default();
    if keys
        .get("ask")
        .is_none_or(|ask| ask.as_text().is_some_and(|text| text.trim().is_empty()))
    {
        report
            .error(span, format!("the case `{name}` asks nothing"))
            .help("give the user's words as `ask`");
    }
    let calls = match keys.get("calls") {
        Some(calls) => expect("calls", "a list", calls, report, Node::as_list).unwrap_or_default(),
        None => {
            report
                .error(span, format!("the case `{name}` has no `calls`"))
                .help("list the calls that the model should make, or write `calls: []` for none");
            &[]
        }
    };
    Eval {
        name,
        span,
        ask,
        calls: calls.iter().filter_map(|node| call(node, report)).collect(),
        never: keys.texts("never", report),
    }
}

fn call(node: &Node, report: &mut Report) -> Option<ExpectedCall> {
    let long = Node::object([("tool", node.clone())]);
    let keys = Keys::read(
        if node.is_map() { node } else { &long },
        "a call",
        EXPECTED_CALL_KEYS,
        report,
    );
    let Some(tool) = keys.get("tool") else {
        report
            .error(node.span, "this call has no `tool`")
            .help("write `{tool: get_order, with: {order_id: A1}}`");
        return None;
    };
    let as_map = |node: &Node| node.is_map().then(|| node.clone());
    Some(ExpectedCall {
        tool: keys.text("tool", report)?,
        span: tool.span,
        arguments: keys
            .get("with")
            .and_then(|with| expect("with", "a map of arguments", with, report, as_map)),
        returns: keys.entry("returns").map(|entry| entry.node.clone()),
        is_optional: keys.flag("optional", report).unwrap_or(false),
    })
}
