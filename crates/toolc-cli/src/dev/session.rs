//! What the client has set up on its connection, which each new server must be told too.

use serde_json::{Value, json};

/// How the ids start of the requests that this command makes itself. Their replies go no further.
pub const OWN_ID: &str = "toolc-dev";
pub const LISTEN: &str = "subscriptions/listen";
pub const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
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
    /// Under 2026-07-28, each open `subscriptions/listen`.
    /// It outlives any one server, and a server with only tools refuses it.
    listens: Vec<Value>,
}

impl Session {
    /// Gives the acknowledgement, if the message opens a subscription.
    pub fn note(&mut self, message: &Value) -> Option<Value> {
        match message["method"].as_str()? {
            LISTEN => {
                self.listens.push(message.clone());
                let params = json!({"notifications": message["params"]["notifications"], "_meta": {SUBSCRIPTION_KEY: message["id"]}});
                return Some(json!({"jsonrpc": "2.0", "method": ACKNOWLEDGED, "params": params}));
            }
            "notifications/cancelled" => self
                .listens
                .retain(|request| request["id"] != message["params"]["requestId"]),
            method if LASTING.contains(&method) => self.history.push(message.clone()),
            _ => {}
        }
        None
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
        history.chain(self.listens.iter().cloned())
    }

    pub fn list_changes(&self) -> Vec<Value> {
        let notice = |list, params| json!({"jsonrpc": "2.0", "method": format!("notifications/{list}/list_changed"), "params": params});
        let to_session = LISTS.into_iter().filter(|_| {
            self.history
                .iter()
                .any(|message| message["method"] == "initialize")
        });
        let to_listens = self.listens.iter().flat_map(|request| {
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

/// Widens a reply, since a later build may have any list: the client is told of all three lists, and gets an empty one
/// for each that this build lacks.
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
