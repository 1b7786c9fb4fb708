use std::process::Command;

use serde_json::json;
use toolc_testkit::stdio::Client;
use toolc_testkit::text;

#[test]
fn it_calculates_remembers_and_draws() {
    let mut client = Client::spawn(&mut Command::new(env!("CARGO_BIN_EXE_calculator")));
    for (tool, arguments, is_error, answer) in [
        ("add", json!({"a": 1, "b": 2}), false, "3"),
        ("multiply", json!({"a": 1.5, "b": 3}), false, "4.5"),
        ("divide", json!({"a": 1, "b": 4}), false, "0.25"),
        (
            "divide",
            json!({"a": 1, "b": 0}),
            true,
            "Cannot divide by zero.",
        ),
        (
            "retrieve",
            json!({"name": "x"}),
            true,
            "Nothing is stored as x. Use store first.",
        ),
        (
            "store",
            json!({"name": "x", "value": 7}),
            false,
            "Stored 7 as x.",
        ),
        ("retrieve", json!({"name": "x"}), false, "7"),
    ] {
        let reply = client.call(tool, arguments);
        assert_eq!(
            (text(&reply), &reply["result"]["isError"]),
            (answer, &json!(is_error))
        );
    }
    let content =
        &client.call("swatch", json!({"red": 255, "green": 0, "blue": 16}))["result"]["content"];
    assert_eq!(
        (&content[0]["mimeType"], &content[1]["name"]),
        (&json!("image/gif"), &json!("#ff0010"))
    );
}
