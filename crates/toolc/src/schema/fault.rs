//! Faults that no schema allows, and how a list of faults reads.

use crate::json::kinds::OBJECT;
use crate::json::{Fault, Node};

pub(super) const MOST_FAULTS: usize = 20;
const LONGEST_MESSAGE: usize = 3000;

/// Finds JSON that readers disagree on, so that a hook and a handler never see different values.
pub(super) fn ambiguity(root: Node<'_>) -> Option<Fault> {
    root.descendants().find_map(|node| {
        if node.is_broken_string() {
            return Some(Fault::new(node, "has half of a surrogate pair"));
        }
        let repeated = node.is(OBJECT).then(|| node.repeated_key())?;
        repeated.map(|key| Fault::new(key, "this key is given twice"))
    })
}

pub(super) fn render(root: Node<'_>, faults: &[Fault]) -> String {
    let mut message = String::new();
    for (count, fault) in faults.iter().enumerate() {
        if count == MOST_FAULTS || message.len() > LONGEST_MESSAGE {
            message.push_str("\n- … and more");
            break;
        }
        let mut path = root.path_to(fault.token);
        if let Some(key) = fault.missing {
            path = if path.is_empty() {
                key.to_owned()
            } else {
                format!("{path}.{key}")
            };
        }
        let separator = if path.is_empty() { "" } else { ": " };
        message.push_str(&format!("\n- {path}{separator}{}", fault.text));
    }
    message
}
