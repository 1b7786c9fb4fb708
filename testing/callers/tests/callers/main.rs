//! Settings, bound fields, roles and upstream tokens, through the public surface.

mod access;
mod bound;
mod settings;
mod upstream;

use std::process::Command;

use serde_json::{Value, json};
use toolc::{Caller, Context, Server};
use toolc_callers::{Desk, desk};
use toolc_testkit::http::{Response, listen, post};
use toolc_testkit::stdio::Process;

const SETTINGS: [(&str, &str); 2] = [("DESK_REGION", "north"), ("DESK_KEY", "key-of-the-desk")];

fn server() -> Server {
    SETTINGS
        .into_iter()
        .fold(desk::server(Desk), |server, (name, value)| {
            server.setting(name, value)
        })
}

fn claims_of(tenant: &str) -> Value {
    json!({"sub": "li", "org": {"tenant": tenant}})
}

fn context_with(claims: Value) -> Context {
    Context::new().with(Caller::new("li").with_claims(claims))
}

fn command(variables: &[(&str, &str)]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolc-callers"));
    command
        .env_clear()
        .envs(SETTINGS)
        .envs(variables.iter().copied());
    command
}

fn serve(variables: &[(&str, &str)]) -> (Process, String) {
    listen(command(variables).args(["serve", "--http", "127.0.0.1:0"]))
}

fn post_with(claims: &Value, url: &str, request: &Value) -> Response {
    post(
        url,
        &[("authorization", &format!("Bearer {claims}"))],
        request,
    )
}
