//! Cursors that generated decoders use to take an object's members or an array's items.

use std::collections::BTreeMap;

use super::{Codec, Decoded, Unfit};
use crate::Patch;
use crate::json::kinds::NULL;
use crate::json::memory::{list_cost, map_cost};
use crate::json::{Document, Items, Members, Node};
use crate::support::log;

const MOST_LOGGED_KEYS: usize = 10;

/// The members of an object, and which of them a decoder has taken.
pub struct Fields<'a> {
    object: Node<'a>,
    /// The members after the last that was taken in order.
    ahead: Members<'a>,
    /// The values taken out of order, by token index.
    strays: Vec<u32>,
    /// The first member that got a blank in place of its value. The struct is then thrown away.
    ///
    /// One test at the end compiles much faster than a `?` for every field.
    pub unfit: Option<Unfit>,
}

/// The items of an array that a decoder has not yet taken.
pub struct Positions<'a> {
    array: Node<'a>,
    items: Items<'a>,
}

impl<'a> Node<'a> {
    #[inline]
    pub fn fields(self) -> Fields<'a> {
        Fields {
            object: self,
            ahead: self.members(),
            strays: Vec::new(),
            unfit: None,
        }
    }

    pub fn positions(self) -> Positions<'a> {
        Positions {
            array: self,
            items: self.items(),
        }
    }
}

impl<'a> Fields<'a> {
    fn take(&mut self, name: &str) -> Option<Node<'a>> {
        let mut ahead = self.ahead.clone();
        let (key, value) = ahead.next()?;
        if key.says(name) {
            self.ahead = ahead;
            return Some(value);
        }
        let (_, value) = ahead.find(|(key, _)| key.says(name))?;
        self.strays.push(value.index);
        Some(value)
    }

    fn left(&self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> {
        self.ahead
            .clone()
            .filter(|(_, value)| !self.strays.contains(&value.index))
    }

    /// Takes a constant, which the check has already seen.
    pub fn skip(&mut self, name: &str) {
        self.take(name);
    }

    pub fn required<C: Codec>(&mut self, name: &str) -> Decoded<C::Value> {
        match self.take(name) {
            Some(value) => C::decode(value),
            None => Err(self.object.unfit()),
        }
    }

    /// A required member whose type has a blank to stand in for it.
    pub fn plain<C: Codec<Value: Default>>(&mut self, name: &str) -> C::Value {
        let decoded = self.required::<C>(name);
        self.or_blank(decoded)
    }

    pub fn optional<C: Codec>(&mut self, name: &str) -> Option<C::Value> {
        let decoded = self.take(name).map(C::decode).transpose();
        self.or_blank(decoded)
    }

    fn or_blank<T: Default>(&mut self, decoded: Decoded<T>) -> T {
        decoded.unwrap_or_else(|unfit| {
            self.unfit.get_or_insert(unfit);
            T::default()
        })
    }

    pub fn defaulted<C: Codec>(&mut self, name: &str, json: &str) -> Decoded<C::Value> {
        if let Some(value) = self.take(name) {
            return C::decode(value);
        }
        match Document::parse_own(json) {
            Ok(default) => {
                let value = C::decode(default.root()).map_err(|_| self.bad_default(name))?;
                self.object.reserve(default.spent()).map(|()| value)
            }
            Err(_) => Err(self.bad_default(name)),
        }
    }

    #[cold]
    fn bad_default(&self, name: &str) -> Unfit {
        Unfit::new(
            self.object,
            format!("give {name:?}: the server cannot use its default"),
        )
    }

    pub fn patch<C: Codec>(&mut self, name: &str) -> Decoded<Patch<C::Value>> {
        match self.take(name) {
            None => Ok(Patch::Absent),
            Some(value) if value.kind() == NULL => Ok(Patch::Null),
            Some(value) => C::decode(value).map(Patch::Value),
        }
    }

    /// The members that no field took.
    pub fn extra<C: Codec>(&self) -> Decoded<BTreeMap<String, C::Value>> {
        self.object
            .reserve(map_cost(self.left().count(), size_of::<C::Value>()))?;
        let mut extra = BTreeMap::new();
        for (key, value) in self.left() {
            extra.insert(String::decode(key)?, C::decode(value)?);
        }
        Ok(extra)
    }

    /// Logs the names of the members that no field took, once each.
    pub fn drop_unknown(&self, type_name: &str) {
        for (key, _) in self.left().take(MOST_LOGGED_KEYS) {
            log::warning_once(format_args!(
                "dropped an unknown key of {type_name}: {}",
                key.excerpt()
            ));
        }
    }
}

impl Positions<'_> {
    pub fn required<C: Codec>(&mut self) -> Decoded<C::Value> {
        self.optional::<C>()?.ok_or_else(|| self.array.unfit())
    }

    pub fn optional<C: Codec>(&mut self) -> Decoded<Option<C::Value>> {
        self.items.next().map(C::decode).transpose()
    }

    pub fn rest<C: Codec>(&mut self) -> Decoded<Vec<C::Value>> {
        let count = self.items.clone().count();
        self.array
            .reserve(list_cost(count, size_of::<C::Value>()))?;
        let mut values = Vec::with_capacity(count);
        for item in &mut self.items {
            values.push(C::decode(item)?);
        }
        Ok(values)
    }
}
