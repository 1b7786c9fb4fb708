//! What decoded values cost, so that small JSON cannot become huge values.

use super::{Decoded, Node, Unfit};

/// What the allocator adds to an allocation, at most.
pub(crate) const OVERHEAD: usize = 32;

/// The memory of a list of `count` items.
pub(crate) fn list_cost(count: usize, item: usize) -> usize {
    if count == 0 {
        0
    } else {
        count.saturating_mul(item).saturating_add(OVERHEAD)
    }
}

/// The memory of a `BTreeMap`, whose nodes have 11 slots and hold at least 5 entries.
pub(crate) fn map_cost(count: usize, value: usize) -> usize {
    let nodes = if count <= 11 { count.min(1) } else { count / 5 };
    nodes.saturating_mul(11 * (size_of::<String>() + value) + OVERHEAD)
}

impl Node<'_> {
    /// Charges an allocation to the message, so that small JSON cannot become huge values.
    #[inline]
    pub(crate) fn reserve(self, bytes: usize) -> Decoded<()> {
        if self.spend(bytes) {
            Ok(())
        } else {
            Err(Unfit::new(
                self,
                "the arguments hold too many values for the server's memory limit; send fewer at once",
            ))
        }
    }
}
