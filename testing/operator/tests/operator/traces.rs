//! Spans reach an OTLP receiver, where the official protobuf types decode them.

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::trace::v1::Span;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use prost::Message;
use serde_json::json;
use toolc_testkit::http::post;
use toolc_testkit::upstream::Upstream;
use toolc_testkit::{assert_has, call, eventually, text};

use crate::{await_records, ops_http, post_as};

const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";
const CLIENT_SPAN: &str = "b7ad6b7169203331";

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn await_span(collector: &Upstream, name: &str) -> (Span, Vec<Span>) {
    let mut spans = Vec::new();
    eventually("the span is exported", || {
        for export in collector.take() {
            assert_eq!(export.line, "POST /v1/traces");
            let resources = ExportTraceServiceRequest::decode(&*export.body)
                .unwrap()
                .resource_spans;
            assert_has(&format!("{:?}", resources[0].resource), "\"ops\"");
            let scopes = resources
                .into_iter()
                .flat_map(|resource| resource.scope_spans);
            spans.extend(scopes.flat_map(|scope| scope.spans));
        }
        spans.iter().any(|span| span.name == name)
    });
    let place = spans.iter().position(|span| span.name == name).unwrap();
    (spans.remove(place), spans)
}

#[test]
fn a_clients_trace_goes_through_the_server_to_the_api() {
    let api = Upstream::answering("200 OK", "a thing");
    let collector = Upstream::answering("200 OK", "");
    let (server, url) = ops_http(&[
        ("TOOLC_LOG", "json"),
        ("OPS_API", &api.url),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url),
        ("OTEL_BSP_SCHEDULE_DELAY", "20"),
    ]);
    let parent = format!("00-{TRACE}-{CLIENT_SPAN}-01");
    let ada = ("authorization", "Bearer sesame-ada");
    let plain = call(1, "fetch", json!({}));
    let mut in_meta = plain.clone();
    in_meta["params"]["_meta"] = json!({"traceparent": parent});

    for (headers, request) in [
        (vec![ada], in_meta),
        (vec![ada, ("traceparent", &parent)], plain),
    ] {
        assert_eq!(text(&post(&url, &headers, &request).reply()), "a thing");
        let (span, others) = await_span(&collector, "tools/call fetch");
        assert_eq!(
            [hex(&span.trace_id), hex(&span.parent_span_id)],
            [TRACE, CLIENT_SPAN]
        );
        assert_eq!(span.kind(), SpanKind::Server);
        for key in ["mcp.method.name", "gen_ai.tool.name", "toolc.outcome"] {
            assert!(
                span.attributes.iter().any(|attribute| attribute.key == key),
                "{span:?}"
            );
        }
        let children = others
            .iter()
            .filter(|other| other.parent_span_id == span.span_id);
        assert_eq!(
            children.map(|child| &*child.name).collect::<Vec<_>>(),
            ["tool_call"]
        );
        let carried = format!("00-{TRACE}-{}-01", hex(&span.span_id));
        assert_eq!(api.take_one().header("traceparent"), Some(&*carried));
    }
    assert!(
        await_records(&server, 2)
            .iter()
            .all(|record| record["trace_id"] == TRACE)
    );
}

/// The exporter would wait ten minutes for each batch, and the calls overflow its queue.
#[test]
fn a_collector_that_hangs_delays_no_call() {
    let collector = Upstream::start(|_, _| ());
    let (mut server, url) = ops_http(&[
        ("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "600000"),
        ("OTEL_BSP_SCHEDULE_DELAY", "1"),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "16"),
    ]);
    let echo = || {
        assert_eq!(
            text(&post_as("ada", &url, &call(1, "echo", json!({"text": "a"}))).reply()),
            "a"
        )
    };
    echo();
    eventually("the exporter hangs", || !collector.take().is_empty());
    (0..100).for_each(|_| echo());
    server.signal("TERM");
    assert!(server.wait().success());
}
