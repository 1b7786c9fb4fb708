//! What the client has set up on its connection, which each new server must be told too.

use serde_json::{Value, json};

/// How the ids start of the requests that this command makes itself. Their replies go no further.
pub const OWN_ID: &str = "toolc-dev";
pub const LISTEN: &str = "subscriptions/listen";
const SUBSCRIPTION_KEY: &str = "io.modelcontextprotocol/subscriptionId";
const LISTS: [&str; 3] = ["tools", "prompts", "resources"];
const LASTING: [&str; 5] = [
    "initialize",
    "notifications/initialized",
    "logging/setLevel",
    "resources/subscribe",
    "resources/unsubscribe",
];

#[derive(Default)]
pub struct Session {
    /// Before 2026-07-28, the messages whose effect lasts.
    history: Vec<Value>,
    /// From then on, each open `subscriptions/listen`, and whether the client has had its acknowledgement.
    listens: Vec<(Value, bool)>,
}

impl Session {
    pub fn note(&mut self, message: &Value) {
        match message["method"].as_str().unwrap_or_default() {
            LISTEN => self.listens.push((message.clone(), false)),
            "notifications/cancelled" => self.end_listen(&message["params"]["requestId"]),
            method if LASTING.contains(&method) => self.history.push(message.clone()),
            _ => {}
        }
    }

    pub fn end_listen(&mut self, id: &Value) {
        self.listens.retain(|(request, _)| request["id"] != *id);
    }

    /// What a new server is sent first. Each request has an id of its own, since one may still be open as the next arrives.
    pub fn replay(&self) -> impl Iterator<Item = Value> {
        let history = self
            .history
            .iter()
            .cloned()
            .enumerate()
            .map(|(place, mut message)| {
                message
                    .get_mut("id")
                    .into_iter()
                    .for_each(|id| *id = format!("{OWN_ID}-{place}").into());
                message
            });
        history.chain(self.listens.iter().map(|(request, _)| request.clone()))
    }

    /// The first acknowledgement of a subscription, with every list that it asked for. A new server's is not passed on.
    pub fn acknowledge(&mut self, mut notice: Value) -> Option<Value> {
        let params = notice.get_mut("params")?;
        let (request, is_acknowledged) = self
            .listens
            .iter_mut()
            .find(|(request, _)| request["id"] == params["_meta"][SUBSCRIPTION_KEY])?;
        let honoured = params.get_mut("notifications")?.as_object_mut()?;
        honoured
            .extend(wanted_lists(request).map(|list| (format!("{list}ListChanged"), true.into())));
        (!std::mem::replace(is_acknowledged, true)).then_some(notice)
    }

    pub fn list_changes(&self) -> Vec<Value> {
        let notice = |list, params| json!({"jsonrpc": "2.0", "method": format!("notifications/{list}/list_changed"), "params": params});
        let to_session = LISTS.into_iter().filter(|_| {
            self.history
                .iter()
                .any(|message| message["method"] == "initialize")
        });
        let to_listens = self.listens.iter().flat_map(|(request, _)| {
            wanted_lists(request)
                .map(move |list| notice(list, json!({"_meta": {SUBSCRIPTION_KEY: request["id"]}})))
        });
        to_session
            .map(|list| notice(list, json!({})))
            .chain(to_listens)
            .collect()
    }
}

fn wanted_lists(listen: &Value) -> impl Iterator<Item = &'static str> {
    LISTS
        .into_iter()
        .filter(|list| listen["params"]["notifications"][format!("{list}ListChanged")] == true)
}

/// A later build may have any list, so the client is told of all three, and finds those empty that this build lacks.
pub fn widened(method: &str, reply: &Value) -> Option<Value> {
    let key = match method {
        "initialize" | "server/discover" => {
            let mut reply = reply.clone();
            let capabilities = reply.pointer_mut("/result/capabilities")?.as_object_mut()?;
            for list in LISTS {
                capabilities
                    .entry(list)
                    .or_insert(json!({}))
                    .as_object_mut()?
                    .insert("listChanged".to_owned(), true.into());
            }
            return Some(reply);
        }
        "prompts/list" => "prompts",
        "resources/list" => "resources",
        "resources/templates/list" => "resourceTemplates",
        _ => return None,
    };
    let empty = json!({key: [], "resultType": "complete", "ttlMs": 0, "cacheScope": "private"});
    (reply["error"]["code"] == -32601)
        .then(|| json!({"jsonrpc": "2.0", "id": reply["id"], "result": empty}))
}
