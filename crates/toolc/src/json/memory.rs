//! What decoded values cost, so that small JSON cannot become huge values.

use super::{Decoded, Document, Node, Unfit};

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

/// Decoding may take this much memory, however small the limit on a message is.
const FLOOR: usize = 8 << 20;
/// A message may cost 12 times the size limit. The text, its copy for hooks and the reply take 3.
const FACTOR: usize = 9;
/// About the most that a value costs as part of a small map, over `FACTOR`.
const WEIGHT_OF_A_VALUE: usize = 24;

impl Document<'_> {
    /// Limits decoding to the memory that a message of the largest size may take.
    #[inline]
    pub fn within(self, message_size: usize) -> Self {
        let index = size_of_val(self.tokens.as_slice());
        self.budget.set(
            message_size
                .saturating_mul(FACTOR)
                .saturating_sub(index)
                .max(FLOOR),
        );
        self
    }

    /// Limits decoding to what is left of the budget of the message that this is a rewriting of.
    pub fn in_place_of(self, original: Node<'_>) -> Self {
        self.budget.set(original.document.budget.get());
        self
    }
}

impl Node<'_> {
    /// The size that a message counts as while it is in flight: more, if its values are many.
    pub(crate) fn weight(self, message_size: usize) -> usize {
        let text = if self.index == 0 {
            self.document.text
        } else {
            self.raw()
        };
        text.len().max(
            self.size()
                .saturating_mul(WEIGHT_OF_A_VALUE)
                .min(message_size),
        )
    }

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
