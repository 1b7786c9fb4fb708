//! What a model holds between two pages. It can read a cursor, and cannot change or move it.

use crate::json::kinds::NULL;
use crate::json::{Node, canonical, quoted};
use crate::questions::sealed::fingerprint;
use crate::support::seal::{Keys, digest};
use crate::{Context, Server};

const FORMAT: &str = "1";
pub(super) const ARGUMENT: &str = "cursor";

/// A place in a list.
#[derive(Default)]
pub(super) struct Cursor {
    /// What gets the page, in the handler's own terms. It is blank for the first page.
    pub position: String,
    /// How many items of that page have been shown, where the budget cut it.
    shown: usize,
    /// The mark of the last item that was shown.
    last: String,
}

/// What a cursor is good for: one tool, one caller, and the same other arguments, bound ones included.
pub(super) fn purpose(server: &Server, tool: &str, arguments: Node<'_>, cx: &Context) -> String {
    let others = arguments
        .members()
        .filter(|(key, value)| !key.says(ARGUMENT) && !value.is(NULL));
    let mut others: Vec<_> = others
        .map(|(key, value)| quoted(&key.text()) + &fingerprint(value, canonical))
        .collect();
    others.sort_unstable();
    let caller = cx
        .caller()
        .map(|caller| quoted(caller.subject()))
        .unwrap_or_default();
    digest(&[ARGUMENT, server.name(), tool, &caller, &others.join(",")].map(str::as_bytes))
}

fn mark(item: Node<'_>) -> String {
    digest(&[item.raw().as_bytes()]).chars().take(6).collect()
}

impl Cursor {
    pub fn at(position: String) -> Self {
        Self {
            position,
            ..Self::default()
        }
    }

    /// The same page, after these of its items.
    pub fn after(&self, shown: &[Node<'_>]) -> Self {
        Self {
            position: self.position.clone(),
            shown: shown.len(),
            last: shown.last().copied().map(mark).unwrap_or_default(),
        }
    }

    /// How many items of the page to skip.
    /// Items may have moved, so this looks for the last item that was shown, and falls back on the count.
    pub fn shown_of(&self, items: &[Node<'_>]) -> usize {
        let is_last = |count: &usize| {
            count
                .checked_sub(1)
                .and_then(|at| items.get(at))
                .is_some_and(|item| mark(*item) == self.last)
        };
        if self.shown == 0 || is_last(&self.shown) {
            return self.shown;
        }
        let nearest = (1..=items.len())
            .filter(is_last)
            .min_by_key(|count| count.abs_diff(self.shown));
        nearest.unwrap_or(self.shown.min(items.len()))
    }

    pub fn seal(&self, keys: &Keys, purpose: &str) -> Option<String> {
        keys.seal_short(
            purpose,
            &format!("{FORMAT} {} {} {}", self.shown, self.last, self.position),
        )
    }

    pub fn open(keys: &Keys, purpose: &str, sealed: &str) -> Option<Self> {
        let text = keys.open_short(purpose, sealed)?;
        let [FORMAT, shown, last, position] = text.splitn(4, ' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Self {
            position: position.to_owned(),
            shown: shown.parse().ok()?,
            last: last.to_owned(),
        })
    }
}
