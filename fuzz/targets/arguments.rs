//! No arguments make a decoder panic, a refusal stays short, and what a handler gets decodes to itself.
#![no_main]

use toolc::FromCall;

use tools::{LooseArgs, LooseArgsWide, ToolCall};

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
        let again = ToolCall::from_call(name, &json.unwrap()).unwrap();
        // The nearest float to a long fraction can be whole, and `int | float` then reads it back as an int.
        let is_rounded_whole = matches!(&call, ToolCall::Loose(LooseArgs { wide: Some(LooseArgsWide::Number(float)), .. }) if float.fract() == 0.0);
        assert!(
            again == call || is_rounded_whole,
            "{again:?} is not {call:?}"
        );
    }
});
