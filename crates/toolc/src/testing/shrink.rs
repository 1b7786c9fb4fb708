//! Values that are a step smaller than another.

use serde_json::{Value, json};

/// The boldest come first. They may break the schema.
pub(super) fn smaller(value: &Value) -> Vec<Value> {
    match value {
        Value::Null | Value::Bool(false) => Vec::new(),
        Value::Bool(true) => vec![json!(false)],
        Value::Number(number) => match (number.as_i128(), number.as_f64()) {
            (Some(whole), _) => nearer_zero(whole),
            (_, Some(float)) if float.abs() < 1e18 => vec![json!(0), json!(float.trunc() as i64)],
            _ => vec![json!(0), json!(i64::MAX), json!(i64::MIN)],
        },
        Value::String(text) => {
            let letters: Vec<_> = text.chars().collect();
            let plain = text
                .chars()
                .any(|c| c != 'a')
                .then(|| vec!['a'; letters.len()]);
            shorter(&letters)
                .into_iter()
                .chain(plain)
                .map(|letters| String::from_iter(letters).into())
                .collect()
        }
        Value::Array(items) => {
            let inside = items.iter().enumerate().flat_map(|(position, item)| {
                smaller(item).into_iter().map(move |item| {
                    let mut items = items.clone();
                    items[position] = item;
                    items
                })
            });
            shorter(items)
                .into_iter()
                .chain(inside)
                .map(Value::Array)
                .collect()
        }
        Value::Object(members) => {
            let without = members.keys().map(|key| (key, None));
            let inside = members.iter().flat_map(|(key, member)| {
                smaller(member)
                    .into_iter()
                    .map(move |member| (key, Some(member)))
            });
            let changed = without.chain(inside).map(|(key, member)| {
                let mut members = members.clone();
                match member {
                    Some(member) => members.insert(key.clone(), member),
                    None => members.remove(key),
                };
                Value::Object(members)
            });
            changed.collect()
        }
    }
}

/// Steps of all, a half, a quarter and so on, which find a threshold as a binary search would.
fn halvings(size: u128) -> impl Iterator<Item = u128> {
    std::iter::successors(Some(size), |step| Some(step / 2)).take_while(|step| *step > 0)
}

fn nearer_zero(whole: i128) -> Vec<Value> {
    let nearer = halvings(whole.unsigned_abs()).map(|step| whole - whole.signum() * step as i128);
    nearer
        .filter_map(serde_json::Number::from_i128)
        .map(Value::Number)
        .collect()
}

fn shorter<T: Clone>(items: &[T]) -> Vec<Vec<T>> {
    const MOST_FOR_SINGLE_CUTS: usize = 32;
    let ends = halvings(items.len() as u128).flat_map(|cut| {
        [
            items[..items.len() - cut as usize].to_vec(),
            items[cut as usize..].to_vec(),
        ]
    });
    let middles =
        (1..items.len().saturating_sub(1)).filter(|_| items.len() <= MOST_FOR_SINGLE_CUTS);
    ends.chain(middles.map(|at| [&items[..at], &items[at + 1..]].concat()))
        .collect()
}
