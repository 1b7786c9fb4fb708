//! The report for a person, and as JUnit's XML.

use toolc_build::__private::{Entry, Node, is_invisible};

use crate::output::render;

/// A model's text may be of any length.
const MOST_SHOWN: usize = 300;

fn shown(text: &str) -> String {
    let line = String::from_iter(text.trim().chars().take(MOST_SHOWN)).replace(is_invisible, " ");
    if text.trim().chars().nth(MOST_SHOWN).is_some() {
        line + "…"
    } else {
        line
    }
}

fn calls(list: &[Node], key: &str) -> String {
    let call = |call: &Node| {
        let arguments = call
            .get(key)
            .map(Node::to_string)
            .filter(|arguments| arguments != "{}");
        let mark = if call.get("optional").and_then(Node::as_bool) == Some(true) {
            " (optional)"
        } else {
            ""
        };
        shown(&format!(
            "{} {}",
            call.str("tool").unwrap_or_default(),
            arguments.unwrap_or_default()
        )) + mark
    };
    match list {
        [] => "no call".to_owned(),
        _ => Vec::from_iter(list.iter().map(call)).join(", then "),
    }
}

/// A case's row in the report, with its calls as text. Runs that went alike are merged.
fn row(entry: &Entry) -> Node {
    let case = &entry.node;
    let mut distinct: Vec<(Node, usize)> = Vec::new();
    for attempt in case.items_of("attempts") {
        let text = |key| shown(attempt.str(key).unwrap_or_default());
        let made = attempt.items_of("calls");
        let attempt = Node::object([
            ("verdict", text("verdict").as_str().into()),
            ("reason", text("reason").as_str().into()),
            ("did", calls(made, "arguments").as_str().into()),
            (
                "said",
                (if made.is_empty() {
                    text("said")
                } else {
                    String::new()
                })
                .as_str()
                .into(),
            ),
        ]);
        match distinct.iter_mut().find(|known| known.0 == attempt) {
            Some(known) => known.1 += 1,
            None => distinct.push((attempt, 1)),
        }
    }
    case.with("name", shown(&entry.key).as_str())
        .with("ask", shown(case.str("ask").unwrap_or_default()).as_str())
        .with(
            "expected",
            calls(case.items_of("expected"), "with").as_str(),
        )
        .with(
            "attempts",
            Node::list(
                distinct
                    .into_iter()
                    .map(|(attempt, count)| attempt.with("count", Node::count(count))),
            ),
        )
}

fn with_rows(report: &Node) -> Node {
    report.with(
        "cases",
        Node::list(report.entries_of("cases").iter().map(row)),
    )
}

pub fn human(report: &Node) -> anyhow::Result<String> {
    render!("eval.txt", &with_rows(report))
}

pub fn junit(report: &Node) -> anyhow::Result<String> {
    render!("eval.xml", &with_rows(report))
}
