//! No arguments make a decoder panic, a refusal stays short, and what a handler gets decodes to itself.
#![no_main]

use toolc::FromCall;

use tools::ToolCall;

mod tools {
    toolc::include_tools!("shapes");
}

libfuzzer_sys::fuzz_target!(|arguments: &str| {
    for name in ToolCall::NAMES {
        let call = match ToolCall::from_call(name, arguments) {
            Ok(call) => call,
            Err(refusal) => {
                let text = refusal.to_string();
                assert!(text.len() < 6000 && text.contains("\n- "), "{text}");
                continue;
            }
        };
        let json = match &call {
            ToolCall::Search(args) => serde_json::to_string(args),
            ToolCall::Draw(args) => serde_json::to_string(args),
            ToolCall::Plant(args) => serde_json::to_string(args),
            ToolCall::Loose(args) => serde_json::to_string(args),
            ToolCall::Patterns(args) => serde_json::to_string(args),
            ToolCall::Plain(args) => serde_json::to_string(args),
        };
        assert_eq!(ToolCall::from_call(name, &json.unwrap()), Ok(call));
    }
});
