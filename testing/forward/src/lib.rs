//! Servers whose tools call an HTTP API.

use toolc::{Content, Context, Result, Server};

pub mod written {
    toolc::include_tools!("written");
}
pub mod secured {
    toolc::include_tools!("secured");
}
pub mod granted {
    toolc::include_tools!("granted");
}
pub mod imported {
    toolc::include_tools!("imported");
}

struct Handlers;

impl written::WrittenTools for Handlers {
    async fn owner_of(&self, _: written::OwnerOfArgs, cx: &Context) -> Result<written::Thing> {
        written::upstream(cx)
            .request("GET", ["thing"])
            .send()
            .await?
            .json()
    }
    async fn rename(&self, args: written::RenameArgs, cx: &Context) -> Result<Content> {
        let request = written::upstream(cx).request("patch", ["things", &args.id]);
        let request = request.query("why", "a&b").header("x-reason", "test");
        let reply = request.json(&toolc::json!({"name": "new"})).send().await?;
        Ok(format!(
            "{} {}",
            reply.status(),
            reply.json::<toolc::Value>()?["name"]
        )
        .into())
    }
}

pub fn written() -> Server {
    written::server(Handlers)
}
