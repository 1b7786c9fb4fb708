//! A task, as the store holds it: one JSON object, changed only by compare-and-swap.
//!
//! The process that runs a task renews a lease on it. Whoever finds the lease lapsed marks the task
//! as failed. No one runs it again, since it may have done any part of its work.

use std::io;
use std::time::Duration;

use serde_json::{Value, json};

use crate::json::Object;
use crate::protocol::error::INTERNAL_ERROR;
use crate::server::hub::notices;
use crate::support::seal::{digest, now, random_id};
use crate::{Context, Server};

const FORMAT: u64 = 1;
const LEASE: Duration = Duration::from_secs(6);
pub(super) const RENEWAL: Duration = Duration::from_secs(1);
const POLL_INTERVAL_MS: u64 = 500;

fn now_ms() -> u64 {
    now().as_millis() as u64
}

fn owner(cx: &Context) -> String {
    digest(
        &cx.caller()
            .map(|caller| caller.subject().as_bytes())
            .into_iter()
            .collect::<Vec<_>>(),
    )
}

pub(super) struct Record(Value);

impl Record {
    fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text)
            .ok()
            .filter(|record: &Value| record["format"] == FORMAT)
            .map(Self)
    }

    fn number(&self, key: &str) -> u64 {
        self.0[key].as_u64().unwrap_or_default()
    }

    pub fn status(&self) -> &str {
        self.0["status"].as_str().unwrap_or_default()
    }

    pub fn tool(&self) -> &str {
        self.0["tool"].as_str().unwrap_or_default()
    }

    pub fn belongs_to(&self, cx: &Context) -> bool {
        self.0["owner"] == *owner(cx)
    }

    pub fn is_over(&self) -> bool {
        !matches!(self.status(), "working" | "input_required")
    }

    fn set_status(&mut self, status: &str) {
        self.0["status"] = status.into();
        self.0["updatedMs"] = now_ms().into();
    }

    pub fn renew(&mut self) {
        self.0["leaseMs"] = (now_ms() + LEASE.as_millis() as u64).into();
    }

    pub fn cancel(&mut self) {
        self.set_status("cancelled");
    }

    /// The result is kept as text, so that its numbers and keys stay as they are.
    pub fn complete(&mut self, result: &str) {
        self.0["result"] = result.into();
        self.set_status("completed");
    }

    pub fn fail(&mut self, message: &str) {
        self.0["error"] = json!({"code": INTERNAL_ERROR, "message": message});
        self.set_status("failed");
    }

    pub fn ask(&mut self, key: &str, request: &str) {
        self.0["requests"][key] = request.into();
        self.set_status("input_required");
    }

    /// Ends the wait for a question, with a client's result or with none.
    pub fn answer(&mut self, key: &str, result: Option<&str>) {
        let Some(open) = self.0["requests"].as_object_mut() else {
            return;
        };
        if open.remove(key).is_some() {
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

    pub fn write_summary(&self, id: &str, task: &mut Object<'_>) {
        task.string("taskId", id);
        task.string("status", self.status());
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

/// The handle of one task in the store.
#[derive(Clone)]
pub(super) struct Task {
    pub server: Server,
    pub id: String,
}

impl Task {
    fn key(&self) -> String {
        format!("task:{}:{}", self.server.name(), self.id)
    }

    /// Stores a new task, unless its caller is at the cap.
    pub async fn create(
        server: &Server,
        tool: &str,
        cx: &Context,
    ) -> io::Result<Option<(Self, Record)>> {
        let id = random_id().ok_or_else(|| io::Error::other("the system gives no random bytes"))?;
        let task = Self {
            server: server.clone(),
            id,
        };
        let lifetime = server.get_limits().task_lifetime;
        let mut record = Record(
            json!({"format": FORMAT, "owner": owner(cx), "tool": tool, "createdMs": now_ms(), "ttlMs": lifetime.as_millis() as u64}),
        );
        record.set_status("working");
        record.renew();
        server
            .store_in_use()
            .0
            .swap(&task.key(), None, &record.0.to_string(), lifetime)
            .await?;
        if task.enrol(cx).await? {
            return Ok(Some((task, record)));
        }
        task.forget().await.map(|()| None)
    }

    /// Adds it to its caller's tasks. At the cap, the oldest that is over makes way.
    async fn enrol(&self, cx: &Context) -> io::Result<bool> {
        let store = self.server.store_in_use();
        let limits = self.server.get_limits();
        let key = format!("tasks:{}:{}", self.server.name(), owner(cx));
        let mut gone = String::new();
        loop {
            let mut full = None;
            let mut enrol = |ids: Option<&str>| {
                let others = ids
                    .unwrap_or_default()
                    .lines()
                    .filter(|id| *id != gone && *id != self.id);
                let ids: Vec<_> = others.chain([self.id.as_str()]).collect();
                full = (ids.len() > limits.tasks_per_caller).then(|| ids.join("\n"));
                full.is_none().then(|| ids.join("\n"))
            };
            store.update(&key, limits.task_lifetime, &mut enrol).await?;
            let Some(ids) = full else { return Ok(true) };
            let Some(over) = self.first_over(&ids).await? else {
                return Ok(false);
            };
            over.forget().await?;
            gone = over.id;
            let mut unlist = |ids: Option<&str>| {
                Some(
                    ids?.lines()
                        .filter(|id| *id != gone)
                        .collect::<Vec<_>>()
                        .join("\n"),
                )
            };
            store
                .update(&key, limits.task_lifetime, &mut unlist)
                .await?;
        }
    }

    async fn first_over(&self, ids: &str) -> io::Result<Option<Self>> {
        for id in ids.lines().filter(|id| *id != self.id) {
            let other = Self {
                server: self.server.clone(),
                id: id.to_owned(),
            };
            if other.load().await?.is_none_or(|record| record.is_over()) {
                return Ok(Some(other));
            }
        }
        Ok(None)
    }

    pub async fn forget(&self) -> io::Result<()> {
        self.server
            .store_in_use()
            .update(&self.key(), Duration::ZERO, &mut |_| Some(String::new()))
            .await
    }

    pub async fn load(&self) -> io::Result<Option<Record>> {
        self.change(&mut |_| {}).await
    }

    /// Changes the task unless it is over, and gives it as it then is.
    pub async fn change(
        &self,
        change: &mut (dyn FnMut(&mut Record) + Send),
    ) -> io::Result<Option<Record>> {
        let store = &self.server.store_in_use().0;
        loop {
            let Some(text) = store.get(&self.key()).await? else {
                return Ok(None);
            };
            let Some(mut record) = Record::parse(&text) else {
                return Ok(None);
            };
            if record.is_over() {
                return Ok(Some(record));
            }
            if record.number("leaseMs") < now_ms() {
                record.fail("The process that ran the task is gone, so its outcome is unknown. It will not run again.");
            } else {
                change(&mut record);
            }
            let changed = record.0.to_string();
            let left =
                (record.number("createdMs") + record.number("ttlMs")).saturating_sub(now_ms());
            if changed == text
                || store
                    .swap(
                        &self.key(),
                        Some(&text),
                        &changed,
                        Duration::from_millis(left),
                    )
                    .await?
            {
                return Ok(Some(record));
            }
        }
    }

    /// Wakes the process that runs it.
    pub fn announce(&self) {
        self.server.tell_all(notices::TASK, &self.id);
    }
}
