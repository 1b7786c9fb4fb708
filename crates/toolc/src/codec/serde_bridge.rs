//! serde for generated types, through their own codecs, and codecs for users' serde types.

use std::cell::Cell;
use std::marker::PhantomData;

use serde_core::de::{DeserializeOwned, Error as _};
use serde_core::ser::Error as _;
use serde_core::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::{Codec, Decoded, Unfit, Writer};
use crate::json::kinds::{ARRAY, OBJECT, STRING};
use crate::json::{DEEPEST, Document, Node, Number};
use crate::schema::{Level, Repair, Schema};

/// Implements `Serialize` and `Deserialize` for a generated type.
#[doc(hidden)]
#[macro_export]
macro_rules! __serde_impls {
    ($name:ident, $schema:path) => {
        impl $crate::__private::Serialize for $name {
            fn serialize<S: $crate::__private::Serializer>(
                &self,
                to: S,
            ) -> ::core::result::Result<S::Ok, S::Error> {
                $crate::__private::serialize::<Self, S>(self, to)
            }
        }

        impl<'de> $crate::__private::Deserialize<'de> for $name {
            fn deserialize<D: $crate::__private::Deserializer<'de>>(
                from: D,
            ) -> ::core::result::Result<Self, D::Error> {
                $crate::__private::deserialize::<Self, D>(from, &$schema)
            }
        }
    };
}

pub fn serialize<C: Codec, S: Serializer>(value: &C::Value, to: S) -> Result<S::Ok, S::Error> {
    let json = Writer::encode(&|out| C::encode(value, out)).map_err(S::Error::custom)?;
    let document = Document::parse_own(&json).map_err(S::Error::custom)?;
    Replay(document.root()).serialize(to)
}

pub fn deserialize<'de, C: Codec, D: Deserializer<'de>>(
    from: D,
    schema: &Schema,
) -> Result<C::Value, D::Error> {
    let mut json = Value::deserialize(from)?.to_string();
    if let Some(trim) = TRIM.get() {
        json = trim(
            schema,
            Document::parse_own(&json).map_err(D::Error::custom)?.root(),
        );
    }
    let document = Document::parse_own(&json).map_err(D::Error::custom)?;
    let aliases = Repair {
        max_depth: DEEPEST,
        level: Level::Aliases,
    };
    schema
        .admit(document.root(), Some(aliases), C::decode)
        .map_err(|faults| D::Error::custom(format!("invalid value:{faults}")))
}

type Trim = fn(&Schema, Node<'_>) -> String;

thread_local! {
    /// Set within [`lenient`]. serde has no way to pass a mode to the types inside a `T`.
    static TRIM: Cell<Option<Trim>> = const { Cell::new(None) };
}

/// Reads generated types from another system's data: keys that they do not declare are dropped,
/// and so is a null for an optional field. All else is checked as usual.
///
/// `from` is a [`Value`], or any other deserializer, and `T` any type that holds generated ones.
/// It also serves as `#[serde(deserialize_with = "toolc::lenient")]`.
///
/// # Errors
///
/// If what is left breaks the schema.
pub fn lenient<'de, T: Deserialize<'de>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    struct Restore(Option<Trim>);

    impl Drop for Restore {
        fn drop(&mut self) {
            TRIM.set(self.0);
        }
    }

    let _outer = Restore(TRIM.replace(Some(Schema::trim)));
    T::deserialize(from)
}

/// Plays parsed JSON into a serializer, keeping the order of keys.
struct Replay<'a>(Node<'a>);

impl Serialize for Replay<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let node = self.0;
        match (node.kind(), node.as_number()) {
            (STRING, _) => to.serialize_str(&node.text()),
            (ARRAY, _) => to.collect_seq(node.items().map(Replay).collect::<Vec<_>>()),
            (OBJECT, _) => to.collect_map(
                node.members()
                    .map(|(key, value)| (key.text(), Replay(value)))
                    .collect::<Vec<_>>(),
            ),
            (_, Some(Number::Int(whole))) if !node.is_complex() => {
                match (i64::try_from(whole), u64::try_from(whole)) {
                    (Ok(signed), _) => to.serialize_i64(signed),
                    (_, Ok(unsigned)) => to.serialize_u64(unsigned),
                    _ => to.serialize_i128(whole),
                }
            }
            (_, Some(_)) => match node.raw().parse() {
                Ok(wide) => to.serialize_u128(wide),
                Err(_) => to.serialize_f64(node.raw().parse().map_err(S::Error::custom)?),
            },
            _ => match node.as_bool() {
                Some(flag) => to.serialize_bool(flag),
                None => to.serialize_unit(),
            },
        }
    }
}

/// The codec of an `x-rust-type`.
pub struct Foreign<T>(PhantomData<T>);

impl<T: Serialize + DeserializeOwned> Codec for Foreign<T> {
    type Value = T;

    fn decode(node: Node<'_>) -> Decoded<T> {
        const LONGEST_FAULT: usize = 200;
        let mut value = Value::decode(node)?;
        whole_floats_to_integers(&mut value);
        T::deserialize(value).map_err(|error| {
            Unfit::new(
                node,
                error
                    .to_string()
                    .chars()
                    .take(LONGEST_FAULT)
                    .collect::<String>(),
            )
        })
    }

    fn encode(value: &T, out: &mut Writer) {
        match serde_json::to_string(value) {
            Ok(json) => out.json(&json),
            Err(error) => out.fail(error.to_string()),
        }
    }
}

/// JSON Schema calls `2.0` an integer, and serde does not.
fn whole_floats_to_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(whole_floats_to_integers),
        Value::Object(members) => members.values_mut().for_each(whole_floats_to_integers),
        Value::Number(number) if number.is_f64() => {
            // A cast would give the float's binary value, and not the digits that were sent.
            let whole = number
                .as_f64()
                .and_then(|float| float.to_string().parse().ok());
            if let Some(whole) = whole.and_then(serde_json::Number::from_i128) {
                *number = whole;
            }
        }
        _ => {}
    }
}
