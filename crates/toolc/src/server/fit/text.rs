//! Measures text, and cuts it at a line.

use super::Loss;
use super::json::Cutter;
use crate::Block;
use crate::json::Document;

/// Its size, or anything past `most` if it is larger. So a long text costs no more than a short one.
pub(super) fn size(text: &str, most: usize) -> usize {
    let start = &text[..text.ceil_char_boundary(most.saturating_add(1).saturating_mul(3))];
    if start.is_ascii() {
        start.len()
    } else {
        start.encode_utf16().count()
    }
}

pub(super) fn fits(text: &str, room: usize) -> bool {
    text.len() <= room || size(text, room) <= room
}

fn text_of(block: &Block) -> &str {
    match block {
        Block::Text { text } | Block::TextResource { text, .. } => text,
        _ => "",
    }
}

pub(super) fn size_of(blocks: &[Block], most: usize) -> usize {
    blocks.iter().map(|block| size(text_of(block), most)).sum()
}

#[inline]
pub(super) fn fit_in(blocks: &[Block], room: usize) -> bool {
    blocks
        .iter()
        .map(|block| text_of(block).len())
        .sum::<usize>()
        <= room
        || size_of(blocks, room) <= room
}

/// The start of a text that fits, where each character takes up `width`. It ends with a whole
/// line, unless that would give up more than half of the room.
pub(super) fn start(text: &str, room: usize, width: fn(char) -> usize) -> &str {
    let mut used = 0;
    let end = text.find(|c| {
        used += width(c);
        used > room
    });
    let Some(end) = end else { return text };
    let line_end = text[..end].rfind('\n').map(|at| at + 1);
    &text[..line_end.filter(|at| *at >= end / 2).unwrap_or(end)]
}

/// Fills the room in order. Images, sounds and other bytes stay.
pub(super) fn cut_blocks(blocks: &mut Vec<Block>, mut room: usize, losses: &mut Vec<Loss>) {
    if fit_in(blocks, room) || cut_as_json(blocks, room, losses).is_some() {
        return;
    }
    let whole = size_of(blocks, usize::MAX);
    let mut is_first = true;
    blocks.retain_mut(|block| {
        let (Block::Text { text } | Block::TextResource { text, .. }) = block else {
            return true;
        };
        let kept = start(text, room, char::len_utf16).len();
        room = if kept < text.len() {
            0
        } else {
            room - size(text, room)
        };
        text.truncate(kept);
        std::mem::take(&mut is_first) || kept > 0
    });
    losses.push(Loss {
        missing: whole - size_of(blocks, usize::MAX),
        whole,
        unit: "characters",
        path: String::new(),
    });
}

/// JSON with no declared shape stays JSON.
fn cut_as_json(blocks: &mut [Block], room: usize, losses: &mut Vec<Loss>) -> Option<()> {
    let [Block::Text { text } | Block::TextResource { text, .. }] = blocks else {
        return None;
    };
    text.trim_start().starts_with(['[', '{']).then_some(())?;
    let mut cutter = Cutter::each().next()?;
    let mut json = String::new();
    cutter.fit(Document::parse_own(text).ok()?.root(), room, "", &mut json)?;
    losses.append(&mut cutter.losses);
    *text = json;
    Some(())
}
