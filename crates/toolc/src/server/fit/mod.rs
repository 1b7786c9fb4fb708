//! Makes a result fit a model: its `budget`, and the cursor of a tool with `page`.
//!
//! Sizes are in UTF-16 units, which is how clients count characters.

mod cursor;
mod json;
mod measure;
mod page;
mod text;

use crate::handler::outcome::Structure;
use crate::json::{Document, Node, Object};
use crate::tool::Operation;
use crate::tool::dispatch::Started;
use crate::tool::spec::{Kind, ToolSpec};
use crate::{Block, Context, Outcome, Server, Status};
use json::Cutter;

/// What is set aside for the note on a cut. No note is longer.
const NOTE_SIZE: usize = 240;

/// The code that a server links if one of its tools has a budget or pages.
pub(crate) struct Fit {
    /// Begins the handler of a tool with pages.
    pub start: fn(&Server, &Operation, Node<'_>, &Context) -> Started,
    /// Fits an outcome to its tool's budget. The `usize` is how many of its last blocks the handler attached.
    pub finish: fn(&Server, &ToolSpec, Outcome, usize, &Context) -> Outcome,
}

pub(crate) static FIT: Fit = Fit {
    start: page::start,
    finish,
};

impl Fit {
    #[inline]
    pub fn of(spec: &ToolSpec) -> Option<&'static Self> {
        spec.fit?.downcast_ref()
    }
}

/// Kept for a result whose list was read only until it had passed the budget.
#[cfg_attr(not(feature = "service"), allow(dead_code))]
pub(crate) struct Unread;

/// One thing that a cut has left out.
struct Loss {
    /// How much was left out, or 0 if that is not known. In that case `whole` is the amount that was kept.
    missing: usize,
    whole: usize,
    unit: &'static str,
    /// Where it is in a JSON value, if it is in one.
    path: String,
}

fn finish(
    server: &Server,
    spec: &ToolSpec,
    mut outcome: Outcome,
    attached: usize,
    cx: &Context,
) -> Outcome {
    let budget = spec.budget.unwrap_or(usize::MAX);
    let is_paged = spec.is_paged && !outcome.is_error();
    let apart = match &outcome.structure {
        Structure::Apart(json) => Some(&**json),
        _ => None,
    };
    let has_unread = !is_paged
        && outcome.structure != Structure::None
        && cx.take_kept().is_some_and(|kept| kept.is::<Unread>());
    if !is_paged
        && !has_unread
        && text::fit_in(&outcome.blocks, budget)
        && apart.is_none_or(|json| measure::fits(json, budget))
    {
        return outcome;
    }
    let mut losses = Vec::new();
    let mut remarks = outcome.blocks.split_off(outcome.blocks.len() - attached);
    // What a handler attaches is seldom long, and often a warning, so it keeps a share.
    let spare = budget.saturating_sub(text::size_of(&outcome.blocks, budget) + NOTE_SIZE);
    text::cut_blocks(&mut remarks, spare.max(budget / 4), &mut losses);
    let room = budget - text::size_of(&remarks, budget);
    if let Some(json) = outcome.structured_json() {
        let room = if losses.is_empty() {
            room
        } else {
            room.saturating_sub(NOTE_SIZE)
        };
        let fitted = Document::parse_own(json)
            .map_err(|_| String::new())
            .and_then(|document| match is_paged {
                true => page::finish(server, spec, document.root(), room, cx),
                false => fit_value(spec, document.root(), room, has_unread).ok_or_else(String::new),
            });
        let (json, lost) = match fitted {
            Ok(fitted) => fitted,
            Err(advice) => return too_large(spec, &advice),
        };
        match (&outcome.structure, outcome.blocks.first_mut()) {
            (Structure::FirstBlock, Some(first)) => *first = Block::text(json),
            _ => outcome.structure = Structure::Apart(json.into()),
        }
        losses.splice(..0, lost);
    }
    let room = room.saturating_sub(NOTE_SIZE);
    if outcome.structure != Structure::FirstBlock {
        text::cut_blocks(&mut outcome.blocks, room, &mut losses);
    }
    outcome.blocks.append(&mut remarks);
    if !losses.is_empty() {
        outcome.is_cut = true;
        outcome.blocks.push(Block::text(note(spec, &losses)));
    }
    outcome
}

/// A value that passes the output's schema, and leaves room for a note if it has lost anything.
fn fit_value(
    spec: &ToolSpec,
    value: Node<'_>,
    room: usize,
    has_unread: bool,
) -> Option<(String, Vec<Loss>)> {
    if !has_unread && measure::fits(value.raw(), room) {
        return Some((value.raw().to_owned(), Vec::new()));
    }
    let room = room.checked_sub(notes_size(spec))?;
    Cutter::each().find_map(|mut cutter| {
        let mut json = String::new();
        cutter.fit(value, room, "", &mut json)?;
        if has_unread {
            let kept = Document::parse_own(&json)
                .ok()?
                .root()
                .get("result")?
                .items()
                .count();
            cutter.losses.retain(|loss| loss.path != ".result");
            cutter.losses.insert(
                0,
                Loss {
                    missing: 0,
                    whole: kept,
                    unit: "items",
                    path: String::new(),
                },
            );
        }
        is_valid(spec, value, &json).then(|| (with_note(spec, json, &cutter.losses), cutter.losses))
    })
}

fn notes_size(spec: &ToolSpec) -> usize {
    NOTE_SIZE * (1 + usize::from(spec.has_cut_note))
}

/// Adds the note on a cut as `truncated`, since some clients show a model only the `structuredContent`.
fn with_note(spec: &ToolSpec, mut json: String, losses: &[Loss]) -> String {
    if spec.has_cut_note && !losses.is_empty() {
        Object::extend(&mut json, |more| {
            more.string("truncated", &note(spec, losses))
        });
    }
    json
}

/// Clients check formats too, so a cut may not break one.
fn is_valid(spec: &ToolSpec, whole: Node<'_>, json: &str) -> bool {
    let Some((schema, cut)) = spec.output.zip(Document::parse_own(json).ok()) else {
        return spec.output.is_none();
    };
    cut.root().matches(schema)
        && (spec.review_formats.is_none()
            || schema.false_claim(cut.root()).is_none()
            || schema.false_claim(whole).is_some())
}

fn note(spec: &ToolSpec, losses: &[Loss]) -> String {
    const MOST_NAMED: usize = 2;
    let name = |loss: &Loss| {
        let plain = |c: char| {
            if c.is_ascii_alphanumeric() || "_-.[]".contains(c) {
                c
            } else {
                '_'
            }
        };
        let path: String = loss
            .path
            .trim_start_matches('.')
            .chars()
            .take(24)
            .map(plain)
            .collect();
        let place = if path.is_empty() {
            path
        } else {
            format!(" of `{path}`")
        };
        if loss.missing == 0 {
            return format!("all after the first {} {}", loss.whole, loss.unit);
        }
        format!(
            "the last {} of {} {}{place}",
            loss.missing, loss.whole, loss.unit
        )
    };
    let named: Vec<_> = losses.iter().take(MOST_NAMED).map(name).collect();
    let more = if losses.len() > MOST_NAMED {
        ", and more"
    } else {
        ""
    };
    let advice = match spec.kind {
        _ if spec.is_paged && losses.iter().any(|loss| loss.path == page::ITEMS) => {
            " `next_cursor` goes on from there."
        }
        Kind::Tool if spec.read_only && !spec.is_paged => " Ask for less at once.",
        _ => "",
    };
    format!("Cut to fit. Missing: {}{more}.{advice}", named.join(", "))
}

fn too_large(spec: &ToolSpec, advice: &str) -> Outcome {
    let budget = spec.budget.unwrap_or_default();
    let (subject, effect) = match spec.kind {
        Kind::Tool => (
            "The tool did run, but its result",
            " Any change that it made stands.",
        ),
        _ => ("The resource", ""),
    };
    let message = format!(
        "{subject} is past the budget of {budget} characters, and cannot be cut to fit.{effect}"
    );
    let advice = if measure::fits(advice, budget.saturating_sub(message.len())) {
        advice
    } else {
        ""
    };
    Outcome::new(Status::InvalidOutput, message + advice)
}
