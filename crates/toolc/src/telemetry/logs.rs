//! A log line for each record, and the subscriber that `--log` installs.

use std::io;

use tracing::Level;
use tracing_subscriber::filter::{FilterExt, LevelFilter, Targets, filter_fn};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::{Layer, Registry, fmt};

use crate::support::{log, stderr};
use crate::{Caller, Record};

const TARGET: &str = "toolc::call";

pub(super) type AnyLayer = Box<dyn Layer<Registry> + Send + Sync>;

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Json,
    Text,
}

/// Every text is a field, and never a part of the message, so that a subscriber quotes it.
pub(super) fn write(record: &Record) {
    let name = record.name().or(record.requested_name());
    tracing::info!(
        target: TARGET,
        method = record.method().unwrap_or_default(),
        name = name.unwrap_or_default(),
        outcome = record.status().as_str(),
        caller = record.caller().map_or("", Caller::subject),
        duration_ms = record.duration().as_micros() as f64 / 1000.0,
        requested = record.requested_name().filter(|requested| Some(*requested) != name),
        reason = record.reason(),
        error_id = record.error_id(),
        cut = record.is_cut().then_some(true),
        trace_id = record.trace_id(),
        arguments = record.arguments(),
    );
}

/// With no format, records are not logged, and the other lines are text.
pub(super) fn install(format: Option<Format>, spans: Option<AnyLayer>) -> Result<(), String> {
    let records = if format.is_some() {
        LevelFilter::INFO
    } else {
        LevelFilter::OFF
    };
    let wanted = levels()?.with_target(TARGET, records);
    let lines = fmt::layer().with_ansi(false).with_writer(|| Stderr);
    let lines = match format {
        Some(Format::Json) => lines
            .json()
            .flatten_event(true)
            .with_current_span(false)
            .with_span_list(false)
            .boxed(),
        _ => lines.boxed(),
    };
    // To format the fields of spans would cost more than the rest of a call.
    let lines = lines
        .with_filter(wanted.and(filter_fn(|metadata| metadata.is_event())))
        .boxed();
    let layers: Vec<_> = [lines].into_iter().chain(spans).collect();
    if tracing::subscriber::set_global_default(Registry::default().with(layers)).is_ok() {
        // A panic's message may hold a client's text, which the standard hook prints as it is.
        std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    } else {
        log::info(format_args!(
            "the program has a subscriber of its own, so records and spans go to that"
        ));
    }
    Ok(())
}

fn levels() -> Result<Targets, String> {
    let named = std::env::var("RUST_LOG").unwrap_or_default();
    if named.trim().is_empty() {
        return Ok(Targets::new().with_default(Level::INFO));
    }
    named
        .trim()
        .parse()
        .map_err(|error| format!("RUST_LOG is not as `info,my_crate=debug`: {error}"))
}

/// The subscriber writes each line whole.
struct Stderr;

impl io::Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        stderr::queue(&log::as_one_entry(&String::from_utf8_lossy(line)));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
