//! The lab as a process. `LAB_*` variables set its limits, or choose another server.

use std::process::ExitCode;
use std::time::Duration;

use toolc_lab::{conformance, everyday, lab};

fn main() -> ExitCode {
    let setting = |name: &str| std::env::var(name).ok()?.parse().ok();
    if setting("LAB_CONFORMANCE").is_some() {
        return conformance::server().run();
    }
    if setting("LAB_EVERYDAY").is_some() {
        return everyday::server().run();
    }
    if let Some(ms) = setting("LAB_UNTIL_MS") {
        return serve_and_go_on(Duration::from_millis(ms as u64));
    }
    lab::configured(setting).run()
}

/// As a program for which the server is only one step.
#[tokio::main]
async fn serve_and_go_on(time: Duration) -> ExitCode {
    let cx = toolc::Context::new();
    let server = lab::configured(|_| None);
    let served = server
        .serve_stdio_until(&cx, tokio::time::sleep(time))
        .await;
    let outcome = server.call("echo", toolc::json!({}), &cx).await;
    eprintln!(
        "{served:?}, then {:?}",
        outcome.map(|outcome| outcome.status())
    );
    ExitCode::from(u8::from(cx.is_cancelled()))
}
