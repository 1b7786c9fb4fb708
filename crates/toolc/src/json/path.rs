//! Short descriptions of where a value is and what it holds, for fault messages.

use super::kinds::{ARRAY, OBJECT};
use super::{Node, quoted};

const LONGEST_EXCERPT: usize = 40;
const LONGEST_PATH: usize = 12;

impl Node<'_> {
    /// The path from this value to the token `index`, such as `items[2].sku`.
    ///
    /// Paths are worked out afterwards so that valid arguments do not pay for them.
    pub(crate) fn path_to(self, index: u32) -> String {
        let mut steps = Vec::new();
        let mut node = self;
        while node.index != index {
            if let Some((key, value)) = node.members().find(|(_, value)| value.after() > index) {
                steps.push(key.key_step());
                node = if key.index == index { key } else { value };
            } else if let Some((position, item)) = node
                .items()
                .enumerate()
                .find(|(_, item)| item.after() > index)
            {
                steps.push(format!("[{position}]"));
                node = item;
            } else {
                break;
            }
        }
        if steps.len() > LONGEST_PATH {
            steps.splice(
                LONGEST_PATH / 2..steps.len() - LONGEST_PATH / 2,
                [".…".to_owned()],
            );
        }
        steps.concat().trim_start_matches('.').to_owned()
    }

    fn key_step(self) -> String {
        let key = self.text();
        let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '$');
        if !key.is_empty() && key.len() <= LONGEST_EXCERPT && key.chars().all(is_word) {
            format!(".{key}")
        } else {
            format!("[{}]", self.excerpt())
        }
    }

    /// The value, or a short stand-in for it.
    pub(crate) fn excerpt(self) -> String {
        match self.kind() {
            OBJECT => "an object".to_owned(),
            ARRAY => "an array".to_owned(),
            _ => {
                let text = self.as_str();
                let whole = text.as_deref().unwrap_or(self.raw());
                let mut start: String = whole.chars().take(LONGEST_EXCERPT).collect();
                if start.len() < whole.len() {
                    start.push('…');
                }
                if text.is_some() {
                    quoted(&start)
                } else {
                    start
                }
            }
        }
    }
}
