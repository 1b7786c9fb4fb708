//! The servers as a process. `SERVER` chooses one.

use toolc::{Caller, HttpOptions, ServerArgs, Value, Verifier};
use toolc_callers::{Desk, desk, exchange, sudo};

/// A token is its own claims, as JSON.
struct Claims;

impl Verifier for Claims {
    async fn verify(&self, token: &str) -> toolc::Result<Option<Caller>> {
        let claims: Value = serde_json::from_str(token).unwrap_or_default();
        let scopes: Vec<String> =
            serde_json::from_value(claims["scopes"].clone()).unwrap_or_default();
        let caller = claims["sub"].as_str().map(Caller::new);
        Ok(caller.map(|caller| {
            caller
                .with_scopes(scopes)
                .with_token(token)
                .with_claims(claims)
        }))
    }
}

fn main() -> std::process::ExitCode {
    let chosen = std::env::var("SERVER").unwrap_or_default();
    let server = match chosen.as_str() {
        "sudo" => sudo::server(),
        "exchange" => exchange::server(),
        "checkbox" => desk::server(Desk).confirm_with_checkbox(),
        _ => desk::server_with(|cx| async move {
            tokio::task::yield_now().await;
            eprintln!("making the state");
            match desk::settings(&cx)?.desk_region.as_str() {
                "mars" => Err(anyhow::anyhow!("no route to mars").into()),
                _ => Ok(Desk),
            }
        }),
    };
    let mut options = HttpOptions::new();
    if std::env::var_os("ANONYMOUS").is_none() {
        options = options
            .verifier(Claims)
            .resource_metadata("https://id.example.com", "https://desk.example.com/mcp");
    }
    server.run_with(
        ServerArgs::from_env().http_options(options),
        &toolc::Context::new(),
    )
}
