//! The lab as a process. `LAB_*` variables set its limits, or choose another server.

use std::process::ExitCode;

use toolc_lab::{conformance, everyday, lab};

fn main() -> ExitCode {
    let setting = |name: &str| std::env::var(name).ok()?.parse().ok();
    if setting("LAB_CONFORMANCE").is_some() {
        return conformance::server().run();
    }
    if setting("LAB_EVERYDAY").is_some() {
        return everyday::server().run();
    }
    lab::configured(setting).run()
}
