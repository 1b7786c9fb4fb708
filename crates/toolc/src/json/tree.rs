//! Indexed JSON as owned values, within the message's memory budget.

use serde_json::Value;

use super::kinds::{ARRAY, NULL, OBJECT, STRING};
use super::memory::{OVERHEAD, list_cost, map_cost};
use super::{Decoded, Node, Number};

impl Node<'_> {
    #[inline]
    pub(crate) fn to_owned_text(self) -> Decoded<String> {
        let text = self.as_str().ok_or_else(|| self.unfit())?;
        if !text.is_empty() {
            self.reserve(text.len() + OVERHEAD)?;
        }
        Ok(text.into_owned())
    }

    pub(crate) fn to_tree(self) -> Decoded<Value> {
        Ok(match self.kind() {
            NULL => Value::Null,
            STRING => Value::String(self.to_owned_text()?),
            ARRAY => {
                let count = self.items().count();
                self.reserve(list_cost(count, size_of::<Value>()))?;
                let mut items = Vec::with_capacity(count);
                for item in self.items() {
                    items.push(item.to_tree()?);
                }
                Value::Array(items)
            }
            OBJECT => {
                self.reserve(map_cost(self.members().count(), size_of::<Value>()))?;
                let members = self
                    .members()
                    .map(|(key, value)| Ok((key.to_owned_text()?, value.to_tree()?)));
                Value::Object(members.collect::<Decoded<_>>()?)
            }
            _ => match self.as_bool() {
                Some(flag) => Value::Bool(flag),
                None => Value::Number(json_number(self).ok_or_else(|| self.unfit())?),
            },
        })
    }
}

/// The number, unless holding it would round an integer.
fn json_number(node: Node<'_>) -> Option<serde_json::Number> {
    let raw = node.raw();
    if let Some(Number::Int(whole)) = node.as_number() {
        // What was written as a float stays one, unless that would change its digits.
        let stays_float = node.is_complex() && (whole as f64).to_string() == whole.to_string();
        if !stays_float && let Some(number) = serde_json::Number::from_i128(whole) {
            return Some(number);
        }
    }
    let float: f64 = raw.parse().ok()?;
    serde_json::Number::from_f64(float).filter(|_| node.is_complex() || float.to_string() == raw)
}
