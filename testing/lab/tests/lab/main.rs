//! The runtime and generated code, through their public surface. One binary keeps linking quick.

/// Makes a test of each function for each transport.
macro_rules! over_every_transport {
    ($($(#[$attribute:meta])* $module:ident::$case:ident,)*) => {$(
        mod $case {
            over_every_transport!(@each $(#[$attribute])* $module::$case, stdio);
            over_every_transport!(@each $(#[$attribute])* $module::$case, http);
            over_every_transport!(@each $(#[$attribute])* $module::$case, local);
        }
    )*};
    (@each $(#[$attribute:meta])* $module:ident::$case:ident, $transport:ident) => {
        #[test]
        $(#[$attribute])*
        fn $transport() {
            super::$module::$case($crate::transports::link::$transport);
        }
    };
}

mod api;
mod arguments;
mod behaviour;
mod build;
mod by_hand;
mod changes;
mod clients;
mod conformance;
mod everyday;
mod exercise;
mod guard;
mod http;
#[cfg(target_os = "linux")]
mod memory;
mod process;
#[cfg(unix)]
mod replicas;
mod scopes;
#[cfg(target_os = "linux")]
mod signals;
#[cfg(target_os = "linux")]
mod soak;
mod stdio;
mod tangles;
mod transports;
mod types;

use std::process::Command;

use serde_json::json;
use toolc_testkit::stdio::Client;

/// The setting that chooses the fixture with questions, resources, prompts and tasks.
const EVERYTHING: &[(&str, &str)] = &[("LAB_EVERYTHING", "1")];

fn lab_command(settings: &[(&str, &str)]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toolc-lab"));
    command
        .env_remove("TOOLC_TOKEN")
        .envs(settings.iter().copied());
    command
}

fn lab(settings: &[(&str, &str)]) -> Client {
    Client::spawn(&mut lab_command(settings))
}

fn lab_http(settings: &[(&str, &str)]) -> (toolc_testkit::stdio::Process, String) {
    toolc_testkit::http::listen(lab_command(settings).args(["serve", "--http", "127.0.0.1:0"]))
}

/// Waits until the lab has recorded an event. Nothing else may be due from it.
fn await_event(client: &mut Client, event: &str) {
    toolc_testkit::eventually(event, || {
        toolc_testkit::text(&client.call("events", json!({}))).contains(event)
    });
}
