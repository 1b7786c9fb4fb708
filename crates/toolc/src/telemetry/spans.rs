//! A span for each request. The fields that begin with `otel.` are `tracing-opentelemetry`'s.

use tracing::{Span, field};

use super::{error_type, name_attribute};
use crate::Record;
use crate::record::tracer::Tracer;
use crate::support::trace::TraceContext;
use crate::tool::spec::Kind;

pub(super) struct Spans;

impl Tracer for Spans {
    fn begin(&self, method: &'static str, _trace: &mut Option<TraceContext>) -> Span {
        let span = tracing::info_span!(
            "mcp",
            otel.name = method,
            otel.kind = "server",
            otel.status_code = field::Empty,
            mcp.method.name = method,
            gen_ai.operation.name = (method == "tools/call").then_some("execute_tool"),
            gen_ai.tool.name = field::Empty,
            gen_ai.prompt.name = field::Empty,
            toolc.resource.name = field::Empty,
            toolc.outcome = field::Empty,
            toolc.error_id = field::Empty,
            rpc.response.status_code = field::Empty,
            error.type = field::Empty,
        );
        #[cfg(feature = "otlp")]
        if !span.is_disabled() {
            super::otlp::join(&span, _trace);
        }
        span
    }

    fn name(&self, span: &Span, record: &Record) {
        if span.is_disabled() {
            return;
        }
        if let Some((key, name)) = name_attribute(record) {
            span.record(key, name);
        }
        if let (Some(method), Some(spec)) = (
            record.method(),
            record.spec.filter(|spec| spec.kind != Kind::Resource),
        ) {
            let name = format!("{method} {}", spec.name);
            span.record("otel.name", &name);
            #[cfg(feature = "otlp")]
            super::otlp::rename(span, name);
        }
    }

    fn end(&self, span: &Span, record: &Record) {
        if span.is_disabled() {
            return;
        }
        span.record("toolc.outcome", record.status().as_str());
        span.record("toolc.error_id", record.error_id());
        span.record(
            "rpc.response.status_code",
            record.code.map(|code| code.to_string()),
        );
        if let Some(error) = error_type(record) {
            span.record("error.type", &*error);
            span.record("otel.status_code", "error");
        }
    }
}
