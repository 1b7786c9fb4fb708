//! The cases under `evals`, for editors.

use schemars::JsonSchema;
use serde_json::{Map, Value};

use super::{Several, Text};

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Eval {
    /// The user's words.
    ask: Text,
    /// The calls that the model should make, in order. With none, it must call no tool.
    calls: Vec<NameOrCall>,
    /// The tools that it must not call.
    never: Option<Several<String>>,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum NameOrCall {
    Name(String),
    Call(ExpectedCall),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct ExpectedCall {
    tool: String,
    /// The arguments that matter. `{contains: text}` stands for any text that holds that one.
    with: Option<Map<String, Value>>,
    /// What the model gets back.
    returns: Option<Value>,
    /// Whether the model may leave this call out.
    optional: Option<bool>,
}
