//! The server as a process. `OPS_HOST` mounts it in a host that has a subscriber of its own.

use std::process::ExitCode;

use rmcp::model::{CallToolRequestParams, CallToolResponse};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use toolc::__private::Local;
use toolc::{Caller, Context, HttpOptions, Limits, Server, ServerArgs, Verifier};

/// The token `sesame-ada` is ada's.
struct Keys;

impl Verifier for Keys {
    async fn verify(&self, token: &str) -> toolc::Result<Option<Caller>> {
        Ok(token.strip_prefix("sesame-").map(Caller::new))
    }
}

fn main() -> anyhow::Result<ExitCode> {
    let mut server = toolc_operator::server();
    if std::env::var_os("OPS_SEARCH").is_some() {
        server = server.search();
    }
    if let Ok(places) = std::env::var("OPS_PLACES") {
        let places = places.parse()?;
        let limits = Limits::new().calls_in_flight(places).subscriptions(places);
        server = server.limits(limits.queue_timeout(std::time::Duration::from_millis(200)));
    }
    if let Ok(host) = std::env::var("OPS_HOST") {
        let lines = tracing_subscriber::fmt().json().flatten_event(true);
        lines.with_writer(std::io::stderr).init();
        match host.as_str() {
            "rmcp" => return in_rmcp(server.telemetry()),
            "local" => return in_process(&server.telemetry()),
            _ => {}
        }
    }
    let args = ServerArgs::from_env()
        .http_options(HttpOptions::new().verifier(Keys).context(&Context::new()));
    Ok(server.run_with(args, &as_ada()))
}

fn as_ada() -> Context {
    Context::new().with(Caller::new("ada"))
}

struct Mount(Server);

impl ServerHandler for Mount {
    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        mut request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        request.extensions.insert(Caller::new("ada"));
        self.0.rmcp_call(call, request).await
    }
}

#[tokio::main]
async fn in_rmcp(server: Server) -> anyhow::Result<ExitCode> {
    let streams = (tokio::io::stdin(), tokio::io::stdout());
    Mount(server).serve(streams).await?.waiting().await?;
    Ok(ExitCode::SUCCESS)
}

/// As toolc-agent does it.
#[tokio::main]
async fn in_process(server: &Server) -> anyhow::Result<ExitCode> {
    let local = Local::new(server, &as_ada(), |message: &str| println!("{message}"));
    for line in std::io::stdin().lines() {
        local.send(line?, |reply| {
            // Only this path answers a cancelled request.
            if let Some(reply) = reply.filter(|reply| !reply.contains("-32800")) {
                println!("{reply}");
            }
        });
    }
    Ok(ExitCode::SUCCESS)
}
