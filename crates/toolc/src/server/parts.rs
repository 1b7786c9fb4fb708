//! The optional parts of the runtime that a server uses. `optional.rs` says why they are reached so.

use std::sync::Mutex;

use crate::Tool;
use crate::support::lock;
use crate::tool::spec::Linked;

/// The parts that a server has linked. Its clones share them.
#[derive(Default)]
pub(crate) struct Parts(Mutex<Vec<Linked>>);

impl Parts {
    pub fn link(&self, part: Linked) {
        let mut parts = lock(&self.0);
        if !parts.iter().any(|known| std::ptr::addr_eq(*known, part)) {
            parts.push(part);
        }
    }

    /// Links what these tools need.
    pub fn link_for(&self, tools: &[Tool]) {
        let needed = tools.iter().filter_map(|tool| tool.operation.spec.needs);
        needed.for_each(|part| self.link(part));
    }

    pub fn get<T: 'static>(&self) -> Option<&'static T> {
        lock(&self.0).iter().find_map(|part| part.downcast_ref())
    }

    #[cfg(feature = "redis")]
    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }
}
