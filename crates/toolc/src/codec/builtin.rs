//! Codecs for the standard types of the type table.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Codec, Decoded, Unfit, Writer};
use crate::json::kinds::NULL;
use crate::json::memory::OVERHEAD;
use crate::json::{Node, Number};

impl Codec for String {
    type Value = Self;

    fn decode(node: Node<'_>) -> Decoded<Self> {
        node.to_owned_text()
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
    ($($name:ty: $quick:expr),*) => {$(
        impl Codec for $name {
            type Value = Self;

            fn decode(node: Node<'_>) -> Decoded<Self> {
                let text = node.raw();
                $quick(text).or_else(|| text.parse().ok()).filter(|float: &Self| float.is_finite()).ok_or_else(|| node.unfit())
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

// By way of an `f64`, an `f32` would be rounded twice.
floats!(f32: (|_| None), f64: crate::json::short_decimal);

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
        node.to_tree()
    }

    fn encode(value: &Self, out: &mut Writer) {
        out.json(&value.to_string());
    }
}
