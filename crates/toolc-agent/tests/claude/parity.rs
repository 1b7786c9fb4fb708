//! The manual accounts for all of the Python SDK.

use std::process::Command;

use toolc_testkit::{required_path, workspace};

const NAMES: &str = r#"
import dataclasses, inspect, typing
import claude_agent_sdk as sdk

print(*(field.name for field in dataclasses.fields(sdk.ClaudeAgentOptions)))
print(*(name for name in vars(sdk.ClaudeSDKClient) if not name.startswith("_")))
print(*(typing.get_args(event)[0] for event in typing.get_args(sdk.types.HookEvent)))
print(*(name for name in sdk.__all__ if inspect.isfunction(getattr(sdk, name))))
"#;

#[test]
#[ignore = "needs TOOLC_PYTHON"]
fn every_option_method_event_and_function_has_a_row() {
    let output = Command::new(required_path("TOOLC_PYTHON"))
        .args(["-c", NAMES])
        .output()
        .unwrap();
    let lists = String::from_utf8(output.stdout).unwrap();
    assert_eq!(
        lists
            .lines()
            .filter(|list| list.split(' ').count() >= 10)
            .count(),
        4,
        "{lists}"
    );
    let page = std::fs::read_to_string(workspace().join("docs/python.md")).unwrap();
    let rows = page.lines();
    let theirs: String = rows.filter_map(|row| row.split('|').nth(1)).collect();
    let missing: Vec<_> = lists
        .split_whitespace()
        .filter(|name| !theirs.contains(&format!("`{name}`")))
        .collect();
    assert!(missing.is_empty(), "{missing:?}");
}
