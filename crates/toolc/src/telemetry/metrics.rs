//! The histogram of records, and the listener that `--metrics` opens.

use std::error::Error;
use std::net::ToSocketAddrs;

use metrics::{Label, Unit};
use metrics_exporter_prometheus::PrometheusBuilder;

use super::{error_type, name_attribute};
use crate::Record;
use crate::support::log;
use crate::support::meter::{Gauge, SERVICE_DURATION};

const OPERATION_DURATION: &str = "mcp.server.operation.duration";
/// The histogram's buckets, in seconds, as OpenTelemetry's conventions advise.
const BUCKETS: [f64; 14] = [
    0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0,
];

pub(super) fn describe() {
    metrics::describe_histogram!(
        OPERATION_DURATION,
        Unit::Seconds,
        "The time from a request's arrival to its end."
    );
    metrics::describe_histogram!(
        SERVICE_DURATION,
        Unit::Seconds,
        "The time of a request to the API, the store or the issuer."
    );
    for (gauge, description) in [
        (Gauge::CallsInFlight, "Calls that have begun and not ended."),
        (Gauge::CallsWaiting, "Calls that wait for a slot."),
        (
            Gauge::OpenQuestions,
            "Questions that a call or a task is waiting on.",
        ),
        (Gauge::Tasks, "Tasks that this process is running."),
    ] {
        metrics::describe_gauge!(gauge.name(), description);
        // Touch the gauge, so that it reads zero from the start.
        drop(gauge.enter());
    }
}

/// Every label's value is from a table of toolc's, or from the manifest.
pub(super) fn count(record: &Record) {
    let method = record.method().unwrap_or("_OTHER");
    let fixed = [
        ("mcp.method.name", method),
        ("outcome", record.status().as_str()),
    ];
    let labels = fixed
        .into_iter()
        .chain(name_attribute(record))
        .map(|(key, value)| Label::from_static_parts(key, value));
    let error = error_type(record).map(|value| Label::new("error.type", value));
    let labels: Vec<_> = labels.chain(error).collect();
    metrics::histogram!(OPERATION_DURATION, labels).record(record.duration());
}

pub(super) fn listen_at(address: &str) -> Result<(), String> {
    start_exporter(address).map_err(|error| format!("cannot serve metrics at {address}: {error}"))
}

/// Starts the metrics listener on a thread of its own, so that it answers while every other thread is busy.
fn start_exporter(address: &str) -> Result<(), Box<dyn Error>> {
    let address = address
        .to_socket_addrs()?
        .next()
        .ok_or("it names no address")?;
    let builder = PrometheusBuilder::new()
        .with_http_listener(address)
        .with_recommended_naming(true)
        .set_buckets(&BUCKETS)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let (recorder, exporter) = runtime.block_on(async { builder.build() })?;
    if metrics::set_global_recorder(recorder).is_err() {
        log::warning(format_args!(
            "the program has a metrics recorder of its own, so nothing is served at {address}"
        ));
        return Ok(());
    }
    std::thread::Builder::new()
        .name("toolc-metrics".to_owned())
        .spawn(move || runtime.block_on(exporter))?;
    Ok(())
}
