//! The permission callback and the hooks. Whatever goes wrong in them, the call is denied.

use std::pin::Pin;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::ToolUse;
use crate::message::{text, tool_use};

/// A verdict on a call.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Decision {
    /// Run it.
    Allow,
    /// Run it with these arguments instead.
    Edit(Value),
    /// Do not run it, and tell the model this.
    Deny(String),
}

/// A call that ran.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolDone {
    /// The call.
    pub call: ToolUse,
    /// The tool's response, or the text of its error.
    pub result: Result<Value, String>,
}

pub(crate) type Callback<In, Out> =
    Arc<dyn Fn(In) -> Pin<Box<dyn Future<Output = toolc::Result<Out>> + Send>> + Send + Sync>;

pub(crate) fn callback<In, Out, F>(
    function: impl Fn(In) -> F + Send + Sync + 'static,
) -> Callback<In, Out>
where
    F: Future<Output = toolc::Result<Out>> + Send + 'static,
{
    Arc::new(move |input| Box::pin(function(input)))
}

#[derive(Clone, Default)]
pub(crate) struct Callbacks {
    pub can_use_tool: Option<Callback<ToolUse, Decision>>,
    pub on_question: Option<Callback<toolc::Question, toolc::Answer>>,
    pub before: Vec<Callback<ToolUse, Decision>>,
    pub after: Vec<Callback<ToolDone, ()>>,
}

/// A person may be deciding, so a hook gets far longer than Claude Code's default.
const HOOK_TIMEOUT_SECONDS: u32 = 24 * 3600;

impl Callbacks {
    /// The `hooks` of the `initialize` request.
    pub fn registration(&self) -> Value {
        let mut hooks = Value::Null;
        if !self.before.is_empty() {
            hooks["PreToolUse"] = json!([{"hookCallbackIds": ["before"], "onFailure": "block", "timeout": HOOK_TIMEOUT_SECONDS}]);
        }
        for event in ["PostToolUse", "PostToolUseFailure"]
            .into_iter()
            .filter(|_| !self.after.is_empty())
        {
            hooks[event] = json!([{"hookCallbackIds": [event]}]);
        }
        hooks
    }

    pub async fn answer(&self, request: &Value) -> Result<Value, String> {
        match (
            request["subtype"].as_str(),
            request["callback_id"].as_str(),
            &self.can_use_tool,
        ) {
            (Some("can_use_tool"), _, Some(decide)) => {
                Ok(permit(decide, tool_use(request, "input")).await)
            }
            (Some("hook_callback"), Some("before"), _) => {
                Ok(self.before(tool_use(&request["input"], "tool_input")).await)
            }
            (Some("hook_callback"), Some(event), _) => {
                let input = &request["input"];
                let result = if event == "PostToolUse" {
                    Ok(input["tool_response"].clone())
                } else {
                    Err(text(&input["error"]))
                };
                let done = ToolDone {
                    call: tool_use(input, "tool_input"),
                    result,
                };
                for hook in &self.after {
                    // The tool has run, so a failure here can only be logged.
                    let _ = guarded(hook, done.clone()).await;
                }
                Ok(json!({}))
            }
            _ => Err(format!("this host does not handle {}", request["subtype"])),
        }
    }

    async fn before(&self, mut call: ToolUse) -> Value {
        let mut output = json!({"hookEventName": "PreToolUse"});
        for hook in &self.before {
            match guarded(hook, call.clone())
                .await
                .unwrap_or_else(Decision::Deny)
            {
                Decision::Allow => {}
                Decision::Edit(input) => {
                    (output["updatedInput"], call.input) = (input.clone(), input)
                }
                Decision::Deny(reason) => {
                    output = json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason});
                    break;
                }
            }
        }
        json!({"hookSpecificOutput": output})
    }
}

async fn permit(decide: &Callback<ToolUse, Decision>, call: ToolUse) -> Value {
    match guarded(decide, call.clone())
        .await
        .unwrap_or_else(Decision::Deny)
    {
        Decision::Allow => json!({"behavior": "allow", "updatedInput": call.input}),
        Decision::Edit(input) => json!({"behavior": "allow", "updatedInput": input}),
        Decision::Deny(message) => json!({"behavior": "deny", "message": message}),
    }
}

/// Runs a callback, and gives what the model may be told of its failure.
async fn guarded<In: Send + 'static, Out: Send + 'static>(
    callback: &Callback<In, Out>,
    input: In,
) -> Result<Out, String> {
    // A set, because dropping one aborts its task.
    let mut task = JoinSet::new();
    let callback = Arc::clone(callback);
    task.spawn(async move { callback(input).await });
    let cause = match task.join_next().await {
        Some(Ok(Ok(output))) => return Ok(output),
        Some(Ok(Err(error))) => match error.shown() {
            Some(message) => return Err(message.to_owned()),
            None => format!("{error:?}"),
        },
        Some(Err(panic)) => panic.to_string(),
        None => String::new(),
    };
    let id = toolc::__private::log_masked(format_args!(
        "a hook or permission callback failed: {cause}"
    ));
    Err(format!(
        "The call was denied because of an internal error (id {id})."
    ))
}
