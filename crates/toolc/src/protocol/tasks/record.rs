//! What the store holds of a task: one JSON object. Released replicas read and change it too.

use std::time::Duration;

use serde_json::{Value, json};

use crate::Context;
use crate::json::Object;
use crate::protocol::error::INTERNAL_ERROR;
use crate::support::seal::{digest, now};
use crate::tool::Operation;

const FORMAT: u64 = 1;
const POLL_INTERVAL_MS: u64 = 500;
/// A replica of 1afed82 fails a task once its own clock has passed `leaseMs`. This is long enough
/// that an outage or a wrong clock seldom makes it do so.
const RELEASED_LEASE_MS: u64 = 60_000;

fn now_ms() -> u64 {
    now().as_millis() as u64
}

/// What stands for the caller in the store.
pub(super) fn owner(cx: &Context) -> String {
    let subject = cx.caller().map(|caller| caller.subject().as_bytes());
    digest(subject.as_slice())
}

#[derive(Clone)]
pub(super) struct TaskRecord(Value);

impl TaskRecord {
    pub fn new(tool: &Operation, cx: &Context, lifetime: Duration) -> Self {
        let mut record = Self(json!({
            "format": FORMAT,
            "owner": owner(cx),
            "tool": tool.name(),
            "scopes": tool.scopes(),
            "createdMs": now_ms(),
            "ttlMs": lifetime.as_millis() as u64,
        }));
        record.set_status("working");
        record.renew();
        record
    }

    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text)
            .ok()
            .filter(|record: &Value| record["format"] == FORMAT)
            .map(Self)
    }

    pub fn to_text(&self) -> String {
        self.0.to_string()
    }

    fn number(&self, key: &str) -> u64 {
        self.0[key].as_u64().unwrap_or_default()
    }

    fn status(&self) -> &str {
        self.0["status"].as_str().unwrap_or_default()
    }

    pub fn tool(&self) -> &str {
        self.0["tool"].as_str().unwrap_or_default()
    }

    /// What its tool needed when it began.
    pub fn scopes(&self) -> Vec<&str> {
        let listed = self.0["scopes"].as_array().into_iter().flatten();
        listed.filter_map(Value::as_str).collect()
    }

    pub fn belongs_to(&self, cx: &Context) -> bool {
        self.0["owner"] == *owner(cx)
    }

    pub fn is_over(&self) -> bool {
        !matches!(self.status(), "working" | "input_required")
    }

    /// Whether the task's result has been read or the task was cancelled, so that its record may make way.
    pub fn is_read(&self) -> bool {
        self.0["isRead"] == true || self.status() == "cancelled"
    }

    pub fn mark_read(&mut self) {
        if self.is_over() {
            self.0["isRead"] = true.into();
        }
    }

    fn set_status(&mut self, status: &str) {
        self.0["status"] = status.into();
        self.0["updatedMs"] = now_ms().into();
    }

    /// A number that each renewal changes. Only that matters, and not what time it stands for.
    pub fn heartbeat(&self) -> u64 {
        self.number("leaseMs")
    }

    pub fn renew(&mut self) {
        let next = (now_ms() + RELEASED_LEASE_MS).max(self.heartbeat().saturating_add(1));
        self.0["leaseMs"] = next.into();
    }

    /// Cancels the task. If it is over already, this only marks its result as read.
    pub fn cancel(&mut self) {
        if !self.is_over() {
            self.set_status("cancelled");
        }
        self.mark_read();
    }

    /// The result is kept as text, so that its numbers and keys stay as they are.
    pub fn complete(&mut self, result: &str, remark: Option<&str>) {
        self.0["result"] = result.into();
        self.0["remark"] = remark.into();
        self.set_status("completed");
    }

    pub fn fail(&mut self, message: &str) {
        self.0["error"] = json!({"code": INTERNAL_ERROR, "message": message});
        self.set_status("failed");
    }

    /// Does nothing if the question has been put already.
    pub fn ask(&mut self, key: &str, request: &str) {
        if self.0["requests"]
            .get(key)
            .or(self.0["responses"].get(key))
            .is_none()
        {
            self.0["requests"][key] = request.into();
            self.set_status("input_required");
        }
    }

    /// Ends the wait for a question, with a client's result or with none.
    pub fn answer(&mut self, key: &str, result: Option<&str>) {
        let is_over = self.is_over();
        let Some(open) = self.0.get_mut("requests").and_then(Value::as_object_mut) else {
            return;
        };
        if !is_over && open.remove(key).is_some() {
            let status = if open.is_empty() {
                "working"
            } else {
                "input_required"
            };
            self.0["responses"][key] = result.into();
            self.set_status(status);
        }
    }

    pub fn response(&self, key: &str) -> Option<&str> {
        self.0["responses"][key].as_str()
    }

    fn status_message(&self) -> Option<&str> {
        match self.status() {
            "failed" => self.0["error"]["message"].as_str(),
            "cancelled" => {
                Some("The task was cancelled. Its tool may have done all or part of its work.")
            }
            _ => self.0["remark"].as_str(),
        }
    }

    pub fn write_summary(&self, id: &str, task: &mut Object<'_>) {
        task.string("taskId", id);
        task.string("status", self.status());
        task.optional("statusMessage", self.status_message());
        task.string("createdAt", &timestamp(self.number("createdMs")));
        task.string("lastUpdatedAt", &timestamp(self.number("updatedMs")));
        task.integer("ttlMs", self.number("ttlMs"));
        task.integer("pollIntervalMs", POLL_INTERVAL_MS);
    }

    pub fn write_details(&self, task: &mut Object<'_>) {
        match self.status() {
            "completed" => task.json("result", self.0["result"].as_str().unwrap_or("{}")),
            "failed" => task.json("error", &self.0["error"].to_string()),
            "input_required" => task.object("inputRequests", |requests| {
                for (key, request) in self.0["requests"].as_object().into_iter().flatten() {
                    requests.named(key, request.as_str().unwrap_or("{}"));
                }
            }),
            _ => {}
        }
    }
}

fn timestamp(milliseconds: u64) -> String {
    humantime::format_rfc3339_millis(std::time::UNIX_EPOCH + Duration::from_millis(milliseconds))
        .to_string()
}
