//! Compares the routes of forwarded tools.

use percent_encoding::percent_decode_str;
use toolc_build::__private::model::{Operation, Parameter, Piece, Route};

/// The method and the path, without the names of its fields.
pub fn shape(route: &Route) -> String {
    let pieces = route.path.pieces.iter().map(|piece| match piece {
        Piece::Literal(text) => text,
        Piece::Field(_) => "{}",
    });
    format!("{} {}", route.method, pieces.collect::<String>())
}

/// Whether `own` is a request that `theirs` takes. For each field of their path, this gives the text
/// that `own` has in its place, or `None` where `own` has a field too.
pub fn fill(own: &Route, theirs: &Route) -> Option<Vec<Option<String>>> {
    let shape = shape(own);
    let mut rest = shape.strip_prefix(&theirs.method)?.strip_prefix(' ')?;
    let mut filled = Vec::new();
    let mut pieces = theirs.path.pieces.iter().peekable();
    while let Some(piece) = pieces.next() {
        rest = match (piece, rest.strip_prefix("{}")) {
            (Piece::Literal(text), _) => rest.strip_prefix(text)?,
            (Piece::Field(_), Some(after)) => {
                filled.push(None);
                after
            }
            (Piece::Field(name), None) => {
                let room = rest
                    .find(|c| c == '{' || c == '/' && !name.starts_with('+'))
                    .unwrap_or(rest.len());
                let end = match pieces.peek() {
                    Some(Piece::Literal(next)) => rest.find(next).filter(|end| *end <= room)?,
                    _ => room,
                };
                let (text, after) = rest.split_at(end);
                filled.push(Some(
                    percent_decode_str(text).decode_utf8_lossy().into_owned(),
                ));
                Some(after).filter(|_| !text.is_empty())?
            }
        };
    }
    rest.is_empty().then_some(filled)
}

/// The first difference in what is sent for the arguments that both have.
pub fn change([old, new]: [&Operation; 2], are_manifests: bool) -> Option<String> {
    if are_manifests
        && old.sql.as_ref().map(|sql| &sql.statements)
            != new.sql.as_ref().map(|sql| &sql.statements)
    {
        return Some("`sql` changed".to_owned());
    }
    let fields = new
        .definition
        .get("inputSchema")
        .map_or(&[][..], |schema| schema.entries_of("properties"));
    let has_defaults = fields
        .iter()
        .any(|field| field.node.get("default").is_some());
    let paging = |tool: &Operation| {
        tool.paging
            .as_ref()
            .map(|paging| (paging.way.clone(), paging.items.clone()))
    };
    if old.is_declarative()
        && new.is_declarative()
        && paging(old)
            .zip(paging(new))
            .is_some_and(|(old, new)| old != new)
    {
        return Some("it is paged in another way".to_owned());
    }
    let (old, new) = match (&old.route, &new.route) {
        (Some(old), Some(new)) => (old, new),
        (Some(_), None) if are_manifests => return Some("now has a handler".to_owned()),
        (None, Some(new)) if are_manifests => return Some(format!("now calls {}", new.line())),
        _ => return None,
    };
    if shape(old) != shape(new) || old.url != new.url {
        return Some(format!(
            "now calls {}, in place of {}",
            new.line(),
            old.line()
        ));
    }
    if are_manifests
        && (old.sends_defaults == Some(true)) != (new.sends_defaults == Some(true))
        && has_defaults
    {
        return Some("`sendDefaults` changed".to_owned());
    }
    let how = |each: &Parameter| (each.place, each.name.clone(), each.style, each.explodes);
    let is_moved = |before: &&Parameter| {
        let mut after = new
            .parameters
            .iter()
            .filter(|after| after.source == before.source)
            .peekable();
        after.peek().is_some() && after.all(|after| how(after) != how(before))
    };
    if let Some(moved) = old.parameters.iter().find(is_moved) {
        return Some(format!("input.{}: it is sent in another way", moved.source));
    }
    let (before, after) = old.body.as_ref().zip(new.body.as_ref())?;
    (before.media_type != after.media_type).then(|| format!("its body is now {}", after.media_type))
}
