//! The servers that read their credentials from the environment.

use toolc::{Call, Credentials, Limits};
use toolc_forward::{granted, imported, secured};

fn main() -> std::process::ExitCode {
    match std::env::var("SERVER").as_deref() {
        Ok("granted") => granted::server().hook(|call: Call| async move {
            match call.arguments().contains("own") {
                true => call.with(Credentials::new().bearer("of-ada")).run().await,
                false => call.run().await,
            }
        }),
        Ok("imported") => imported::server(),
        Ok("written") => toolc_forward::written(),
        _ => secured::server().limits(Limits::new().calls_in_flight(1024)),
    }
    .run()
}
