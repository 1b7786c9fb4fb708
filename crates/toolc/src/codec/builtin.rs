//! Codecs for the standard types of the type table.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Codec, Decoded, Unfit, Writer};
use crate::json::kinds::{ARRAY, NULL, OBJECT, STRING};
use crate::json::{Node, Number};

/// What the allocator adds to an allocation, at most.
const OVERHEAD: usize = 32;

impl Codec for String {
    type Value = Self;

    fn decode(node: Node<'_>) -> Decoded<Self> {
        let text = node.as_str().ok_or_else(|| node.unfit())?;
        if !text.is_empty() {
            node.reserve(text.len() + OVERHEAD)?;
        }
        Ok(text.into_owned())
    }

    fn encode(value: &Self, out: &mut Writer) {
        out.string(value);
    }
}

impl Codec for bool {
    type Value = Self;

    fn decode(node: Node<'_>) -> Decoded<Self> {
        node.as_bool().ok_or_else(|| node.unfit())
    }

    fn encode(value: &Self, out: &mut Writer) {
        out.json(if *value { "true" } else { "false" });
    }
}

impl Codec for () {
    type Value = Self;

    fn decode(_: Node<'_>) -> Decoded<Self> {
        Ok(())
    }

    fn encode((): &Self, out: &mut Writer) {
        out.json("null");
    }
}

macro_rules! integers {
    ($($name:ty)*) => {$(
        impl Codec for $name {
            type Value = Self;

            fn decode(node: Node<'_>) -> Decoded<Self> {
                let exact = match node.as_number() {
                    Some(Number::Int(whole)) => Self::try_from(whole).ok(),
                    _ => node.raw().parse().ok(),
                };
                exact.ok_or_else(|| out_of_range(node, &Self::MIN, &Self::MAX))
            }

            fn encode(value: &Self, out: &mut Writer) {
                out.json(itoa::Buffer::new().format(*value));
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

#[cold]
fn out_of_range(
    node: Node<'_>,
    least: &dyn std::fmt::Display,
    most: &dyn std::fmt::Display,
) -> Unfit {
    Unfit::new(
        node,
        format!(
            "{} does not fit; expected an integer from {least} to {most}",
            node.excerpt()
        ),
    )
}

macro_rules! floats {
    ($($name:ty)*) => {$(
        impl Codec for $name {
            type Value = Self;

            fn decode(node: Node<'_>) -> Decoded<Self> {
                node.raw().parse().ok().filter(|float: &Self| float.is_finite()).ok_or_else(|| node.unfit())
            }

            fn encode(value: &Self, out: &mut Writer) {
                if value.is_finite() {
                    out.json(zmij::Buffer::new().format_finite(*value));
                } else {
                    out.fail(format!("{value} is not a JSON number"));
                }
            }
        }
    )*};
}

floats!(f32 f64);

impl<C: Codec> Codec for Option<C> {
    type Value = Option<C::Value>;

    fn decode(node: Node<'_>) -> Decoded<Self::Value> {
        if node.kind() == NULL {
            Ok(None)
        } else {
            C::decode(node).map(Some)
        }
    }

    fn encode(value: &Self::Value, out: &mut Writer) {
        match value {
            Some(value) => C::encode(value, out),
            None => out.json("null"),
        }
    }
}

impl<C: Codec> Codec for Box<C> {
    type Value = Box<C::Value>;

    fn decode(node: Node<'_>) -> Decoded<Self::Value> {
        node.reserve(size_of::<C::Value>() + OVERHEAD)?;
        C::decode(node).map(Box::new)
    }

    fn encode(value: &Self::Value, out: &mut Writer) {
        C::encode(value, out);
    }
}

impl<C: Codec> Codec for Vec<C> {
    type Value = Vec<C::Value>;

    fn decode(node: Node<'_>) -> Decoded<Self::Value> {
        node.positions().rest::<C>()
    }

    fn encode(values: &Self::Value, out: &mut Writer) {
        out.begin_array();
        out.rest::<C>(values);
        out.end_array();
    }
}

impl<C: Codec> Codec for BTreeMap<String, C> {
    type Value = BTreeMap<String, C::Value>;

    fn decode(node: Node<'_>) -> Decoded<Self::Value> {
        node.fields().extra::<C>()
    }

    fn encode(values: &Self::Value, out: &mut Writer) {
        out.begin_object();
        out.extra::<C>(values);
        out.end_object();
    }
}

/// The memory of a list of `count` items.
pub(super) fn list_cost(count: usize, item: usize) -> usize {
    if count == 0 {
        0
    } else {
        count.saturating_mul(item).saturating_add(OVERHEAD)
    }
}

/// The memory of a `BTreeMap`, whose nodes have 11 slots and hold at least 5 entries.
pub(super) fn map_cost(count: usize, value: usize) -> usize {
    let nodes = if count <= 11 { count.min(1) } else { count / 5 };
    nodes.saturating_mul(11 * (size_of::<String>() + value) + OVERHEAD)
}

macro_rules! tuples {
    ($(($($codec:ident $index:tt),+))*) => {$(
        impl<$($codec: Codec),+> Codec for ($($codec,)+) {
            type Value = ($($codec::Value,)+);

            fn decode(node: Node<'_>) -> Decoded<Self::Value> {
                let mut positions = node.positions();
                Ok(($(positions.required::<$codec>()?,)+))
            }

            fn encode(value: &Self::Value, out: &mut Writer) {
                out.begin_array();
                $(out.item::<$codec>(&value.$index);)+
                out.end_array();
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

impl Codec for Value {
    type Value = Self;

    fn decode(node: Node<'_>) -> Decoded<Self> {
        Ok(match node.kind() {
            NULL => Self::Null,
            STRING => Self::String(String::decode(node)?),
            ARRAY => Self::Array(Vec::<Self>::decode(node)?),
            OBJECT => {
                node.reserve(map_cost(node.members().count(), size_of::<Self>()))?;
                let members = node
                    .members()
                    .map(|(key, value)| Ok((String::decode(key)?, Self::decode(value)?)));
                Self::Object(members.collect::<Decoded<_>>()?)
            }
            _ => match node.as_bool() {
                Some(flag) => Self::Bool(flag),
                None => Self::Number(json_number(node).ok_or_else(|| node.unfit())?),
            },
        })
    }

    fn encode(value: &Self, out: &mut Writer) {
        out.json(&value.to_string());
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
