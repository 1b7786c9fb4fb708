//! Measures text as a budget does, and finds the start of it that fits.

/// The text's size in UTF-16 units. Counting stops past `most`, so a long text costs no more than a short one.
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
