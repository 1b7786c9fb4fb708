//! The written server. Its tool `say` also announces a change.

use std::time::Duration;

fn main() -> std::process::ExitCode {
    let server = toolc_fit::server().cache_ttl(Duration::from_secs(60));
    server
        .hook(|call: toolc::Call| async move {
            call.context().changes().resource_updated("s://café/Zoë");
            call.run().await
        })
        .run()
}
