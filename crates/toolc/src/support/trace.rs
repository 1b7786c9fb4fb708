//! A place in a distributed trace, as W3C Trace Context writes it.

use std::sync::Arc;

pub(crate) const PARENT: &str = "traceparent";
pub(crate) const STATE: &str = "tracestate";
/// The standard asks that this much be passed on.
const LONGEST_STATE: usize = 512;

/// A `traceparent` and its `tracestate`. Both are valid header values.
#[derive(Clone)]
pub(crate) struct TraceContext {
    parent: Arc<str>,
    state: Option<Arc<str>>,
}

impl TraceContext {
    /// `sent` looks a key up, in headers or in `_meta`. A malformed parent is ignored.
    pub fn read<T: AsRef<str>>(sent: impl Fn(&'static str) -> Option<T>) -> Option<Self> {
        let parent = sent(PARENT)?;
        let mut fields = parent.as_ref().trim().split('-');
        let mut hex = |digits| {
            let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
            fields
                .next()
                .filter(|field| field.len() == digits && field.bytes().all(is_digit))
        };
        let (version, trace, span, flags) = (hex(2)?, hex(32)?, hex(16)?, hex(2)?);
        let is_zero = |id: &str| id.bytes().all(|digit| digit == b'0');
        // Only a later version may have more fields.
        if version == "ff"
            || version == "00" && fields.next().is_some()
            || is_zero(trace)
            || is_zero(span)
        {
            return None;
        }
        let is_fit = |state: &&str| {
            (1..=LONGEST_STATE).contains(&state.len())
                && state.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        };
        Some(Self {
            parent: format!("00-{trace}-{span}-{flags}").into(),
            state: sent(STATE)
                .as_ref()
                .map(T::as_ref)
                .filter(is_fit)
                .map(Arc::from),
        })
    }

    pub fn trace_id(&self) -> &str {
        &self.parent[3..35]
    }

    /// The headers that pass it on.
    #[cfg_attr(not(any(feature = "forward", feature = "otlp")), expect(dead_code))]
    pub fn headers(&self) -> impl Iterator<Item = (&'static str, &str)> {
        [(PARENT, &*self.parent)]
            .into_iter()
            .chain(self.state.as_deref().map(|state| (STATE, state)))
    }
}
