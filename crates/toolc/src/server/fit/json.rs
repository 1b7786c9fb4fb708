//! Cuts a JSON value to a size. A list loses whole items from its end, and the fields of an object
//! share the room, so that the short ones stay whole.

use super::Loss;
use super::measure::{fits, size, start};
use crate::json::kinds::{ARRAY, OBJECT, STRING};
use crate::json::{Node, push_string};

/// No string is cut to less than this, so that ids and names stay true.
const SHORTEST_STRING: usize = 120;
/// The most that the mark at the end of a cut string takes, with the quotes.
const MARK_SIZE: usize = 44;

pub(super) struct Cutter {
    cuts_strings: bool,
    pub losses: Vec<Loss>,
}

impl Cutter {
    /// The cutters to try, in order. A cut string may break its schema, so the second leaves strings whole.
    pub fn each() -> impl Iterator<Item = Self> {
        [true, false].into_iter().map(|cuts_strings| Self {
            cuts_strings,
            losses: Vec::new(),
        })
    }

    /// Appends no more than `room`, or fails.
    pub fn fit(
        &mut self,
        value: Node<'_>,
        room: usize,
        path: &str,
        out: &mut String,
    ) -> Option<()> {
        let raw = value.raw();
        if fits(raw, room) {
            out.push_str(raw);
            return Some(());
        } else if self.least(value, room) > room {
            return None;
        }
        match value.kind() {
            ARRAY => self.list(value.items(), room, path, out).map(drop),
            OBJECT => self.object(value, room, path, out),
            _ => self.string(&value.as_str()?, room, path, out),
        }
    }

    /// The smallest size that the value can be cut to. Counting stops once it is past `most`.
    fn least(&self, value: Node<'_>, most: usize) -> usize {
        match value.kind() {
            ARRAY => 2,
            OBJECT => {
                let mut sum = 2;
                for (key, member) in value.members() {
                    let Some(left) = most.checked_sub(sum) else {
                        break;
                    };
                    sum += size(key.raw(), left) + 2 + self.least(member, left);
                }
                sum
            }
            STRING if self.cuts_strings => size(value.raw(), SHORTEST_STRING).min(SHORTEST_STRING),
            _ => size(value.raw(), most),
        }
    }

    /// Appends the items that fit, and gives their count. The first item is itself cut only if it does not fit whole.
    pub fn list<'a>(
        &mut self,
        items: impl Iterator<Item = Node<'a>> + Clone,
        room: usize,
        path: &str,
        out: &mut String,
    ) -> Option<usize> {
        let mut left = room.checked_sub(2)?;
        let mut kept = 0;
        out.push('[');
        for item in items.clone() {
            let comma = if kept > 0 { "," } else { "" };
            let raw = item.raw();
            let Some(rest) = left.checked_sub(size(raw, left) + comma.len()) else {
                if kept == 0 && self.least(item, left) <= left {
                    self.fit(item, left, &format!("{path}[0]"), out)?;
                    kept = 1;
                }
                break;
            };
            out.extend([comma, raw]);
            (left, kept) = (rest, kept + 1);
        }
        out.push(']');
        self.lose(kept, items.count(), "items", path);
        Some(kept)
    }

    fn object(
        &mut self,
        object: Node<'_>,
        room: usize,
        path: &str,
        out: &mut String,
    ) -> Option<()> {
        let keys: usize = object
            .members()
            .map(|(key, _)| size(key.raw(), room) + 2)
            .sum();
        let left = room.checked_sub(keys + 2)?;
        let ranges: Vec<_> = object
            .members()
            .map(|(_, value)| (self.least(value, left), size(value.raw(), left)))
            .collect();
        let share = |(least, whole): (usize, usize), level: usize| level.min(whole).max(least);
        let (mut low, mut high) = (0, left);
        while low < high {
            let level = (low + high).div_ceil(2);
            if ranges
                .iter()
                .map(|range| share(*range, level))
                .sum::<usize>()
                <= left
            {
                low = level;
            } else {
                high = level - 1;
            }
        }
        out.push('{');
        for (position, ((key, value), range)) in object.members().zip(ranges).enumerate() {
            out.extend([if position > 0 { "," } else { "" }, key.raw(), ":"]);
            self.fit(
                value,
                share(range, low),
                &format!("{path}.{}", key.text()),
                out,
            )?;
        }
        out.push('}');
        Some(())
    }

    /// The string says itself that it was cut, so that it is not written back as if it were whole.
    fn string(&mut self, text: &str, room: usize, path: &str, out: &mut String) -> Option<()> {
        let escaped_width = |c: char| match c {
            '"' | '\\' | '\n' | '\r' | '\t' => 2,
            _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => 6,
            _ => c.len_utf16(),
        };
        let kept = start(text, room.checked_sub(MARK_SIZE)?, escaped_width);
        let (part, whole) = (size(kept, usize::MAX), size(text, usize::MAX));
        let mark = if part < whole {
            format!("[cut: {} more characters]", whole - part)
        } else {
            String::new()
        };
        push_string(out, &format!("{kept}{mark}"));
        self.lose(part, whole, "characters", path);
        Some(())
    }

    fn lose(&mut self, kept: usize, whole: usize, unit: &'static str, path: &str) {
        if kept < whole {
            self.losses.push(Loss {
                missing: whole - kept,
                whole,
                unit,
                path: path.to_owned(),
            });
        }
    }
}
