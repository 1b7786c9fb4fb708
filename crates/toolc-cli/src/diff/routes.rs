//! Compares the routes of forwarded tools.

use toolc_build::__private::model::{Operation, Parameter, Piece, Route};

/// The method and the path, without the names of its fields.
pub fn shape(route: &Route) -> String {
    let pieces = route.path.pieces.iter().map(|piece| match piece {
        Piece::Literal(text) => text,
        Piece::Field(_) => "{}",
    });
    format!("{} {}", route.method, pieces.collect::<String>())
}

/// The first difference in what is sent for the arguments that both have.
pub fn change([old, new]: [&Operation; 2], are_manifests: bool) -> Option<String> {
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
