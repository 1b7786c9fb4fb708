//! An estimate of what a text costs a model.

/// One token for every four ASCII characters, and one for each other character.
pub fn estimate(text: &str) -> usize {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    ascii.div_ceil(4) + text.chars().count() - ascii
}
