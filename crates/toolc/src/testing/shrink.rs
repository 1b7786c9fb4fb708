//! Values that are a step smaller than another.

use serde_json::{Value, json};

type Values<'a> = Box<dyn Iterator<Item = Value> + Send + 'a>;

fn these<const N: usize>(values: [Value; N]) -> Values<'static> {
    Box::new(values.into_iter())
}

/// Smaller versions of a value, the smallest first. They may break the schema.
/// Each is a whole copy, so they are made lazily.
pub(super) fn smaller(value: &Value) -> Values<'_> {
    match value {
        Value::Null | Value::Bool(false) => these([]),
        Value::Bool(true) => these([json!(false)]),
        Value::Number(number) => match (number.as_i128(), number.as_f64()) {
            (Some(whole), _) => Box::new(nearer_zero(whole)),
            (_, Some(float)) if float.abs() < 1e18 => {
                these([json!(0), json!(float.trunc() as i64)])
            }
            _ => these([json!(0), json!(i64::MAX), json!(i64::MIN)]),
        },
        Value::String(text) => {
            let letters: Vec<_> = text.chars().collect();
            let plain = text
                .chars()
                .any(|c| c != 'a')
                .then(|| vec!['a'; letters.len()]);
            let texts = shorter(letters).chain(plain);
            Box::new(texts.map(|letters| String::from_iter(letters).into()))
        }
        Value::Array(items) => {
            let inside = items.iter().enumerate().flat_map(move |(position, item)| {
                smaller(item).map(move |item| {
                    let mut items = items.clone();
                    items[position] = item;
                    items
                })
            });
            Box::new(shorter(items.clone()).chain(inside).map(Value::Array))
        }
        Value::Object(members) => {
            let without = members.keys().map(|key| (key, None));
            let inside = members
                .iter()
                .flat_map(|(key, member)| smaller(member).map(move |member| (key, Some(member))));
            Box::new(without.chain(inside).map(|(key, member)| {
                let mut members = members.clone();
                match member {
                    Some(member) => members.insert(key.clone(), member),
                    None => members.remove(key),
                };
                Value::Object(members)
            }))
        }
    }
}

/// Steps of all, a half, a quarter and so on, which find a threshold as a binary search would.
fn halvings(size: u128) -> impl Iterator<Item = u128> {
    std::iter::successors(Some(size), |step| Some(step / 2)).take_while(|step| *step > 0)
}

fn nearer_zero(whole: i128) -> impl Iterator<Item = Value> {
    halvings(whole.unsigned_abs())
        .map(move |step| whole - whole.signum() * step as i128)
        .filter_map(serde_json::Number::from_i128)
        .map(Value::Number)
}

fn shorter<T: Clone>(items: Vec<T>) -> impl Iterator<Item = Vec<T>> {
    const MOST_FOR_SINGLE_CUTS: usize = 32;
    let size = items.len();
    let ends =
        halvings(size as u128).flat_map(move |cut| [size - cut as usize..size, 0..cut as usize]);
    let middles = (1..size.saturating_sub(1)).filter(move |_| size <= MOST_FOR_SINGLE_CUTS);
    ends.chain(middles.map(|at| at..at + 1))
        .map(move |cut| [&items[..cut.start], &items[cut.end..]].concat())
}
