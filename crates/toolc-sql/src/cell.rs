//! One value, between JSON and a database. Each way it stays exact, or is refused.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use jiff::Timestamp;
use serde_json::Value;

use crate::tables::Type;

/// Up to here, a float holds every integer.
const EXACT: f64 = (1u64 << 53) as f64;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Cell {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Decimal(String),
    Text(String),
    Time(Timestamp),
    Bytes(Vec<u8>),
    Json(String),
    List(Vec<Cell>),
}

fn whole(float: f64) -> Option<i64> {
    (float.fract() == 0.0 && float.abs() < EXACT).then_some(float as i64)
}

fn has_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::Array(items) => items.iter().any(has_nul),
        Value::Object(members) => members
            .iter()
            .any(|(key, inner)| key.contains('\0') || has_nul(inner)),
        _ => false,
    }
}

fn push_string(out: &mut String, text: &str) {
    out.push_str(&serde_json::to_string(text).unwrap_or_default());
}

impl Cell {
    /// An argument that has passed its schema. The error says why a database cannot hold it.
    pub fn from_json(json: &str, ty: Type) -> Result<Self, &'static str> {
        let value: Value =
            serde_json::from_str(json).map_err(|_| "is too large or too deep for the database")?;
        match ty {
            _ if has_nul(&value) => {
                Err("has a NUL character, which the database cannot store; leave that out")
            }
            // An object is kept as text, so that its numbers keep all of their digits.
            Type::Json | Type::Any if value.is_object() => Ok(Self::Json(json.to_owned())),
            _ => Self::from_value(value, ty),
        }
    }

    fn from_value(value: Value, ty: Type) -> Result<Self, &'static str> {
        Ok(match (value, ty) {
            (Value::Null, _) => Self::Null,
            (_, Type::Presence) => Self::Text("given".to_owned()),
            (Value::Bool(flag), _) => Self::Bool(flag),
            (Value::Number(number), Type::Float) => {
                Self::Float(number.as_f64().unwrap_or_default())
            }
            (Value::Number(number), Type::Any) if number.is_f64() => {
                Self::Float(number.as_f64().unwrap_or_default())
            }
            (Value::Number(number), _) => Self::Int(
                number
                    .as_i64()
                    .or_else(|| whole(number.as_f64()?))
                    .ok_or("is past the 64 bits that the database's integers have")?,
            ),
            (Value::String(text), Type::Decimal) => Self::Decimal(text),
            (Value::String(text), Type::Uuid) => Self::Text(text.to_ascii_lowercase()),
            (Value::String(text), Type::DateTime) => {
                Self::Time(text.parse().map_err(|_| "is no time")?)
            }
            (Value::String(text), Type::Bytes) => {
                let bytes =
                    STANDARD_NO_PAD.decode(text.replace(['\r', '\n'], "").trim_end_matches('='));
                Self::Bytes(bytes.map_err(|_| "must be in base64")?)
            }
            (Value::String(text), _) => Self::Text(text),
            (Value::Array(items), _) => {
                let inner = if let Type::List(inner) = ty {
                    *inner
                } else {
                    Type::Any
                };
                Self::List(
                    items
                        .into_iter()
                        .map(|item| Self::from_value(item, inner))
                        .collect::<Result<_, _>>()?,
                )
            }
            (object, _) => Self::Json(object.to_string()),
        })
    }

    /// Appends the cell as JSON of a declared type. The error says what the cell is instead, and quotes no value.
    pub fn write(&self, ty: Type, out: &mut String) -> Result<(), &'static str> {
        use Type::{Any, Bool, Bytes, Date, DateTime, Decimal, Float, Int, Json, List, Text, Uuid};
        match (self, ty) {
            (Self::Null, _) => out.push_str("null"),
            (Self::Bool(true), Bool | Any) | (Self::Int(1), Bool) => out.push_str("true"),
            (Self::Bool(false), Bool | Any) | (Self::Int(0), Bool) => out.push_str("false"),
            (Self::Int(number), Int | Float | Any) => out.push_str(&number.to_string()),
            (Self::Int(number), Decimal) => push_string(out, &number.to_string()),
            (Self::Float(number), Int) => {
                Self::Int(whole(*number).ok_or("a float that is no exact integer")?)
                    .write(Int, out)?
            }
            (Self::Float(number), Float | Any) => out.push_str(
                &serde_json::Number::from_f64(*number)
                    .ok_or("a float that is not finite")?
                    .to_string(),
            ),
            (Self::Decimal(digits), Int | Float) => out.push_str(digits),
            (Self::Decimal(digits), Decimal | Text | Any) => push_string(out, digits),
            // SQLite's own functions write UTC with no `T` and no offset.
            (Self::Text(text), DateTime) => {
                let time = text.parse().or_else(|_| format!("{text}Z").parse());
                Self::Time(time.map_err(|_| "text that is no time")?).write(DateTime, out)?;
            }
            (Self::Text(text), Text | Decimal | Uuid | Date | Any) => push_string(out, text),
            (Self::Text(text), Json | List(_)) | (Self::Json(text), _) => {
                serde_json::from_str::<serde_core::de::IgnoredAny>(text)
                    .map_err(|_| "text that is no JSON")?;
                out.push_str(text);
            }
            (Self::Time(time), DateTime | Text | Any) => push_string(out, &time.to_string()),
            (Self::Bytes(bytes), Bytes | Any) => push_string(out, &STANDARD.encode(bytes)),
            (Self::List(items), List(_) | Any) => {
                out.push('[');
                for (position, item) in items.iter().enumerate() {
                    out.push_str(if position > 0 { "," } else { "" });
                    item.write(if let List(inner) = ty { *inner } else { Any }, out)?;
                }
                out.push(']');
            }
            (Self::Bool(_), _) => return Err("a boolean"),
            (Self::Int(_), _) => return Err("an integer"),
            (Self::Float(_), _) => return Err("a float"),
            (Self::Decimal(_), _) => return Err("a decimal"),
            (Self::Text(_), _) => return Err("text"),
            (Self::Time(_), _) => return Err("a time"),
            (Self::Bytes(_), _) => return Err("bytes"),
            (Self::List(_), _) => return Err("an array"),
        }
        Ok(())
    }

    /// The cell as JSON, whatever its type.
    pub fn to_json(&self) -> Result<String, &'static str> {
        let mut json = String::new();
        self.write(Type::Any, &mut json).map(|()| json)
    }
}
