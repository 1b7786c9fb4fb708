//! Compares forwarded tools, and lines a manifest up with the description that it was pruned from.

use toolc_build::__private::model::{Operation, Parameter, Piece, Route};

use super::side::Side;
use crate::import::Origin;

/// The method and the path, without the names of its fields.
fn shape(route: &Route) -> String {
    let pieces = route.path.pieces.iter().map(|piece| match piece {
        Piece::Literal(text) => text,
        Piece::Field(_) => "{}",
    });
    format!("{} {}", route.method, pieces.collect::<String>())
}

/// A team renames tools, rewords them, and adds outputs and handlers. None of that is a drift of the API.
pub fn align(old: &mut Side, new: &mut Side) {
    let (manifest, description) = match (old.origin, new.origin) {
        (Origin::Manifest, Origin::Description) => (&mut old.model, &mut new.model),
        (Origin::Description, Origin::Manifest) => (&mut new.model, &mut old.model),
        _ => return,
    };
    manifest.operations.retain(|tool| tool.route.is_some());
    for own in &mut manifest.operations {
        let wanted = own.route.as_ref().map(shape);
        let by_route = description
            .operations
            .iter()
            .position(|other| other.route.as_ref().map(shape) == wanted);
        let by_name = || {
            description
                .operations
                .iter()
                .position(|other| other.name == own.name)
        };
        let Some(other) = by_route
            .or_else(by_name)
            .map(|place| &description.operations[place])
        else {
            continue;
        };
        own.name.clone_from(&other.name);
        own.definition = other.definition.clone();
        own.output.take_if(|_| other.output.is_none());
    }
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
