//! Who gets the records of a server's calls.

use std::sync::Arc;

use crate::record::{Recorder, Recording};
use crate::{Context, Record, Server};

impl Server {
    /// Gives `observer` one record for each request that names a tool, a resource or a prompt, and
    /// for each that is refused, as it ends. It runs on the request's thread, so it must not block.
    ///
    /// ```
    /// let server = toolc::Server::new("shop", "1.0.0").observe(|record| {
    ///     eprintln!("{:?} {} {:?}", record.name(), record.status().as_str(), record.duration());
    /// });
    /// ```
    #[must_use]
    pub fn observe(self, observer: impl Fn(&Record) + Send + Sync + 'static) -> Self {
        self.change_recorder(|recorder| recorder.add(Arc::new(observer)))
    }

    /// Puts each call's arguments in its record, as `--log-arguments` does.
    #[must_use]
    pub fn log_arguments(self) -> Self {
        self.change_recorder(|recorder| recorder.keeps_arguments = true)
    }

    pub(crate) fn change_recorder(self, change: impl FnOnce(&mut Recorder)) -> Self {
        self.change(|inner| change(Arc::make_mut(&mut inner.recorder)))
    }

    #[cfg(feature = "telemetry")]
    pub(crate) fn recorder(&self) -> &Recorder {
        &self.0.recorder
    }

    /// Begins the record of a request.
    #[inline]
    pub(crate) fn begin_record(&self, cx: &Context) -> Recording {
        self.0.recorder.begin(cx)
    }
}
