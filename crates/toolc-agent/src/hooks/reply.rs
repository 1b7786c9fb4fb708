//! What a hook answers.

use std::marker::PhantomData;

use serde_json::{Map, Value, json};

use super::Permission;
use super::events::*;

/// An event that [`Reply::block`] can hold back.
pub trait Blockable: Event {}
impl Blockable for PreToolUse {}
impl Blockable for UserPromptSubmit {}
impl Blockable for Stop {}
impl Blockable for SubagentStop {}
impl Blockable for PreCompact {}

/// An event at which [`Reply::context`] can tell the model more.
pub trait Informable: Event {}
impl Informable for PreToolUse {}
impl Informable for PostToolUse {}
impl Informable for PostToolUseFailure {}
impl Informable for UserPromptSubmit {}
impl Informable for SubagentStart {}
impl Informable for Stop {}
impl Informable for SubagentStop {}

/// From the weakest to the strongest. Of several hooks' verdicts, the strongest holds.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    #[default]
    Pass,
    Approve,
    Ask(String),
    Defer,
    Block(String),
}

/// A reply without its event's type.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Effects {
    pub(super) verdict: Verdict,
    pub(super) input: Option<Value>,
    pub(super) output: Option<Value>,
    pub(super) permission: Option<Permission>,
    context: Vec<String>,
    stop: Option<String>,
    other: Map<String, Value>,
}

/// A hook's answer to the event `E`.
#[derive(Debug, Clone, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Reply<E>(pub(super) Effects, PhantomData<E>);

impl<E: Event> Reply<E> {
    /// No objection. For a call, the permission rules still apply.
    pub fn pass() -> Self {
        Self(Effects::default(), PhantomData)
    }

    fn change(mut self, change: impl FnOnce(&mut Effects)) -> Self {
        change(&mut self.0);
        self
    }

    /// Also ends the turn. The model is not told why.
    pub fn stop(self, reason: impl Into<String>) -> Self {
        self.change(|effects| effects.stop = Some(reason.into()))
    }

    /// Sets any other key of Claude Code's `hookSpecificOutput`, such as `sessionTitle`.
    pub fn with(self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.change(|effects| drop(effects.other.insert(key.into(), value.into())))
    }
}

impl<E: Blockable> Reply<E> {
    /// Denies the call, drops the prompt, skips the summary, or makes the agent go on, for this reason.
    pub fn block(reason: impl Into<String>) -> Self {
        Self::pass().change(|effects| effects.verdict = Verdict::Block(reason.into()))
    }
}

impl<E: Informable> Reply<E> {
    /// Also tells the model this.
    pub fn context(self, text: impl Into<String>) -> Self {
        self.change(|effects| effects.context.push(text.into()))
    }
}

impl Reply<PreToolUse> {
    /// Runs it without asking. A deny rule still holds.
    pub fn approve() -> Self {
        Self::pass().change(|effects| effects.verdict = Verdict::Approve)
    }

    /// Asks the permission callback, even if a rule allows it.
    pub fn ask(reason: impl Into<String>) -> Self {
        Self::pass().change(|effects| effects.verdict = Verdict::Ask(reason.into()))
    }

    /// Ends the turn before the call. See [`TurnResult::deferred`](crate::TurnResult::deferred).
    pub fn defer() -> Self {
        Self::pass().change(|effects| effects.verdict = Verdict::Defer)
    }

    /// Also replaces its arguments.
    pub fn input(self, input: Value) -> Self {
        self.change(|effects| effects.input = Some(input))
    }
}

impl Reply<PostToolUse> {
    /// Replaces the output. For a built-in tool, Claude Code ignores one that lacks the shape of
    /// the original, so prefer [`PostToolUse::redact`] and [`PostToolUse::replace_text`].
    pub fn replace(output: Value) -> Self {
        Self::pass().change(|effects| effects.output = Some(output))
    }
}

impl From<Permission> for Reply<PermissionRequest> {
    fn from(permission: Permission) -> Self {
        Self::pass().change(|effects| effects.permission = Some(permission))
    }
}

impl PostToolUse {
    /// The model sees the output with each of its texts changed. The bytes of images and files stay as they are.
    pub fn redact(&self, mut change: impl FnMut(&str) -> String) -> Reply<Self> {
        let mut output = self.output.clone();
        texts(&mut output, Base64::SkipInMedia)
            .into_iter()
            .for_each(|text| *text = change(text));
        Reply::replace(output)
    }

    /// The model sees only this text.
    pub fn replace_text(&self, text: impl Into<String>) -> Reply<Self> {
        if self.call.name.starts_with("mcp__") {
            return Reply::replace(json!([{"type": "text", "text": text.into()}]));
        }
        let mut output = self.output.clone();
        let mut texts = texts(&mut output, Base64::Include);
        texts.sort_by_key(|text| text.len());
        texts.iter_mut().for_each(|text| text.clear());
        if let Some(longest) = texts.pop() {
            *longest = text.into();
        }
        Reply::replace(output)
    }
}

/// What `texts` does with the bytes of images and files.
#[derive(Clone, Copy, PartialEq)]
enum Base64 {
    Include,
    /// Outside a block of media, a key such as `blob` is a tool's own text.
    SkipInMedia,
    Skip,
}

/// The strings in an output, but for the tags that give it its shape.
fn texts(output: &mut Value, base64: Base64) -> Vec<&mut String> {
    const TAGS: [&str; 5] = ["type", "mode", "status", "mimeType", "media_type"];
    let base64 = match (base64, output["type"].as_str()) {
        (Base64::SkipInMedia, Some("image" | "audio" | "base64" | "resource" | "pdf")) => {
            Base64::Skip
        }
        _ => base64,
    };
    let is_kept = |key: &str| {
        TAGS.contains(&key) || base64 == Base64::Skip && matches!(key, "base64" | "blob" | "data")
    };
    match output {
        Value::String(text) => vec![text],
        Value::Array(items) => items
            .iter_mut()
            .flat_map(|item| texts(item, base64))
            .collect(),
        Value::Object(members) => members
            .iter_mut()
            .filter(|(key, value)| !(value.is_string() && is_kept(key)))
            .flat_map(|(_, value)| texts(value, base64))
            .collect(),
        _ => Vec::new(),
    }
}

impl Effects {
    /// The effects of a hook that failed: whatever it guards is held back.
    pub(super) fn of_failure(event: &str, raw: &Value, message: String) -> Self {
        match event {
            PreToolUse::NAME | UserPromptSubmit::NAME => Reply::<PreToolUse>::block(message).0,
            PermissionRequest::NAME => Reply::from(Permission::deny(message)).0,
            PostToolUse::NAME => PostToolUse::from_raw(raw.clone()).replace_text(message).0,
            _ => Self::default(),
        }
    }

    pub(super) fn add(&mut self, later: Self) {
        self.verdict = later.verdict.max(std::mem::take(&mut self.verdict));
        self.input = later.input.or(self.input.take());
        self.output = later.output.or(self.output.take());
        self.permission = match (self.permission.take(), later.permission) {
            (Some(earlier), Some(later)) => Some(later.after(&earlier)),
            (earlier, later) => later.or(earlier),
        };
        self.stop = later.stop.or(self.stop.take());
        self.context.extend(later.context);
        self.other.extend(later.other);
    }

    pub(super) fn is_refusal(&self) -> bool {
        matches!(self.verdict, Verdict::Block(_))
            || self
                .permission
                .as_ref()
                .is_some_and(|permission| !permission.is_allowed())
    }

    pub(super) fn into_wire(self, event: &str) -> Value {
        let mut whole = json!({});
        let mut specific = self.other;
        let (decision, reason) = match self.verdict {
            Verdict::Pass => (None, None),
            Verdict::Approve => (Some("allow"), None),
            Verdict::Ask(reason) => (Some("ask"), Some(reason)),
            Verdict::Defer => (Some("defer"), None),
            Verdict::Block(reason) if event == PreToolUse::NAME => (Some("deny"), Some(reason)),
            Verdict::Block(reason) => {
                whole = json!({"decision": "block", "reason": reason});
                (None, None)
            }
        };
        let members = [
            ("permissionDecision", decision.map(Value::from)),
            ("permissionDecisionReason", reason.map(Value::from)),
            ("updatedInput", self.input),
            ("updatedToolOutput", self.output),
            ("decision", self.permission.map(|permission| permission.0)),
            (
                "additionalContext",
                (!self.context.is_empty()).then(|| self.context.join("\n").into()),
            ),
        ];
        specific.extend(
            members
                .into_iter()
                .filter_map(|(key, value)| Some((key.to_owned(), value?))),
        );
        if !specific.is_empty() {
            specific.insert("hookEventName".to_owned(), event.into());
            whole["hookSpecificOutput"] = specific.into();
        }
        if let Some(reason) = self.stop {
            whole["continue"] = false.into();
            whole["stopReason"] = reason.into();
        }
        whole
    }
}
