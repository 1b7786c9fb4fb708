//! Runs the host's callbacks.
//!
//! Claude Code would run an event's hooks side by side, and keep only one of their changes. So it
//! is given one callback for each event, and the matching and the order are settled here.

use std::pin::Pin;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use tokio::task::JoinSet;
use toolc::Context;

use super::events::subject_key;
use super::reply::Effects;
use super::{Event, Permission, PermissionRequest, PreToolUse, Reply, UserPromptSubmit};
use crate::Rule;
use crate::message::text;
use crate::names::matches;

/// A person may be deciding, so a hook gets far longer than Claude Code's default.
const HOOK_TIMEOUT_SECONDS: u32 = 24 * 3600;
const GUARDS: [&str; 2] = [PreToolUse::NAME, UserPromptSubmit::NAME];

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

#[derive(Clone)]
pub(crate) struct Hook {
    pub event: &'static str,
    /// The rules that choose when the hook runs. With `None`, it runs every time.
    pub matchers: Option<Vec<Rule>>,
    /// The matchers as names with `*`, once the servers are known.
    pub patterns: Vec<String>,
    /// Whether the hook only watches, so that its failure holds nothing back.
    pub is_observer: bool,
    /// Whether the hook checks the typed answer. A later hook of that kind replaces it.
    pub checks_answer: bool,
    run: Callback<(Value, Context), Effects>,
}

impl Hook {
    pub fn new<E: Event, F>(hook: impl Fn(E, Context) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = toolc::Result<Reply<E>>> + Send + 'static,
    {
        let run = callback(move |(raw, cx)| {
            let reply = hook(E::from_raw(raw), cx);
            async move { Ok(reply.await?.0) }
        });
        Self {
            event: E::NAME,
            matchers: None,
            patterns: Vec::new(),
            is_observer: false,
            checks_answer: false,
            run,
        }
    }

    pub fn subject_key(&self) -> Option<&'static str> {
        subject_key(self.event)
    }

    fn applies_to(&self, raw: &Value) -> bool {
        let subject = self
            .subject_key()
            .and_then(|key| raw[key].as_str())
            .unwrap_or_default();
        self.matchers.is_none()
            || self
                .patterns
                .iter()
                .any(|pattern| matches(pattern, subject))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Callbacks {
    pub on_permission: Option<Callback<(PermissionRequest, Context), Permission>>,
    pub on_question: Option<Callback<toolc::Question, toolc::Answer>>,
    pub hooks: Vec<Hook>,
}

impl Callbacks {
    pub fn has_guards(&self) -> bool {
        self.hooks.iter().any(|hook| GUARDS.contains(&hook.event))
    }

    /// The `hooks` of the `initialize` request.
    pub fn registration(&self) -> Value {
        let entry = |hook: &Hook| {
            let mut matcher =
                json!({"hookCallbackIds": [hook.event], "timeout": HOOK_TIMEOUT_SECONDS});
            if GUARDS.contains(&hook.event) {
                matcher["onFailure"] = "block".into();
            }
            (hook.event.to_owned(), json!([matcher]))
        };
        let hooks: Map<_, _> = self.hooks.iter().map(entry).collect();
        Some(hooks).filter(|hooks| !hooks.is_empty()).into()
    }

    pub async fn answer(&self, mut request: Value, cx: &Context) -> Result<Value, String> {
        match (request["subtype"].as_str(), &self.on_permission) {
            (Some("can_use_tool"), Some(decide)) => {
                let request = PermissionRequest::from_raw(request);
                let input = request.call.input.clone();
                let decided = guarded(decide, (request, cx.clone()), "The call was denied").await;
                let permission = decided.unwrap_or_else(Permission::deny);
                let is_unedited = permission.is_allowed() && permission.edited_input().is_none();
                Ok(if is_unedited {
                    permission.input(input)
                } else {
                    permission
                }
                .0)
            }
            (Some("hook_callback"), _) => Ok(self
                .run(&text(&request["callback_id"]), request["input"].take(), cx)
                .await),
            _ => Err(format!("this host does not handle {}", request["subtype"])),
        }
    }

    async fn run(&self, event: &str, mut raw: Value, cx: &Context) -> Value {
        let consequence = match event {
            "PostToolUse" => "The tool ran, but its output was withheld",
            "UserPromptSubmit" => "The prompt was blocked",
            _ => "The call was denied",
        };
        let mut all = Effects::default();
        for hook in self.hooks.iter().filter(|hook| hook.event == event) {
            if !hook.applies_to(&raw) || all.is_refusal() {
                continue;
            }
            let effects = match guarded(&hook.run, (raw.clone(), cx.clone()), consequence).await {
                Ok(effects) => effects,
                Err(_) if hook.is_observer => continue,
                Err(message) => Effects::of_failure(event, &raw, message),
            };
            let permitted = effects
                .permission
                .as_ref()
                .and_then(Permission::edited_input);
            for (key, changed) in [
                ("tool_input", effects.input.as_ref().or(permitted)),
                ("tool_response", effects.output.as_ref()),
            ] {
                if let Some((members, changed)) = raw.as_object_mut().zip(changed.cloned()) {
                    members.insert(key.to_owned(), changed);
                }
            }
            all.add(effects);
        }
        all.into_wire(event)
    }
}

/// Runs a callback, and gives what the model may be told of its failure.
async fn guarded<In: Send + 'static, Out: Send + 'static>(
    callback: &Callback<In, Out>,
    input: In,
    consequence: &str,
) -> Result<Out, String> {
    // Dropping a `JoinSet` aborts its task, which dropping a plain handle would not.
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
        "{consequence} because of an internal error (id {id})."
    ))
}
