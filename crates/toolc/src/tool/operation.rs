//! What tools, resources and prompts share: a declaration, and the code that serves it.

use std::sync::Arc;

use super::dispatch::Handlers;
use super::spec::ToolSpec;

#[derive(Clone)]
pub(crate) struct Operation {
    pub spec: &'static ToolSpec,
    pub handlers: Arc<dyn Handlers>,
    /// Its place among `handlers`.
    pub index: usize,
}

impl Operation {
    pub fn name(&self) -> &'static str {
        self.spec.name
    }

    pub fn is_read_only(&self) -> bool {
        self.spec.read_only
    }

    pub fn scopes(&self) -> &'static [&'static str] {
        self.spec.scopes
    }
}

impl std::fmt::Debug for Operation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name().fmt(f)
    }
}
