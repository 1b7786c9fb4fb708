//! Runs the released routes, which read their token from the environment.

use toolc_released::of_1afed82::{committed, rebuilt};

fn main() -> std::process::ExitCode {
    match std::env::var_os("REBUILT") {
        Some(_) => rebuilt::routes::server().run(),
        None => committed::routes::server().run(),
    }
}
