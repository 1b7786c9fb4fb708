//! Writes the objects and arrays of a message, so that no caller places a comma or a brace.

use super::push_string;

/// An object that is being appended to some text.
///
/// Keys are the protocol's own, so they are not escaped. Inlined, they become constants.
pub(crate) struct Object<'a> {
    out: &'a mut String,
    is_empty: bool,
}

impl Object<'_> {
    /// Appends an object with the members that `members` adds.
    #[inline(always)]
    pub fn write(out: &mut String, members: impl FnOnce(&mut Object<'_>)) {
        out.push('{');
        members(&mut Object {
            out,
            is_empty: true,
        });
        out.push('}');
    }

    /// An object as text of its own.
    pub fn text(members: impl FnOnce(&mut Object<'_>)) -> String {
        let mut out = String::with_capacity(64);
        Self::write(&mut out, members);
        out
    }

    /// Adds members to the text of an object that this wrote.
    pub fn extend(object: &mut String, members: impl FnOnce(&mut Object<'_>)) {
        object.pop();
        let is_empty = object.ends_with('{');
        members(&mut Object {
            out: object,
            is_empty,
        });
        object.push('}');
    }

    /// A member whose key may be any text, and whose value is JSON text already.
    pub fn named(&mut self, key: &str, json: &str) {
        self.any_key(key).push_str(json);
    }

    /// Begins a member whose key may be any text. The caller appends its value.
    pub fn any_key(&mut self, key: &str) -> &mut String {
        if !std::mem::take(&mut self.is_empty) {
            self.out.push(',');
        }
        push_string(self.out, key);
        self.out.push(':');
        self.out
    }

    /// Begins a member. The caller appends its value.
    #[inline(always)]
    fn key(&mut self, key: &'static str) -> &mut String {
        if std::mem::take(&mut self.is_empty) {
            self.out.push('"');
        } else {
            self.out.push_str(",\"");
        }
        self.out.push_str(key);
        self.out.push_str("\":");
        self.out
    }

    /// A member whose value is JSON text already.
    #[inline(always)]
    pub fn json(&mut self, key: &'static str, json: &str) {
        self.key(key).push_str(json);
    }

    #[inline(always)]
    pub fn string(&mut self, key: &'static str, text: &str) {
        push_string(self.key(key), text);
    }

    pub fn optional(&mut self, key: &'static str, text: Option<&str>) {
        if let Some(text) = text {
            self.string(key, text);
        }
    }

    #[inline(always)]
    pub fn flag(&mut self, key: &'static str, is_set: bool) {
        let out = self.key(key);
        if is_set {
            out.push_str("true")
        } else {
            out.push_str("false")
        }
    }

    pub fn integer(&mut self, key: &'static str, number: impl itoa::Integer) {
        self.json(key, itoa::Buffer::new().format(number));
    }

    /// Leaves out a number that JSON cannot hold.
    pub fn float(&mut self, key: &'static str, number: f64) {
        if number.is_finite() {
            self.json(key, zmij::Buffer::new().format_finite(number));
        }
    }

    #[inline(always)]
    pub fn object(&mut self, key: &'static str, members: impl FnOnce(&mut Object<'_>)) {
        Object::write(self.key(key), members);
    }

    /// An array, with one value that `write` appends for each item.
    #[inline(always)]
    pub fn array<T>(
        &mut self,
        key: &'static str,
        items: impl IntoIterator<Item = T>,
        write: impl FnMut(&mut String, T),
    ) {
        write_array(self.key(key), items, write);
    }

    pub fn strings<'t>(&mut self, key: &'static str, texts: impl IntoIterator<Item = &'t str>) {
        self.array(key, texts, push_string);
    }
}

/// Appends an array, with one value that `write` appends for each item.
#[inline(always)]
pub(crate) fn write_array<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut String, T),
) {
    out.push('[');
    for (position, item) in items.into_iter().enumerate() {
        if position > 0 {
            out.push(',');
        }
        write(out, item);
    }
    out.push(']');
}

/// An array whose items arrive one by one, such as the replies to a batch.
#[derive(Default)]
pub(crate) struct Array(String);

impl Array {
    /// Adds the value that `write` appends.
    pub fn push(&mut self, write: impl FnOnce(&mut String)) {
        self.0.push(if self.0.is_empty() { '[' } else { ',' });
        write(&mut self.0);
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The text, unless there are no items.
    pub fn finish(self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0 + "]")
    }
}

/// Escapes the line ends of Unicode in the JSON from `start` on. Some clients split lines at them.
#[inline]
pub(crate) fn escape_line_ends(json: &mut String, start: usize) {
    let bytes = &json.as_bytes()[start..];
    // Each of them ends in one of these bytes.
    if !bytes.is_ascii() && memchr::memchr3(0x85, 0xa8, 0xa9, bytes).is_some() {
        escape_rare_line_ends(json, start);
    }
}

fn escape_rare_line_ends(json: &mut String, start: usize) {
    for c in json.split_off(start).chars() {
        match c {
            '\u{85}' => json.push_str("\\u0085"),
            '\u{2028}' => json.push_str("\\u2028"),
            '\u{2029}' => json.push_str("\\u2029"),
            c => json.push(c),
        }
    }
}
