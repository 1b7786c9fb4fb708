//! A JSON value that keeps the order of its keys and its place in the source.

mod json;

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub use json::is_invisible;

use crate::number::Number;
use crate::source::Span;

#[derive(Debug, Clone, Default)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Debug, Clone, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Rc<str>),
    List(Rc<[Node]>),
    Map(Rc<[Entry]>),
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub key: Rc<str>,
    pub key_span: Span,
    pub node: Node,
}

impl Entry {
    pub fn new(key: &str, node: impl Into<Node>) -> Self {
        let node = node.into();
        Self {
            key: key.into(),
            key_span: node.span,
            node,
        }
    }

    /// The same key, with another value.
    pub fn with(&self, node: Node) -> Self {
        Self {
            key: Rc::clone(&self.key),
            key_span: self.key_span,
            node,
        }
    }
}

impl Node {
    pub fn map(entries: impl IntoIterator<Item = Entry>) -> Self {
        Value::Map(entries.into_iter().collect()).into()
    }

    pub fn object<const N: usize>(entries: [(&str, Node); N]) -> Self {
        Self::map(entries.map(|(key, node)| Entry::new(key, node)))
    }

    pub fn count(count: usize) -> Self {
        (count as i128).into()
    }

    pub fn list(items: impl IntoIterator<Item = Node>) -> Self {
        Value::List(items.into_iter().collect()).into()
    }

    #[must_use]
    pub fn at(self, span: Span) -> Self {
        Self { span, ..self }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(flag) = self.value {
            Some(flag)
        } else {
            None
        }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Value::Number(number) = &self.value {
            Some(number)
        } else {
            None
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = &self.value {
            Some(text)
        } else {
            None
        }
    }

    /// A string, or a number as it was typed: where text is wanted, `1.10` is not `1.1`.
    pub fn as_text(&self) -> Option<&str> {
        self.as_str().or(self.as_number().map(Number::typed))
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Value::List(items) = &self.value {
            Some(items)
        } else {
            None
        }
    }

    /// The items of a list. Any other value has none.
    pub fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    /// The entries of a map. Any other value has none.
    pub fn entries(&self) -> &[Entry] {
        if let Value::Map(entries) = &self.value {
            entries
        } else {
            &[]
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| *entry.key == *key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.node)
    }

    pub fn str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The entries of the map under `key`, if there is one.
    pub fn entries_of(&self, key: &str) -> &[Entry] {
        self.get(key).map_or(&[], Self::entries)
    }

    /// The items of the list under `key`, if there is one.
    pub fn items_of(&self, key: &str) -> &[Node] {
        self.get(key).map_or(&[], Self::items)
    }

    /// This map with `key` set, in its old place if it had one.
    #[must_use]
    pub fn with(&self, key: &str, node: impl Into<Node>) -> Self {
        let mut entries = self.entries().to_vec();
        match entries.iter_mut().find(|entry| *entry.key == *key) {
            Some(entry) => entry.node = node.into(),
            None => entries.push(Entry::new(key, node)),
        }
        Self::map(entries).at(self.span)
    }

    /// This map without the given keys.
    #[must_use]
    pub fn without(&self, keys: &[&str]) -> Self {
        Self::map(
            self.entries()
                .iter()
                .filter(|entry| !keys.contains(&&*entry.key))
                .cloned(),
        )
        .at(self.span)
    }

    /// What kind of value this is, for messages.
    pub fn describe(&self) -> &'static str {
        match self.value {
            Value::Null => "nothing",
            Value::Bool(_) => "a boolean",
            Value::Number(_) => "a number",
            Value::String(_) => "text",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
        }
    }

    /// The values in this, with 16 bytes of text counted as one more.
    pub fn weight(&self) -> usize {
        let inside = self.items().iter().map(Self::weight).chain(
            self.entries()
                .iter()
                .map(|entry| entry.key.len() / 16 + entry.node.weight()),
        );
        1 + self.as_str().map_or(0, |text| text.len() / 16) + inside.sum::<usize>()
    }

    /// How many levels of maps and lists this has.
    pub fn depth(&self) -> usize {
        let inside = self
            .items()
            .iter()
            .chain(self.entries().iter().map(|entry| &entry.node));
        inside.map(Self::depth).max().unwrap_or(0)
            + usize::from(self.is_map() || self.as_list().is_some())
    }
}

/// Equality as JSON Schema defines it: places and key order do not count.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => a.compare(b).is_eq(),
            (Value::String(a), Value::String(b)) => a == b,
            (Value::List(a), Value::List(b)) => a == b,
            (Value::Map(a), Value::Map(b)) => {
                a.len() == b.len()
                    && if a.iter().zip(b.iter()).all(|(a, b)| a.key == b.key) {
                        a.iter().zip(b.iter()).all(|(a, b)| a.node == b.node)
                    } else {
                        by_key(a) == by_key(b)
                    }
            }
            _ => false,
        }
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.value {
            Value::Null => {}
            Value::Bool(flag) => flag.hash(state),
            // Adding zero takes the sign from -0.
            Value::Number(number) => (number.as_f64() + 0.0).to_bits().hash(state),
            Value::String(text) => text.hash(state),
            Value::List(items) => items.hash(state),
            Value::Map(entries) => by_key(entries).hash(state),
        }
    }
}

fn by_key(entries: &[Entry]) -> BTreeMap<&str, &Node> {
    entries
        .iter()
        .map(|entry| (&*entry.key, &entry.node))
        .collect()
}

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self {
            span: Span::default(),
            value,
        }
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Value::String(text.into()).into()
    }
}

impl From<bool> for Node {
    fn from(flag: bool) -> Self {
        Value::Bool(flag).into()
    }
}

impl From<i128> for Node {
    fn from(whole: i128) -> Self {
        Value::Number(Number::from(whole)).into()
    }
}

impl<T: Into<Self>> From<Option<T>> for Node {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}
