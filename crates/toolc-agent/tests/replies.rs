//! What options and hook replies come to, with no Claude Code.

use serde_json::json;
use toolc_agent::Sandbox;
use toolc_agent::hooks::{Event, PostToolUse};

#[test]
fn the_lists_of_a_sandbox_add_up() {
    assert_eq!(
        Sandbox::new().deny_read(["a"]).deny_read(["b"]),
        Sandbox::new().deny_read(["a", "b"])
    );
}

#[test]
fn redacting_leaves_the_bytes_of_media_alone() {
    let output = json!([
        {"type": "text", "text": "words"},
        {"type": "image", "data": "AAAA", "mimeType": "image/png"},
        {"type": "image", "source": {"type": "base64", "data": "AAAA"}},
        {"type": "image", "file": {"base64": "AAAA"}},
        {"type": "resource", "resource": {"blob": "AAAA"}},
        {"data": "more words"},
    ]);
    let mut seen = Vec::new();
    let event = PostToolUse::from_raw(json!({"tool_name": "Read", "tool_response": output}));
    let _ = event.redact(|text| {
        seen.push(text.to_owned());
        String::new()
    });
    assert_eq!(seen, ["words", "more words"]);
}

#[test]
fn redacting_reaches_text_under_a_key_that_media_also_has() {
    let output = json!({"base64": "one", "blob": "two"});
    let event = PostToolUse::from_raw(json!({"tool_name": "Read", "tool_response": output}));
    let mut seen = String::new();
    let _ = event.redact(|text| {
        seen.push_str(text);
        String::new()
    });
    assert_eq!(seen, "onetwo");
}
