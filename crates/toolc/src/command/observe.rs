//! The flags that ask for logs and metrics.

use super::args::ServerArgs;
use crate::Server;
#[cfg(feature = "telemetry")]
use crate::telemetry::{self, Exporters, Format};

/// Applies the flags to the server. The exporters must be kept alive until the command has ended.
#[cfg(feature = "telemetry")]
pub(super) fn observe(
    mut server: Server,
    args: &ServerArgs,
) -> Result<(Server, Option<Exporters>), String> {
    let format = match args.value("log").map(str::to_ascii_lowercase).as_deref() {
        None => None,
        Some("json") => Some(Format::Json),
        Some("text") => Some(Format::Text),
        Some(other) => return Err(format!("--log takes json or text, not {other:?}")),
    };
    if args.is_on("log-arguments")? {
        if format.is_none() && !server.recorder().has_observers() {
            return Err("--log-arguments needs --log json or --log text".to_owned());
        }
        server = server.log_arguments();
    }
    let exporters = telemetry::install(&server, format, args.value("metrics"))?;
    Ok((
        if exporters.is_some() {
            server.telemetry()
        } else {
            server
        },
        exporters,
    ))
}

#[cfg(not(feature = "telemetry"))]
pub(super) fn observe(server: Server, args: &ServerArgs) -> Result<(Server, ()), String> {
    match ["log", "log-arguments", "metrics"]
        .iter()
        .find(|flag| args.has(flag))
    {
        Some(flag) => Err(format!("--{flag} needs the feature `telemetry` of toolc")),
        None => Ok((server, ())),
    }
}
