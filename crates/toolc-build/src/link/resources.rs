//! A resource's URI, against its input and against the other resources.

use std::collections::HashSet;

use crate::diagnostic::Report;
use crate::model::{Kind, Model, Operation, Piece, Text};

pub(super) fn check(model: &Model, report: &mut Report) {
    let resources: Vec<_> = model
        .of_kind(Kind::Resource)
        .filter_map(|resource| Some((resource, resource.uri.as_ref()?)))
        .collect();
    for (position, &(resource, uri)) in resources.iter().enumerate() {
        check_variables(model, resource, uri, report);
        let own = steps(uri);
        // A fixed resource takes priority over a template, so only two of the same sort can conflict.
        let is_rival = |other: &Text| {
            other.fields().next().is_some() == uri.fields().next().is_some()
                && overlap(&own, &steps(other))
        };
        if let Some((other, _)) = resources[..position]
            .iter()
            .find(|(_, other)| may_start_alike(other, uri) && is_rival(other))
        {
            report
                .error(
                    uri.span,
                    format!("one URI can match both this and `{}`", other.name),
                )
                .help("give each a fixed part of its own, such as `/by-name/`");
        }
    }
    // With no resources of its own, the server may be mounted beside those of another.
    for tool in model.tools().iter().filter(|_| !resources.is_empty()) {
        let named = tool
            .definition
            .get("_meta")
            .and_then(|meta| meta.get("ui")?.get("resourceUri"));
        let uris = || resources.iter().map(|(_, uri)| &*uri.written);
        if let Some(node) = named.filter(|node| !uris().any(|uri| node.as_str() == Some(uri))) {
            report
                .error(node.span, format!("no resource has the URI {node}"))
                .suggest(node.as_str().unwrap_or_default(), uris());
        }
    }
}

fn check_variables(model: &Model, resource: &Operation, uri: &Text, report: &mut Report) {
    let fields = model.fields(resource.input);
    let mut seen = HashSet::new();
    let is_query = |piece: &Piece| matches!(piece, Piece::Field(name) if name.starts_with('?'));
    if uri.pieces.iter().rev().skip(1).any(is_query)
        || uri.pieces.iter().any(is_query) && uri.written.matches('?').count() > 1
    {
        report
            .error(uri.span, "`{?…}` is the whole query, and ends the URI")
            .help("list all of its names in one, as in `{?line,limit}`");
    }
    for (name, span) in resource
        .verbatim
        .iter()
        .filter(|(name, _)| uri.variables().all(|own| own != name))
    {
        report
            .error(*span, format!("`{name}` is no variable of the URI"))
            .suggest(name, uri.variables());
    }
    for name in uri.variables() {
        if name.contains(['?', '#', '/', ';', '&', '*', ':', ',']) {
            report
                .error(
                    uri.span,
                    format!("`{{{name}}}` is a form of template that toolc does not read"),
                )
                .help("write `{name}` for one segment, `{+name}` for several, or `{?a,b}` for a query");
        } else if !model
            .fields(resource.full_input)
            .iter()
            .any(|field| *field.name == *name)
        {
            report
                .error(uri.span, format!("`{{{name}}}` is no field of the input"))
                .help(format!("add `input: {{{name}: str}}`"));
        } else if !seen.insert(name) {
            report.error(uri.span, format!("`{{{name}}}` is in the URI twice"));
        }
    }
    for field in fields.iter().filter(|field| !seen.contains(&*field.name)) {
        report
            .error(
                field.span,
                format!(
                    "`{}` is not in the URI, so it can never be given",
                    field.name
                ),
            )
            .help(format!("put `{{{}}}` in `uri`, or remove it", field.name));
    }
}

fn may_start_alike(a: &Text, b: &Text) -> bool {
    let start = |text| -> &str { Text::before_fields(text) };
    start(a).starts_with(start(b)) || start(b).starts_with(start(a))
}

#[derive(Clone, Copy)]
enum Step {
    Char(char),
    /// One character of a variable, which may be `/` if it takes segments.
    One(bool),
    /// Any number of further characters of the variable.
    More(bool),
}

fn steps(uri: &Text) -> Vec<Step> {
    let of = |piece: &Piece| match piece {
        Piece::Literal(text) => text.chars().map(Step::Char).collect(),
        Piece::Field(name) if name.starts_with('?') => Vec::new(),
        Piece::Field(name) => vec![
            Step::One(name.starts_with('+')),
            Step::More(name.starts_with('+')),
        ],
    };
    uri.pieces.iter().flat_map(of).collect()
}

/// Whether some text fits both, by walking the two side by side.
fn overlap(a: &[Step], b: &[Step]) -> bool {
    let takes = |has_segments, c| !matches!(c, '?' | '#') && (has_segments || c != '/');
    let agree = |x, y| match (x, y) {
        (Step::Char(x), Step::Char(y)) => x == y,
        (Step::Char(c), Step::One(wide) | Step::More(wide))
        | (Step::One(wide) | Step::More(wide), Step::Char(c)) => takes(wide, c),
        _ => true,
    };
    let repeats = |steps: &[Step], at: usize| matches!(steps.get(at), Some(Step::More(_)));
    let mut seen = HashSet::new();
    let mut open = vec![(0, 0)];
    while let Some((i, j)) = open.pop() {
        if !seen.insert((i, j)) {
            continue;
        }
        open.extend(repeats(a, i).then_some((i + 1, j)));
        open.extend(repeats(b, j).then_some((i, j + 1)));
        if a.get(i).zip(b.get(j)).is_some_and(|(&x, &y)| agree(x, y)) {
            open.push((
                i + usize::from(!repeats(a, i)),
                j + usize::from(!repeats(b, j)),
            ));
        }
    }
    seen.contains(&(a.len(), b.len()))
}
