//! Gauges and timers, for the `metrics` facade. Without the feature `telemetry` they are nothing.

/// A kind of work that is counted while it lasts.
#[derive(Clone, Copy)]
pub(crate) enum Gauge {
    CallsInFlight,
    CallsWaiting,
    OpenQuestions,
    Tasks,
}

/// Counts as one until it is dropped.
pub(crate) struct Gauged(#[cfg(feature = "telemetry")] metrics::Gauge);

#[cfg(not(feature = "telemetry"))]
impl Gauge {
    pub fn enter(self) -> Gauged {
        Gauged()
    }
}

#[cfg(feature = "telemetry")]
impl Gauge {
    pub fn enter(self) -> Gauged {
        let gauge = metrics::gauge!(self.name());
        gauge.increment(1);
        Gauged(gauge)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::CallsInFlight => "toolc.calls.in_flight",
            Self::CallsWaiting => "toolc.calls.waiting",
            Self::OpenQuestions => "toolc.questions.open",
            Self::Tasks => "toolc.tasks.running",
        }
    }
}

#[cfg(feature = "telemetry")]
impl Drop for Gauged {
    fn drop(&mut self) {
        self.0.decrement(1);
    }
}

#[cfg(feature = "telemetry")]
pub(crate) const SERVICE_DURATION: &str = "toolc.service.request.duration";

/// Times a request to the `api`, the `store` or the `issuer`. One that is dropped, as by a timeout, is `abandoned`.
#[cfg(all(
    feature = "telemetry",
    any(feature = "forward", feature = "oauth", feature = "redis")
))]
pub(crate) async fn timed<T>(
    service: &'static str,
    request: impl Future<Output = T>,
    is_ok: fn(&T) -> bool,
) -> T {
    struct Timer {
        service: &'static str,
        outcome: &'static str,
        began: std::time::Instant,
    }

    impl Drop for Timer {
        fn drop(&mut self) {
            metrics::histogram!(SERVICE_DURATION, "service" => self.service, "outcome" => self.outcome)
                .record(self.began.elapsed());
        }
    }

    let mut timer = Timer {
        service,
        outcome: "abandoned",
        began: std::time::Instant::now(),
    };
    let reply = request.await;
    timer.outcome = if is_ok(&reply) { "ok" } else { "error" };
    reply
}

#[cfg(all(
    not(feature = "telemetry"),
    any(feature = "forward", feature = "oauth", feature = "redis")
))]
pub(crate) fn timed<F: Future>(_: &'static str, request: F, _: fn(&F::Output) -> bool) -> F {
    request
}
