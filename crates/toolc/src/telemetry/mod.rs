//! Records as log lines, metrics and spans, by OpenTelemetry's conventions for MCP.
//!
//! [`Server::telemetry`] only speaks to the `tracing` and `metrics` facades. The command line then
//! installs what listens to them, unless the program has its own.

mod logs;
mod metrics;
#[cfg(feature = "otlp")]
mod otlp;
mod spans;

use std::borrow::Cow;

use crate::protocol::error::{
    INVALID_PARAMS, INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR, RESOURCE_NOT_FOUND,
};
use crate::tool::spec::Kind;
use crate::{Record, Server, Status};
pub(crate) use logs::Format;

impl Server {
    /// Sends each [`Record`] to the program's own `tracing` subscriber, as an event with the target
    /// `toolc::call` and as a span, and to its own `metrics` recorder. Install those first.
    ///
    /// `--log`, `--metrics` and the `OTEL_*` variables call this themselves.
    #[must_use]
    pub fn telemetry(self) -> Self {
        if self.recorder().tracer.is_some() {
            return self;
        }
        metrics::describe();
        self.change_recorder(|recorder| recorder.tracer = Some(&spans::Spans))
            .observe(|record| {
                logs::write(record);
                metrics::count(record);
            })
    }
}

/// What the command line has installed. Dropping it sends what is still queued.
pub(crate) struct Exporters {
    #[cfg(feature = "otlp")]
    _collector: Option<otlp::Collector>,
}

/// Installs what the flags and the `OTEL_*` variables ask for, if they ask for anything.
pub(crate) fn install(
    server: &Server,
    log: Option<Format>,
    metrics_at: Option<&str>,
) -> Result<Option<Exporters>, String> {
    #[cfg(feature = "otlp")]
    let collector = otlp::Collector::from_env(server)?;
    #[cfg(feature = "otlp")]
    let spans = collector.as_ref().map(otlp::Collector::layer);
    #[cfg(not(feature = "otlp"))]
    let (spans, _) = (None, server);
    if log.is_some() || spans.is_some() {
        logs::install(log, spans)?;
    } else if metrics_at.is_none() {
        return Ok(None);
    }
    let exporters = Exporters {
        #[cfg(feature = "otlp")]
        _collector: collector,
    };
    metrics_at.map(metrics::listen_at).transpose()?;
    Ok(Some(exporters))
}

/// The attribute that holds a record's name, and that name.
fn name_attribute(record: &Record) -> Option<(&'static str, &'static str)> {
    let spec = record.spec?;
    let key = match spec.kind {
        Kind::Tool | Kind::Catalog => "gen_ai.tool.name",
        Kind::Prompt => "gen_ai.prompt.name",
        // The conventions have only the URI, which a client chooses.
        _ => "toolc.resource.name",
    };
    Some((key, spec.name))
}

/// The attribute `error.type`. By the conventions, a client's own mistake in the protocol is no error of the server's.
fn error_type(record: &Record) -> Option<Cow<'static, str>> {
    match (record.code, record.status()) {
        (
            Some(
                PARSE_ERROR | INVALID_REQUEST | METHOD_NOT_FOUND | INVALID_PARAMS
                | RESOURCE_NOT_FOUND,
            ),
            _,
        )
        | (_, Status::Ok | Status::InputRequired | Status::Hidden | Status::NotFound) => None,
        (Some(code), _) => Some(code.to_string().into()),
        (None, Status::Cancelled) => Some("cancelled".into()),
        (None, _) if record.method() == Some("tools/call") => Some("tool_error".into()),
        (None, status) => Some(status.as_str().into()),
    }
}
