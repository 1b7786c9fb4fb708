//! One service for many tenants: identity from middleware, a filter, an audit log and a rate limit.
//!
//! `TENANTS=acme:KEY1:write,globex:KEY2:read cargo run -p tenants -- 127.0.0.1:8080`

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context as _;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use toolc::{Call, Content, Context, HttpOptions, Outcome, Result};

mod tools {
    toolc::include_tools!();
}

const CALLS_A_MINUTE: usize = 5;

#[derive(Clone)]
struct Tenant {
    name: String,
    may_write: bool,
    recent_calls: Arc<Mutex<Vec<Instant>>>,
}

#[derive(Default)]
struct Notes(Mutex<HashMap<String, Vec<String>>>);

fn tenant(cx: &Context) -> anyhow::Result<&Tenant> {
    cx.get().context("the middleware set no tenant")
}

impl tools::NotesTools for Notes {
    async fn list_notes(&self, _args: tools::ListNotesArgs, cx: &Context) -> Result<Vec<String>> {
        Ok(self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&tenant(cx)?.name)
            .cloned()
            .unwrap_or_default())
    }

    async fn add_note(&self, args: tools::AddNoteArgs, cx: &Context) -> Result<Content> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(tenant(cx)?.name.clone())
            .or_default()
            .push(args.text);
        Ok("Added.".into())
    }
}

async fn identify(
    State(tenants): State<Arc<HashMap<String, Tenant>>>,
    mut request: Request,
    next: Next,
) -> Result<Response, StatusCode> {
    let key = request
        .headers()
        .get("x-api-key")
        .and_then(|key| key.to_str().ok());
    let tenant = key
        .and_then(|key| tenants.get(key))
        .ok_or(StatusCode::UNAUTHORIZED)?
        .clone();
    request.extensions_mut().insert(tenant);
    Ok(next.run(request).await)
}

async fn audit(call: Call) -> Outcome {
    let outcome = call.run().await;
    let who = tenant(call.context()).map_or("nobody", |tenant| &tenant.name);
    eprintln!(
        "audit tenant={who} tool={} outcome={}",
        call.tool().name(),
        outcome.status().as_str()
    );
    outcome
}

async fn limit_rate(call: Call) -> Outcome {
    let has_room = tenant(call.context()).is_ok_and(|tenant| {
        let mut recent = tenant
            .recent_calls
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        recent.retain(|time| time.elapsed() < Duration::from_secs(60));
        (recent.len() < CALLS_A_MINUTE)
            .then(|| recent.push(Instant::now()))
            .is_some()
    });
    if has_room {
        call.run().await
    } else {
        Outcome::refused("Too many calls. Wait a minute.")
    }
}

fn read_tenant(entry: &str) -> anyhow::Result<(String, Tenant)> {
    let [name, key, access @ ("read" | "write")] = entry.split(':').collect::<Vec<_>>()[..] else {
        anyhow::bail!("each entry of TENANTS is NAME:KEY:read or NAME:KEY:write");
    };
    Ok((
        key.to_owned(),
        Tenant {
            name: name.to_owned(),
            may_write: access == "write",
            recent_calls: Arc::default(),
        },
    ))
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let tenants = std::env::var("TENANTS")
        .context("set TENANTS")?
        .split(',')
        .map(read_tenant)
        .collect::<anyhow::Result<_>>()?;
    let server = tools::server(Notes::default())
        .filter(|tool, cx| tenant(cx).is_ok_and(|tenant| tenant.may_write || tool.is_read_only()))
        .hook(audit)
        .hook(limit_rate);
    let router = axum::Router::new()
        .route_service("/mcp", server.http_service(HttpOptions::new()))
        .layer(from_fn_with_state(Arc::new(tenants), identify));
    let listener = tokio::net::TcpListener::bind(
        std::env::args()
            .nth(1)
            .as_deref()
            .unwrap_or("127.0.0.1:8080"),
    )
    .await?;
    eprintln!("listening on http://{}/mcp", listener.local_addr()?);
    Ok(axum::serve(listener, router).await?)
}
