//! Something that a manifest's tools depend on, and that can be checked before any call. A database is one.

use crate::Context;
use crate::support::future::BoxFuture;

pub trait Service: Sync {
    fn check(&'static self, cx: Context) -> BoxFuture<Checked>;

    /// Whether every use of the service takes a value from the caller.
    fn needs_caller(&self) -> bool;
}

#[derive(Default)]
pub struct Checked {
    /// What the `check` command prints.
    pub report: String,
    /// What would make calls fail. These stop the start.
    pub faults: Vec<String>,
    /// Why nothing could be checked, if the service is only down.
    pub outage: Option<String>,
}
