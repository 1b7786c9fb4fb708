//! Equality as JSON Schema defines it, and repeated keys.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use super::kinds::{ARRAY, NUMBER, OBJECT, STRING};
use super::{Document, Node, Number};

/// Objects up to this size are compared pair by pair, which needs no allocation.
const FEW_KEYS: usize = 16;

impl<'a> Node<'a> {
    /// Whether this equals the given JSON text: `1.0` equals `1`, and key order is ignored.
    pub fn equals(self, json: &str) -> bool {
        if !self.is_container() && self.raw() == json {
            return true;
        }
        if self.kind() == STRING && !self.is_complex() && !json.contains('\\') {
            return false;
        }
        Document::parse_own(json).is_ok_and(|other| equal(self, other.root()))
    }

    /// Whether this is an object whose member `key` equals the given JSON text.
    pub fn has_tag(self, key: &str, json: &str) -> bool {
        self.get(key).is_some_and(|tag| tag.equals(json))
    }

    /// Whether this has no key beyond the given ones.
    pub fn has_only(self, keys: &[&str]) -> bool {
        self.members()
            .all(|(key, _)| keys.iter().any(|known| key.says(known)))
    }

    /// The first key that this object has twice.
    #[inline]
    pub(crate) fn repeated_key(self) -> Option<Node<'a>> {
        // Most objects have no two keys that agree in length and ends, which one word can show.
        let mut seen = 0u64;
        let distinct = self.members().all(|(key, _)| {
            let Some(bytes) = key.plain_bytes() else {
                return false;
            };
            let bit = 1 << (fingerprint(bytes) % 64);
            let is_new = seen & bit == 0;
            seen |= bit;
            is_new
        });
        if distinct {
            None
        } else {
            self.search_for_repeated_key()
        }
    }

    #[cold]
    fn search_for_repeated_key(self) -> Option<Node<'a>> {
        let keys = || self.members().map(|(key, _)| key);
        if keys().nth(FEW_KEYS).is_some() {
            let mut seen = HashSet::new();
            return keys().find(|key| !seen.insert(key.text()));
        }
        keys().find(|key| {
            let name = key.text();
            keys()
                .take_while(|earlier| earlier.index < key.index)
                .any(|earlier| earlier.says(&name))
        })
    }
}

fn fingerprint(key: &[u8]) -> usize {
    let byte = |end: Option<&u8>| end.copied().map_or(0, usize::from);
    key.len() * 5 + byte(key.first()) + byte(key.last()) * 11
}

fn equal(a: Node<'_>, b: Node<'_>) -> bool {
    if a.kind() != b.kind() || a.size() != b.size() {
        return false;
    }
    match a.kind() {
        NUMBER => a
            .as_number()
            .zip(b.as_number())
            .is_some_and(|(a, b)| a.compare(b).is_eq()),
        STRING => a.text() == b.text(),
        ARRAY => a.items().zip(b.items()).all(|(a, b)| equal(a, b)),
        OBJECT => {
            let others: HashMap<_, _> = b
                .members()
                .map(|(key, value)| (key.text(), value))
                .collect();
            a.members()
                .all(|(key, a)| others.get(&key.text()).is_some_and(|b| equal(a, *b)))
        }
        _ => a.raw() == b.raw(),
    }
}

/// The first item of an array that equals an earlier one, in linear time.
pub(crate) fn first_repeat(array: Node<'_>) -> Option<Node<'_>> {
    let state = RandomState::new();
    let mut seen = HashSet::new();
    array.items().find(|&item| {
        !seen.insert(hash(item, &state))
            && array
                .items()
                .take_while(|earlier| earlier.index < item.index)
                .any(|earlier| equal(earlier, item))
    })
}

fn hash(node: Node<'_>, state: &RandomState) -> u64 {
    match (node.kind(), node.as_number()) {
        (_, Some(Number::Int(whole))) => state.hash_one(whole),
        (_, Some(Number::Float(float))) if float == (float as i128) as f64 => {
            state.hash_one(float as i128)
        }
        (_, Some(Number::Float(float))) => state.hash_one(float.to_bits()),
        (STRING, _) => state.hash_one((STRING, node.text())),
        (ARRAY, _) => node.items().fold(state.hash_one(ARRAY), |sum, item| {
            state.hash_one((sum, hash(item, state)))
        }),
        (OBJECT, _) => node
            .members()
            .fold(state.hash_one(OBJECT), |sum, (key, value)| {
                sum.wrapping_add(state.hash_one((key.text(), hash(value, state))))
            }),
        (kind, _) => state.hash_one((kind, node.raw())),
    }
}
