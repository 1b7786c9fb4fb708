//! Builds a record from the notes on a request, and hands it to the observers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tracing::Span;

use super::recording::{Note, OpenRecord, Recording};
use super::tracer::Tracer;
use super::{Record, arguments, cut, reason};
use crate::support::meter::{Gauge, Gauged};
use crate::support::trace::TraceContext;
use crate::support::{lock, log};
use crate::tool::spec::Kind;
use crate::{Context, Status};

const LONGEST_NAME: usize = 200;

type Observer = dyn Fn(&Record) + Send + Sync;

/// What a server does with its records.
#[derive(Clone, Default)]
pub(crate) struct Recorder {
    observers: Vec<Arc<Observer>>,
    /// Set with the first observer, so that a program with none links nothing of this file.
    begin: Option<fn(&Arc<Self>, &Context) -> Recording>,
    pub keeps_arguments: bool,
    pub tracer: Option<&'static dyn Tracer>,
}

impl Recorder {
    pub fn add(&mut self, observer: Arc<Observer>) {
        self.observers.push(observer);
        self.begin = Some(|recorder, cx| Open::share(Draft::new(recorder, cx)));
    }

    #[cfg(feature = "telemetry")]
    pub fn has_observers(&self) -> bool {
        !self.observers.is_empty()
    }

    #[inline]
    pub fn begin(self: &Arc<Self>, cx: &Context) -> Recording {
        self.begin
            .map_or_else(Recording::default, |begin| begin(self, cx))
    }
}

struct Draft {
    recorder: Arc<Recorder>,
    record: Record,
    began: Instant,
    is_recorded: bool,
    /// Whether a handler made the call.
    /// If so, the context's trace overrides the one in `_meta`, which is the outer call's.
    is_nested: bool,
    span: Span,
    counted: Option<Gauged>,
}

impl Draft {
    fn new(recorder: &Arc<Recorder>, cx: &Context) -> Self {
        let outer = cx.links().trace.clone();
        Self {
            recorder: Arc::clone(recorder),
            began: Instant::now(),
            is_recorded: false,
            is_nested: outer.is_some(),
            span: Span::none(),
            counted: None,
            record: Record {
                method: None,
                spec: None,
                requested_name: None,
                status: Status::Cancelled,
                code: None,
                caller: cx.caller().cloned(),
                duration: Duration::ZERO,
                reason: None,
                error_id: None,
                trace: outer
                    .or_else(|| TraceContext::read(|key| Some(cx.meta(key)?.as_str()?.to_owned()))),
                arguments: None,
                is_cut: false,
            },
        }
    }

    /// Says whether the request has ended.
    fn apply(&mut self, note: Note<'_>) -> bool {
        let record = &mut self.record;
        match note {
            Note::Caller(cx) => record.caller = cx.caller().cloned(),
            Note::Trace(trace) => record.trace = Some(trace),
            // A request that had to wait for room is read again.
            Note::Request { .. } if record.method.is_some() => {}
            Note::Request {
                method,
                is_recorded,
                name,
                meta,
            } => {
                record.method = Some(method);
                record.requested_name = name.map(|name| cut(name, LONGEST_NAME));
                self.is_recorded = is_recorded;
                let sent = |key: &str| Some(meta?.get(key)?.as_str()?.into_owned());
                if let Some(trace) = TraceContext::read(sent).filter(|_| !self.is_nested) {
                    record.trace = Some(trace);
                }
                if let Some(tracer) = self.recorder.tracer.filter(|_| is_recorded) {
                    self.span = tracer.begin(method, &mut record.trace);
                }
            }
            Note::Resolved(spec, sent) => {
                record.spec = Some(spec);
                // A resource's arguments are parts of its URI.
                if !spec.secrets.is_empty() && spec.kind == Kind::Resource {
                    record.requested_name = None;
                }
                self.counted = Some(Gauge::CallsInFlight.enter());
                if let Some(tracer) = self.recorder.tracer {
                    tracer.name(&self.span, record);
                }
                if self.recorder.keeps_arguments {
                    record.arguments = sent.and_then(|sent| arguments::to_log(spec, sent));
                }
            }
            Note::Ended(outcome) => {
                record.status = outcome.status();
                record.is_cut = outcome.is_cut();
                record.reason = reason::of_outcome(outcome);
                record.error_id = outcome.error_id.map(|id| id.to_string());
                return true;
            }
            Note::Refused(refusal) => {
                record.status = refusal.status;
                record.code = refusal.code;
                record.reason = Some(reason::first_sentence(&refusal.message));
                record.error_id = refusal.error_id.map(|id| id.to_string());
                self.is_recorded = true;
                return true;
            }
            Note::Answered => {
                record.status = Status::Ok;
                return true;
            }
        }
        false
    }

    fn publish(mut self) {
        if !self.is_recorded {
            return;
        }
        self.counted = None;
        self.record.duration = self.began.elapsed();
        if let Some(tracer) = self.recorder.tracer {
            tracer.end(&self.span, &self.record);
        }
        for observe in &self.recorder.observers {
            if catch_unwind(AssertUnwindSafe(|| observe(&self.record))).is_err() {
                log::warning_once(format_args!("an observer of records panicked"));
            }
        }
    }
}

/// The draft of a record. It is `None` once the request has ended.
struct Open(Mutex<Option<Draft>>);

impl Open {
    fn share(draft: Draft) -> Recording {
        Recording(Some(Arc::new(Self(Mutex::new(Some(draft))))))
    }
}

impl OpenRecord for Open {
    fn note(&self, note: Note<'_>) {
        let ended = lock(&self.0).take_if(|draft| draft.apply(note));
        if let Some(draft) = ended {
            draft.publish();
        }
    }

    fn span(&self) -> Span {
        lock(&self.0)
            .as_ref()
            .map_or_else(Span::none, |draft| draft.span.clone())
    }

    fn trace(&self) -> Option<TraceContext> {
        lock(&self.0).as_ref()?.record.trace.clone()
    }

    fn hand_to_task(&self) -> Recording {
        lock(&self.0)
            .take()
            .map_or_else(Recording::default, |draft| {
                Self::share(Draft {
                    counted: Some(Gauge::Tasks.enter()),
                    ..draft
                })
            })
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        if let Some(draft) = lock(&self.0).take() {
            draft.publish();
        }
    }
}
