//! Cells on PostgreSQL's wire. Parameters go as text, which the server reads exactly, and rows come in binary.

use std::error::Error;
use std::fmt::Write;

use bytes::BytesMut;
use jiff::civil::date;
use jiff::{SignedDuration, Timestamp};
use tokio_postgres::types::{Format, FromSql, IsNull, Kind, ToSql, Type, to_sql_checked};

use super::prepare::Prepared;
use crate::cell::Cell;
use crate::failure::Failure;
use crate::tables;
use crate::transaction::Native;

type Fallible<T> = Result<T, Box<dyn Error + Sync + Send>>;

/// PostgreSQL counts time from the year 2000.
const EPOCH: Timestamp = Timestamp::constant(946_684_800, 0);

fn base(ty: &Type) -> &Type {
    if let Kind::Domain(inner) = ty.kind() {
        base(inner)
    } else {
        ty
    }
}

fn holds(ty: &Type) -> Option<&'static tables::Type> {
    use tables::Type::{Bool, Bytes, Date, DateTime, Decimal, Float, Int, Json, List, Text, Uuid};
    static LISTS: [tables::Type; 10] = [
        List(&Bool),
        List(&Bytes),
        List(&Date),
        List(&DateTime),
        List(&Decimal),
        List(&Float),
        List(&Int),
        List(&Json),
        List(&Text),
        List(&Uuid),
    ];
    let ty = base(ty);
    Some(match *ty {
        Type::BOOL => &Bool,
        Type::INT2 | Type::INT4 | Type::INT8 => &Int,
        Type::FLOAT4 | Type::FLOAT8 => &Float,
        Type::NUMERIC => &Decimal,
        Type::UUID => &Uuid,
        Type::DATE => &Date,
        Type::TIMESTAMP | Type::TIMESTAMPTZ => &DateTime,
        Type::BYTEA => &Bytes,
        Type::JSON | Type::JSONB => &Json,
        Type::TEXT | Type::VARCHAR | Type::BPCHAR | Type::NAME | Type::TIME => &Text,
        _ => match ty.kind() {
            Kind::Enum(_) => &Text,
            Kind::Array(inner) => {
                return holds(inner)
                    .and_then(|inner| LISTS.iter().find(|list| **list == List(inner)));
            }
            _ => (ty.name() == "citext").then_some(&Text)?,
        },
    })
}

pub(super) fn native(ty: &Type) -> Native {
    let name = ty
        .name()
        .strip_prefix('_')
        .map_or(ty.name().to_owned(), |item| format!("{item}[]"));
    Native {
        name,
        holds: holds(ty).copied(),
        also: &[],
    }
}

#[derive(Debug)]
pub(super) struct Sent(Option<String>);

impl ToSql for Sent {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Fallible<IsNull> {
        let Some(text) = &self.0 else {
            return Ok(IsNull::Yes);
        };
        out.extend_from_slice(text.as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}

/// `first` is how many parameters the transaction's earlier statements have.
pub(super) fn send(
    cells: &[Cell],
    prepared: &Prepared,
    first: usize,
) -> Result<Vec<Sent>, Failure> {
    if cells.len() != prepared.parameters.len() {
        return Err(Failure::Engine(format!(
            "it takes {} parameters, and got {}",
            prepared.parameters.len(),
            cells.len()
        )));
    }
    let each = cells
        .iter()
        .zip(prepared.parameters.iter().zip(&prepared.scales))
        .enumerate();
    each.map(|(position, (cell, (ty, scale)))| match cell {
        Cell::Null => Ok(Sent(None)),
        _ => text(cell, ty, *scale)
            .map(|text| Sent(Some(text)))
            .ok_or(Failure::Rounding(first + position)),
    })
    .collect()
}

/// A cell as a parameter's text, or `None` if the server would round it.
fn text(cell: &Cell, ty: &Type, scale: Option<usize>) -> Option<String> {
    let ty = base(ty);
    let text = match (cell, ty.kind()) {
        _ if matches!(*ty, Type::JSON | Type::JSONB) => return cell.to_json().ok(),
        (Cell::List(items), Kind::Array(inner)) => {
            let item = |item: &Cell| match item {
                Cell::Null => Some("NULL".to_owned()),
                _ => Some(format!(
                    "\"{}\"",
                    text(item, inner, scale)?
                        .replace('\\', "\\\\")
                        .replace('"', "\\\"")
                )),
            };
            return Some(format!(
                "{{{}}}",
                items
                    .iter()
                    .map(item)
                    .collect::<Option<Vec<_>>>()?
                    .join(",")
            ));
        }
        (Cell::Decimal(text) | Cell::Text(text) | Cell::Json(text), _) => text.clone(),
        (Cell::Float(number), _) => number.to_string(),
        (Cell::Time(time), _) => time.to_string(),
        (Cell::Bytes(bytes), _) => format!("\\x{}", hex(bytes)),
        _ => cell.to_json().ok()?,
    };
    let fraction = text.split_once('.').map_or("", |(_, rest)| {
        rest.split(|c: char| !c.is_ascii_digit())
            .next()
            .unwrap_or_default()
    });
    let places = fraction.trim_end_matches('0').len();
    let is_exact = match *ty {
        Type::NUMERIC => scale.is_none_or(|scale| places <= scale),
        Type::TIMESTAMP | Type::TIMESTAMPTZ | Type::TIME => places <= scale.unwrap_or(6),
        Type::DATE => !matches!(cell, Cell::Time(_)),
        Type::FLOAT4 => text
            .parse::<f32>()
            .is_ok_and(|near| near.to_string().parse::<f64>() == text.parse()),
        Type::FLOAT8 => {
            !matches!(cell, Cell::Int(number) if *number as f64 as i128 != i128::from(*number))
        }
        _ => true,
    };
    // With no zone in its type, the server would drop an offset without a word.
    let in_utc = text
        .parse::<Timestamp>()
        .ok()
        .filter(|_| *ty == Type::TIMESTAMP);
    is_exact.then(|| in_utc.map_or(text, |time| time.to_string()))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

pub(super) struct Stored(pub Cell);

impl<'a> FromSql<'a> for Stored {
    fn from_sql(ty: &Type, raw: &'a [u8]) -> Fallible<Self> {
        let ty = base(ty);
        let text = |raw| std::str::from_utf8(raw).map(str::to_owned);
        let micros = || i64::from_sql(ty, raw).map(SignedDuration::from_micros);
        Ok(Self(match *ty {
            Type::BOOL => Cell::Bool(bool::from_sql(ty, raw)?),
            Type::INT2 => Cell::Int(i16::from_sql(ty, raw)?.into()),
            Type::INT4 => Cell::Int(i32::from_sql(ty, raw)?.into()),
            Type::INT8 => Cell::Int(i64::from_sql(ty, raw)?),
            // Widened through its decimal digits, so that 0.1 stays 0.1.
            Type::FLOAT4 => Cell::Float(f32::from_sql(ty, raw)?.to_string().parse()?),
            Type::FLOAT8 => Cell::Float(f64::from_sql(ty, raw)?),
            Type::NUMERIC => Cell::Decimal(numeric(raw).ok_or("it is not a finite number")?),
            Type::UUID => {
                let digits = hex(&<[u8; 16]>::try_from(raw)?);
                Cell::Text(
                    [0..8, 8..12, 12..16, 16..20, 20..32]
                        .map(|part| &digits[part])
                        .join("-"),
                )
            }
            Type::DATE => Cell::Text(
                date(2000, 1, 1)
                    .checked_add(jiff::Span::new().try_days(i32::from_sql(ty, raw)?)?)?
                    .to_string(),
            ),
            Type::TIME => Cell::Text(
                jiff::civil::Time::midnight()
                    .checked_add(micros()?)?
                    .to_string(),
            ),
            Type::TIMESTAMP | Type::TIMESTAMPTZ => Cell::Time(EPOCH.checked_add(micros()?)?),
            Type::BYTEA => Cell::Bytes(raw.to_vec()),
            Type::JSON => Cell::Json(text(raw)?),
            Type::JSONB => Cell::Json(text(
                raw.strip_prefix(&[1])
                    .ok_or("it is of a later version of jsonb")?,
            )?),
            _ if matches!(ty.kind(), Kind::Array(_)) => Cell::List(
                Vec::<Self>::from_sql(ty, raw)?
                    .into_iter()
                    .map(|item| item.0)
                    .collect(),
            ),
            _ if holds(ty).is_some() => Cell::Text(text(raw)?),
            _ => return Err(format!("toolc does not read the type {ty}; cast it to text").into()),
        }))
    }

    fn from_sql_null(_: &Type) -> Fallible<Self> {
        Ok(Self(Cell::Null))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

/// On the wire it has a count, a weight, a sign and a scale, and then digits in base 10,000. Decimal crates round one that is too long for them.
fn numeric(raw: &[u8]) -> Option<String> {
    let words = Vec::from_iter(
        raw.as_chunks()
            .0
            .iter()
            .map(|pair| i16::from_be_bytes(*pair)),
    );
    let [_, weight, sign @ (0 | 0x4000), scale, ref digits @ ..] = words[..] else {
        return None;
    };
    let (weight, scale) = (i32::from(weight), usize::try_from(scale).ok()?);
    let group = |power: i32| {
        format!(
            "{:04}",
            usize::try_from(weight - power)
                .ok()
                .and_then(|at| digits.get(at))
                .unwrap_or(&0)
        )
    };
    let whole: String = (0..=weight).rev().map(group).collect();
    let whole = Some(whole.trim_start_matches('0'))
        .filter(|whole| !whole.is_empty())
        .unwrap_or("0");
    let fraction: String = (1..=scale.div_ceil(4) as i32)
        .map(|place| group(-place))
        .collect();
    Some(format!(
        "{}{whole}{}{}",
        if sign == 0 { "" } else { "-" },
        if scale == 0 { "" } else { "." },
        &fraction[..scale]
    ))
}
