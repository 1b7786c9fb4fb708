//! Spans for requests.

use tracing::Span;

use super::Record;
use crate::support::trace::TraceContext;

/// Gives each request a span. The feature `telemetry` has one.
pub(crate) trait Tracer: Send + Sync {
    /// `trace` is the span's parent. Where spans are exported, it is replaced by the span itself.
    fn begin(&self, method: &'static str, trace: &mut Option<TraceContext>) -> Span;

    /// Says what the request is for, before any of its work is in the span.
    fn name(&self, span: &Span, record: &Record);

    fn end(&self, span: &Span, record: &Record);
}
