//! JSON pointers (RFC 6901).

use std::borrow::Cow;

use crate::node::Node;

/// A key as one step of a pointer.
pub fn escape(key: &str) -> Cow<'_, str> {
    if key.contains(['~', '/']) {
        key.replace('~', "~0").replace('/', "~1").into()
    } else {
        key.into()
    }
}

/// The keys and positions along a pointer.
pub fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
}

impl Node {
    /// The member with this key, or the item at this position.
    pub fn step(&self, step: &str) -> Option<&Node> {
        self.get(step)
            .or_else(|| self.items().get(step.parse::<usize>().ok()?))
    }

    /// What a `$ref` that starts with `#` finds in this document, going by its pointer alone.
    pub fn target(&self, reference: &str) -> Option<&Node> {
        let pointer =
            percent_encoding::percent_decode_str(reference.strip_prefix('#')?).decode_utf8_lossy();
        // Any other fragment is an anchor's name.
        let start = (pointer.is_empty() || pointer.starts_with('/')).then_some(self)?;
        steps(&pointer).try_fold(start, |node, step| node.step(&step))
    }
}
