//! Passes messages between one client and a series of servers. A follow-up, such as an answer or a task's poll, goes to
//! the server that began the work.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::server::{Binary, Launcher, Server};
use super::session::{ACKNOWLEDGED, LISTEN, OWN_ID, Session, widened};
use crate::output::{note, print};

/// A replaced server keeps running for its handles, until this many later ones have started.
const KEPT_FOR_HANDLES: usize = 4;

const LONGEST_START: Duration = Duration::from_secs(60);
const NO_START: &str = "the server does not start; see this command's standard error";

pub struct Relay {
    launcher: Launcher,
    servers: BTreeMap<usize, Server>,
    started: usize,
    current: Option<usize>,
    /// A server that becomes the current one once it has answered a ping.
    candidate: Option<usize>,
    /// The last binary that has served, to be started again if its process has ended.
    last_good: Option<Rc<Binary>>,
    session: Session,
    /// The client's lines, while there is no server.
    held: Vec<String>,
    /// Why no server is to be expected before the next build.
    outage: Option<&'static str>,
    /// The server and method of each request of the client's, by its id.
    in_flight: HashMap<Value, (usize, String)>,
    /// The server of each question to the client, by its id.
    questions: HashMap<Value, usize>,
    /// The server of each task's id, and of each `requestState`. No other server knows those.
    handles: HashMap<Value, usize>,
}

fn to_client(message: impl Display) {
    let _ = print(&format!("{message}\n"));
}

fn refuse(id: &Value, cause: &str) {
    to_client(
        json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32603, "message": format!("toolc dev: {cause}")}}),
    );
}

/// A member that is deeper than serde_json takes is left out, so that the message still has its id.
fn envelope(message: &RawValue) -> Value {
    let members: HashMap<String, &RawValue> =
        serde_json::from_str(message.get()).unwrap_or_default();
    let parsed = members
        .into_iter()
        .map(|(key, value)| (key, serde_json::from_str(value.get()).unwrap_or_default()));
    Value::Object(parsed.collect())
}

/// One message, or those of a batch.
fn messages(line: &str) -> Vec<Value> {
    let one = |_| serde_json::from_str(line).into_iter().collect();
    let all: Vec<&RawValue> = serde_json::from_str(line).unwrap_or_else(one);
    all.into_iter().map(envelope).collect()
}

impl Relay {
    pub fn new(launcher: Launcher) -> Self {
        Self {
            launcher,
            servers: BTreeMap::new(),
            started: 0,
            current: None,
            candidate: None,
            last_good: None,
            session: Session::default(),
            held: Vec::new(),
            outage: None,
            in_flight: HashMap::new(),
            questions: HashMap::new(),
            handles: HashMap::new(),
        }
    }

    pub fn has_server(&self) -> bool {
        self.current.is_some()
    }

    pub fn try_binary(&mut self, built: &Path) {
        self.start(Binary::copy(built));
    }

    fn start(&mut self, binary: anyhow::Result<Rc<Binary>>) {
        self.started += 1;
        match binary.and_then(|binary| self.launcher.start(binary, self.started)) {
            Ok(server) => {
                server.send(json!({"jsonrpc": "2.0", "id": OWN_ID, "method": "ping"}).to_string());
                self.servers.insert(self.started, server);
                (self.candidate, self.outage) = (Some(self.started), None);
            }
            Err(error) => {
                note(format_args!("toolc dev: {error:#}"));
                self.refuse_held(NO_START);
            }
        }
    }

    fn promote(&mut self, number: usize) {
        let Some(server) = self.servers.get(&number) else {
            return;
        };
        (self.current, self.candidate, self.outage) = (Some(number), None, None);
        self.last_good = Some(Rc::clone(&server.binary));
        self.session
            .replay()
            .for_each(|message| server.send(message.to_string()));
        self.session.list_changes().iter().for_each(to_client);
        note(format_args!("toolc dev: serving build {number}"));
        std::mem::take(&mut self.held)
            .into_iter()
            .for_each(|line| self.on_client_line(line));
    }

    /// With no server now or on its way, a request gets an error rather than silence.
    pub fn refuse_held(&mut self, cause: &'static str) {
        if self.current.or(self.candidate).is_none() {
            self.outage = Some(cause);
            let held = std::mem::take(&mut self.held)
                .into_iter()
                .flat_map(|line| messages(&line));
            held.filter(|message| message.get("method").is_some())
                .for_each(|request| {
                    request
                        .get("id")
                        .into_iter()
                        .for_each(|id| refuse(id, cause))
                });
        }
    }

    pub fn on_client_line(&mut self, line: String) {
        let Some(mut target) = self.current else {
            self.held.push(line);
            if let Some(binary) = self.last_good.clone().filter(|_| self.candidate.is_none()) {
                self.start(Ok(binary));
            }
            return self
                .outage
                .into_iter()
                .for_each(|cause| self.refuse_held(cause));
        };
        for message in messages(&line) {
            self.session.note(&message).iter().for_each(to_client);
            let (id, params) = (&message["id"], &message["params"]);
            let owner = match message["method"].as_str() {
                None => self.questions.remove(id),
                Some("notifications/cancelled") => self
                    .in_flight
                    .remove(&params["requestId"])
                    .map(|request| request.0),
                Some(_) => self
                    .handles
                    .remove(&params["requestState"])
                    .or(self.handles.get(&params["taskId"]).copied()),
            };
            target = owner.unwrap_or(target);
            if let Some(method) = message["method"]
                .as_str()
                .filter(|method| !id.is_null() && *method != LISTEN)
            {
                self.in_flight
                    .insert(id.clone(), (target, method.to_owned()));
            }
        }
        if let Some(server) = self.servers.get(&target) {
            server.send(line);
        }
    }

    pub fn on_server_line(&mut self, number: usize, line: String) {
        let mut replacement = None;
        for message in messages(&line) {
            let id = &message["id"];
            match message["method"].as_str() {
                Some(ACKNOWLEDGED) => return,
                Some(_) if !id.is_null() => drop(self.questions.insert(id.clone(), number)),
                Some(_) => {}
                None if self.candidate == Some(number) && id == OWN_ID => {
                    return self.promote(number);
                }
                None if self
                    .in_flight
                    .get(id)
                    .is_some_and(|request| request.0 == number) =>
                {
                    let handle = [
                        "/result/taskId",
                        "/result/task/taskId",
                        "/result/requestState",
                    ]
                    .into_iter()
                    .find_map(|path| message.pointer(path));
                    self.handles
                        .extend(handle.map(|handle| (handle.clone(), number)));
                    replacement = self
                        .in_flight
                        .remove(id)
                        .and_then(|(_, method)| widened(&method, &message));
                }
                // The reply is to a request of `toolc dev` itself,
                // or ends a subscription that goes on with the next server.
                None if !id.is_null() => return,
                None => {}
            }
        }
        to_client(
            replacement
                .filter(|_| !line.starts_with('['))
                .map_or(line, |reply| reply.to_string()),
        );
    }

    pub fn on_server_end(&mut self, number: usize) {
        self.servers.remove(&number);
        self.handles.retain(|_, server| *server != number);
        self.questions.retain(|_, server| *server != number);
        for (id, _) in self.in_flight.extract_if(|_, request| request.0 == number) {
            refuse(
                &id,
                "the server ended during this request, so its outcome is unknown",
            );
        }
        if self.current.take_if(|current| *current == number).is_some() {
            note("toolc dev: the server has ended, and starts again with the next request");
        }
        if self
            .candidate
            .take_if(|candidate| *candidate == number)
            .is_some()
        {
            note("toolc dev: the new build did not start, so nothing has changed for the client");
            self.refuse_held(NO_START);
        }
    }

    pub fn end_unneeded_servers(&mut self) {
        let is_stuck = |number: &usize| {
            self.servers
                .get(number)
                .is_some_and(|server| server.began.elapsed() > LONGEST_START)
        };
        if let Some(number) = self.candidate.filter(is_stuck) {
            self.on_server_end(number);
        }
        for (&number, server) in &mut self.servers {
            let is_needed = [self.current, self.candidate].contains(&Some(number))
                || self.in_flight.values().any(|request| request.0 == number)
                || self.started < number + KEPT_FOR_HANDLES
                    && self.handles.values().any(|server| *server == number);
            if !is_needed {
                server.close();
            }
        }
    }
}

/// Closes every server's input first, so that they all stop at the same time.
impl Drop for Relay {
    fn drop(&mut self) {
        self.servers.values_mut().for_each(Server::close);
    }
}
