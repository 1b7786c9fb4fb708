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

/// Whether the name fits a pattern in which `*` is any text.
pub(crate) fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let rest = name
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end));
    rest.and_then(|rest| {
        middle
            .split('*')
            .try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))
    })
    .is_some()
}
