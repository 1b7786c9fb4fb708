//! Holds the text blocks of a result to a budget.

use super::Loss;
use super::json::Cutter;
use super::measure::{size, start};
use crate::Block;
use crate::json::Document;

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
