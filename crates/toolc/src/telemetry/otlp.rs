//! Sends spans to a collector, in batches and from a thread of its own, so that no call waits for it.

use std::collections::HashMap;
use std::time::Duration;

use opentelemetry::KeyValue;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{TraceContextExt, TracerProvider};
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::{Level, Metadata, Span};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;

use super::logs::AnyLayer;
use crate::Server;
use crate::support::trace::TraceContext;

/// How long the exit waits for the last spans to be taken.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Collector(SdkTracerProvider);

/// By the standard, an empty variable is one that is not set.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?.trim().to_ascii_lowercase();
    (!value.is_empty()).then_some(value)
}

fn exporter_setting(name: &str) -> Option<String> {
    variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
        .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
}

impl Collector {
    /// Gives an exporter if the `OTEL_*` variables name an endpoint, or ask for OTLP by name.
    pub fn from_env(server: &Server) -> Result<Option<Self>, String> {
        let is_wanted = match variable("OTEL_TRACES_EXPORTER") {
            Some(names) => names.split(',').any(|name| name.trim() == "otlp"),
            None => exporter_setting("ENDPOINT").is_some(),
        };
        if !is_wanted || variable("OTEL_SDK_DISABLED").is_some_and(|value| value == "true") {
            return Ok(None);
        }
        if let Some(protocol) =
            exporter_setting("PROTOCOL").filter(|protocol| protocol != "http/protobuf")
        {
            return Err(format!(
                "OTEL_EXPORTER_OTLP_PROTOCOL is {protocol:?}, and toolc sends only http/protobuf, which collectors take at port 4318"
            ));
        }
        if exporter_setting("ENDPOINT")
            .is_some_and(|url| !url.starts_with("http://") && !url.starts_with("https://"))
        {
            return Err(
                "OTEL_EXPORTER_OTLP_ENDPOINT must be a URL such as http://localhost:4318"
                    .to_owned(),
            );
        }
        let exporter = SpanExporter::builder().with_http().build();
        let exporter = exporter.map_err(|error| format!("cannot send spans: {error}"))?;
        let provider = SdkTracerProvider::builder()
            .with_resource(resource(server))
            .with_batch_exporter(exporter);
        Ok(Some(Self(provider.build())))
    }

    /// The layer that exports spans. Events are not exported, since the causes of masked errors are among them.
    pub fn layer(&self) -> AnyLayer {
        let is_wanted =
            |metadata: &Metadata<'_>| metadata.is_span() && *metadata.level() <= Level::INFO;
        let layer = tracing_opentelemetry::layer().with_tracer(self.0.tracer("toolc"));
        layer
            .with_location(false)
            .with_threads(false)
            .with_filter(filter_fn(is_wanted))
            .boxed()
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        // The exporter has logged any failure.
        let _ = self.0.shutdown_with_timeout(PATIENCE);
    }
}

/// The service is named after the server, unless the variables name it.
fn resource(server: &Server) -> Resource {
    let is_named = variable("OTEL_SERVICE_NAME").is_some()
        || variable("OTEL_RESOURCE_ATTRIBUTES")
            .is_some_and(|attributes| attributes.contains("service.name"));
    let own = [
        KeyValue::new("service.name", server.name().to_owned()),
        KeyValue::new("service.version", server.identity().version.clone()),
    ];
    Resource::builder()
        .with_attributes(own.into_iter().filter(|_| !is_named))
        .build()
}

/// Makes `span` a child of `trace`, and then sets `trace` to the span's own context.
pub(super) fn join(span: &Span, trace: &mut Option<TraceContext>) {
    let format = TraceContextPropagator::new();
    if let Some(parent) = trace {
        let sent: HashMap<_, _> = parent
            .headers()
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        // This fails only if the subscriber exports no spans.
        let _ = span.set_parent(format.extract(&sent));
    }
    let mut own = HashMap::new();
    format.inject_context(&span.context(), &mut own);
    if let Some(own) = TraceContext::read(|name| own.get(name)) {
        *trace = Some(own);
    }
}

/// [`join`] starts the span, after which the field `otel.name` has no effect.
pub(super) fn rename(span: &Span, name: String) {
    span.context().span().update_name(name);
}
