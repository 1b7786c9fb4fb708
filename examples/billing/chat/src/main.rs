//! The billing tools behind a chat. Any number of these can run on one database.

use std::env::var;

use axum::extract::Request;
use axum::response::Html;
use axum::routing::get;
use axum::{Router, middleware};
use toolc::{Caller, json};
use toolc_agent::testing::ScriptedModel;
use toolc_agent::{Chats, Options, PermissionMode, Rule, Sessions};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let mut options = Options::new()
        .cli_path(var("CLAUDE_PATH").unwrap_or("claude".into()))
        .system_prompt("You help a company's staff with its invoices.")
        .mcp_server("billing", billing::server())
        .allowed_tools([Rule::server("billing")])
        .permission_mode(PermissionMode::DontAsk)
        .no_built_in_tools()
        .max_budget_usd(2.0)
        .hide_host();
    let script = ScriptedModel::answering(billing_chat::scripted_reply)?;
    if var("ANTHROPIC_API_KEY").is_err() {
        eprintln!("ANTHROPIC_API_KEY is not set, so a script stands in for the model.");
        options = script.serve(options);
    }
    let sessions = Sessions::postgres(&var("DATABASE_URL")?, "billing")?;
    let chats = Chats::new(options, sessions).processes(4);
    let app = Router::new()
        .route("/", get(Html(include_str!("page.html"))))
        .nest("/chats", chats.router())
        .layer(middleware::map_request(sign_in));
    let port = var("CHAT_PORT").unwrap_or("8080".into());
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}")).await?;
    eprintln!("Open http://{}/?user=ada@acme", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}

/// This demo believes the header. A real service takes the user from its own sign-in.
async fn sign_in(mut request: Request) -> Request {
    let header = request.headers().get("x-user");
    if let Some(name) = header.and_then(|name| name.to_str().ok())
        && let Some((_, tenant)) = name.split_once('@')
    {
        let caller = Caller::new(name).with_claims(json!({"tenant": tenant}));
        request.extensions_mut().insert(caller);
    }
    request
}
