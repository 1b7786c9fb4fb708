//! The JSON text that generated encoders append to.

use std::collections::BTreeMap;

use super::Codec;
use crate::Patch;
use crate::json::DEEPEST;
use crate::json::push_string;

/// Collects JSON text, and the first value that JSON could not hold.
pub struct Writer {
    text: String,
    depth: usize,
    failure: Option<String>,
}

impl Writer {
    pub(crate) fn encode(write: &dyn Fn(&mut Self)) -> Result<String, String> {
        let mut out = Self {
            text: String::with_capacity(128),
            depth: 0,
            failure: None,
        };
        write(&mut out);
        out.failure.map_or(Ok(out.text), Err)
    }

    pub(crate) fn fail(&mut self, reason: String) {
        self.failure.get_or_insert(reason);
    }

    pub fn write<C: Codec>(&mut self, value: &C::Value) {
        C::encode(value, self);
    }

    pub fn json(&mut self, json: &str) {
        self.text.push_str(json);
    }

    pub fn string(&mut self, text: &str) {
        push_string(&mut self.text, text);
    }

    fn begin(&mut self, bracket: char) {
        self.depth += 1;
        if self.depth > DEEPEST {
            self.fail(format!("nested deeper than {DEEPEST} levels"));
        }
        self.text.push(bracket);
    }

    fn end(&mut self, bracket: char) {
        self.depth -= 1;
        self.text.push(bracket);
    }

    /// Starts the next item. After a failure nothing more is written, which ends any recursion.
    fn next(&mut self) -> bool {
        if !self.text.ends_with(['{', '[', ',']) {
            self.text.push(',');
        }
        self.failure.is_none()
    }

    fn key(&mut self, name: &str) -> bool {
        let is_sound = self.next();
        self.string(name);
        self.text.push(':');
        is_sound
    }

    pub fn begin_object(&mut self) {
        self.begin('{');
    }

    pub fn end_object(&mut self) {
        self.end('}');
    }

    pub fn begin_array(&mut self) {
        self.begin('[');
    }

    pub fn end_array(&mut self) {
        self.end(']');
    }

    pub fn constant(&mut self, name: &str, json: &str) {
        self.key(name);
        self.json(json);
    }

    pub fn field<C: Codec>(&mut self, name: &str, value: &C::Value) {
        if self.key(name) {
            C::encode(value, self);
        }
    }

    pub fn optional<C: Codec>(&mut self, name: &str, value: &Option<C::Value>) {
        if let Some(value) = value {
            self.field::<C>(name, value);
        }
    }

    pub fn patch<C: Codec>(&mut self, name: &str, value: &Patch<C::Value>) {
        match value {
            Patch::Absent => {}
            Patch::Null => self.constant(name, "null"),
            Patch::Value(value) => self.field::<C>(name, value),
        }
    }

    pub fn extra<C: Codec>(&mut self, values: &BTreeMap<String, C::Value>) {
        for (name, value) in values {
            self.field::<C>(name, value);
        }
    }

    /// Writes the members of a struct into the object that is open.
    pub fn flatten<C: Codec>(&mut self, value: &C::Value) {
        let start = self.text.len();
        C::encode(value, self);
        let object = self.text.split_off(start);
        if let Some(members) = object
            .get(1..object.len().saturating_sub(1))
            .filter(|members| !members.is_empty())
        {
            self.next();
            self.json(members);
        }
    }

    pub fn item<C: Codec>(&mut self, value: &C::Value) {
        if self.next() {
            C::encode(value, self);
        }
    }

    /// Writes an item that may be absent, unless an item follows.
    pub fn optional_item<C: Codec>(&mut self, value: &Option<C::Value>, is_followed: bool) {
        match value {
            Some(value) => self.item::<C>(value),
            None if is_followed => {
                self.fail("an absent item comes before one that is present".to_owned())
            }
            None => {}
        }
    }

    pub fn rest<C: Codec>(&mut self, values: &[C::Value]) {
        for value in values {
            self.item::<C>(value);
        }
    }
}
