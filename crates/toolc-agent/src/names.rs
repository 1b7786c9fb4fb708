//! The names that Claude Code gives to tools.

pub(crate) fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

/// The name that Claude Code gives a tool. It replaces each UTF-16 unit that it does not like.
pub(crate) fn full_name(key: &str, tool: &str) -> String {
    let unit = |unit| {
        char::from_u32(u32::from(unit))
            .filter(|c| is_name_character(*c))
            .unwrap_or('_')
    };
    format!("mcp__{key}__{tool}")
        .encode_utf16()
        .map(unit)
        .collect()
}
