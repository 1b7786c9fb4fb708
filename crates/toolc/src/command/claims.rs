//! `--claim`, which says who the local caller is.

use serde_json::{Map, Value};

use super::args::ServerArgs;
use crate::{Caller, Context};

/// The context, with a caller that has the claims.
pub(super) fn with_claims(cx: &Context, args: &ServerArgs) -> Result<Context, String> {
    if !args.has("claim") {
        return Ok(cx.clone());
    } else if args.has("http") || cx.caller().is_some() {
        return Err(
            "--claim is for the local caller; over HTTP, claims come from each request's token"
                .to_owned(),
        );
    }
    let mut claims = Map::new();
    for given in args.values("claim").flat_map(pairs) {
        let pair = given.split_once('=').filter(|(name, _)| !name.is_empty());
        let (name, value) =
            pair.ok_or_else(|| format!("--claim takes NAME=VALUE, not {given:?}"))?;
        match claims.get_mut(name) {
            Some(Value::Array(values)) => values.push(value.into()),
            Some(first) => *first = Value::Array(vec![first.take(), value.into()]),
            None => drop(claims.insert(name.to_owned(), value.into())),
        }
    }
    let subject = claims.get("sub").and_then(Value::as_str).unwrap_or("local");
    Ok(cx
        .clone()
        .with(Caller::operator(subject).with_claims(claims.into())))
}

/// A comma begins another claim only if an `=` follows it.
fn pairs(text: &str) -> Vec<String> {
    let mut pairs: Vec<String> = Vec::new();
    for piece in text.split(',') {
        match pairs.last_mut() {
            Some(last) if !piece.contains('=') => last.extend([",", piece]),
            _ => pairs.push(piece.trim_start().to_owned()),
        }
    }
    pairs
}
