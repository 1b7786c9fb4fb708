//! The lab as a process. `LAB_*` variables set its limits, or choose the conformance server.

use std::process::ExitCode;
use std::time::Duration;

use toolc::Limits;
use toolc_lab::{conformance, lab};

fn main() -> ExitCode {
    let setting = |name| {
        std::env::var(name)
            .ok()
            .and_then(|value| value.parse::<usize>().ok())
    };
    if setting("LAB_CONFORMANCE").is_some() {
        return conformance::server().run();
    }
    let mut limits = Limits::new();
    limits = setting("LAB_CALLS").map_or(limits, |calls| limits.calls_in_flight(calls));
    limits = setting("LAB_SIZE").map_or(limits, |bytes| limits.message_size(bytes));
    limits =
        setting("LAB_GRACE_MS").map_or(limits, |ms| limits.grace(Duration::from_millis(ms as u64)));
    let server = if setting("LAB_POLICIES").is_some() {
        lab::with_policies(&lab::Lab::default())
    } else {
        lab::server(&lab::Lab::default())
    };
    server.limits(limits).run()
}
