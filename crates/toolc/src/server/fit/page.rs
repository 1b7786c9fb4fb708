//! Stands between a model's cursor and a handler's own.
//!
//! A handler, a route or a statement gets its own position as `cursor`, and gives the next as
//! `next_cursor`. This seals that, and goes on inside a page that the budget has cut.

use super::cursor::{ARGUMENT, Cursor, purpose};
use super::json::Cutter;
use super::{Loss, NOTE_SIZE, is_valid, measure, notes_size, with_note};
use crate::json::{DEEPEST, Document, Node, Object, Unfit, quoted};
use crate::tool::Operation;
use crate::tool::dispatch::Started;
use crate::tool::spec::ToolSpec;
use crate::{Context, Server};

pub(super) const ITEMS: &str = "items";
const REFUSAL: &str = "is not a `next_cursor` of this tool with these arguments. Repeat the other arguments exactly, or leave it out to start again";

const NO_KEY: &str =
    ". With no TOOLC_STATE_KEY, a cursor lasts only as long as the server's process";

/// What a call keeps of its cursor until its handler has ended.
#[derive(Default)]
struct Opened {
    cursor: Cursor,
    purpose: String,
}

pub(super) fn start(
    server: &Server,
    operation: &Operation,
    arguments: Node<'_>,
    cx: &Context,
) -> Started {
    let purpose = purpose(server, operation.name(), arguments, cx);

    let Some((given, sealed)) = arguments
        .get(ARGUMENT)
        .and_then(|given| Some((given, given.as_str()?)))
    else {
        cx.keep_for_result(Box::new(Opened {
            purpose,
            ..Opened::default()
        }));
        return operation
            .handlers
            .start(operation.index, arguments, cx.clone());
    };
    // Models send a blank for what they mean to leave out.
    let cursor = match sealed.trim() {
        "" => Cursor::default(),
        sealed => Cursor::open(server.trust().keys(), &purpose, sealed).ok_or_else(|| {
            let cause = if server.trust().has_shared_key() {
                ""
            } else {
                NO_KEY
            };
            Unfit::new(given, format!("{REFUSAL}{cause}"))
        })?,
    };
    let position = (!cursor.position.is_empty()).then(|| quoted(&cursor.position));
    let text = arguments.with_member(ARGUMENT, position.as_deref());
    let document = Document::parse(&text, DEEPEST)
        .map_err(|_| given.unfit())?
        .in_place_of(arguments);
    cx.keep_for_result(Box::new(Opened { cursor, purpose }));
    operation
        .handlers
        .start(operation.index, document.root(), cx.clone())
}

/// The page as the model gets it. The error is advice on how to go on.
pub(super) fn finish(
    server: &Server,
    spec: &ToolSpec,
    page: Node<'_>,
    room: usize,
    cx: &Context,
) -> Result<(String, Vec<Loss>), String> {
    let opened: Box<Opened> = cx
        .take_kept()
        .and_then(|kept| kept.downcast().ok())
        .unwrap_or_default();
    let seal = |cursor: Cursor| cursor.seal(server.trust().keys(), &opened.purpose);
    let items: Vec<_> = page.get(ITEMS).into_iter().flat_map(Node::items).collect();
    let shown = opened.cursor.shown_of(&items);
    let position = page
        .get("next_cursor")
        .and_then(Node::as_str)
        .filter(|position| !position.is_empty());
    let next_page = position.and_then(|position| seal(Cursor::at(position.into_owned())));
    let after = |count: usize| match items
        .get(..shown + count)
        .filter(|seen| seen.len() < items.len())
    {
        Some(seen) => seal(opened.cursor.after(seen)),
        None => next_page.clone(),
    };
    let write = |list: &str, next: Option<&str>| {
        Object::text(|result| {
            result.json(ITEMS, list);
            result.optional("next_cursor", next);
            if let Some(total) = page.get("total") {
                result.json("total", total.raw());
            }
        })
    };
    let rest = || items[shown..].iter().copied();
    let mut list = String::new();
    crate::json::write_array(&mut list, rest(), |out, item| out.push_str(item.raw()));
    let whole = write(&list, next_page.as_deref());
    if measure::fits(&whole, room) {
        return Ok((whole, Vec::new()));
    }
    let longest = [seal(opened.cursor.after(&items)), next_page.clone()]
        .into_iter()
        .flatten()
        .max_by_key(String::len);
    let frame = write("", longest.as_deref()).len();
    let cut = |mut cutter: Cutter| {
        // `next_cursor` tells of the items that are left, so the value needs a note only if an item itself is cut.
        let is_whole = |room| {
            rest()
                .next()
                .is_some_and(|first| first.raw().len() + 2 <= room)
        };
        let room = room
            .checked_sub(frame + NOTE_SIZE)
            .filter(|room| is_whole(*room))
            .or(room.checked_sub(frame + notes_size(spec)))?;
        let mut list = String::new();
        let kept = cutter
            .list(rest(), room, ITEMS, &mut list)
            .filter(|kept| *kept > 0)?;
        let json = write(&list, after(kept).as_deref());
        is_valid(spec, page, &json).then_some(())?;
        let inside = cutter.losses.len() - usize::from(shown + kept < items.len());
        Some((
            with_note(spec, json, &cutter.losses[..inside]),
            cutter.losses,
        ))
    };
    Cutter::each().find_map(cut).ok_or_else(|| {
        let advice = after(1).map(|cursor| {
            format!(" To pass over the item that does not fit, use the cursor {cursor}")
        });
        advice.unwrap_or_default()
    })
}
