//! A tool's `page`.

use super::route::{Parameter, is_token};
use super::sql::PageKey;
use crate::source::Span;

/// The argument that `page` adds.
pub const CURSOR: &str = "cursor";

pub struct Paging {
    pub span: Span,
    pub way: Way,
    /// The parameter that takes the token, the number or the offset.
    pub parameter: Option<Parameter>,
    /// Each of these is a path in the API's reply.
    pub items: Option<String>,
    pub total: Option<String>,
    pub more: Option<String>,
}

impl Paging {
    /// Each place in a reply that it reads.
    pub fn places(&self) -> impl Iterator<Item = &str> {
        let next = if let Way::Link(at) | Way::Token(at) = &self.way {
            Some(at)
        } else {
            None
        };
        next.into_iter()
            .chain(&self.items)
            .chain(&self.total)
            .chain(&self.more)
            .map(String::as_str)
    }
}

#[derive(Clone, PartialEq)]
pub enum Way {
    /// The handler reads and gives its own cursor.
    Handler,
    /// A URL at this path.
    Link(String),
    /// A token at this path.
    Token(String),
    /// Pages count from this number.
    Number(u64),
    Offset,
    /// A statement's rows, in the order of these columns.
    Key(PageKey),
}

/// One step of a path in a reply.
#[derive(PartialEq)]
pub enum PathStep<'a> {
    Key(&'a str),
    /// One item of a list.
    Item,
    EachItem,
}

/// The steps of a path such as `labels[].name`, if it is well formed.
pub fn path_steps(path: &str) -> Option<Vec<PathStep<'_>>> {
    let mut steps = Vec::new();
    for part in path.split('.') {
        let (key, mut rest) = part.split_at(part.find('[').unwrap_or(part.len()));
        if key.is_empty() && (rest.is_empty() || !steps.is_empty()) || key.contains(']') {
            return None;
        }
        steps.extend((!key.is_empty()).then_some(PathStep::Key(key)));
        while !rest.is_empty() {
            let (index, after) = rest.strip_prefix('[')?.split_once(']')?;
            steps.push(match index {
                "" => PathStep::EachItem,
                _ => (index == "-1" || index.parse::<usize>().is_ok()).then_some(PathStep::Item)?,
            });
            rest = after;
        }
    }
    Some(steps)
}

pub const PATH_HELP: &str =
    "write a path such as `user.login`, `labels[].name` or `data[-1].id`, or `header:NAME`";

pub fn is_reply_path(text: &str) -> bool {
    text.strip_prefix("header:").map_or_else(
        || path_steps(text).is_some() && !text.starts_with('/') && !text.starts_with("$."),
        is_token,
    )
}
