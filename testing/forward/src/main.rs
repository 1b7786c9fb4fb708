//! The servers that read their credentials from the environment.

use toolc_forward::{granted, imported, secured};

fn main() -> std::process::ExitCode {
    match std::env::var("SERVER").as_deref() {
        Ok("granted") => granted::server(),
        Ok("imported") => imported::server(),
        _ => secured::server(),
    }
    .run()
}
