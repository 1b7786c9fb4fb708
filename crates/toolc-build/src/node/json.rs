//! Nodes as JSON text.

use std::fmt::{self, Write};

use super::{Node, Value};

impl Node {
    /// Indented JSON.
    pub fn pretty(&self) -> String {
        format!("{self:#}")
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, level: usize) -> fmt::Result {
        let (brackets, members): (_, Vec<_>) = match &self.value {
            Value::Null => return f.write_str("null"),
            Value::Bool(flag) => return write!(f, "{flag}"),
            Value::Number(number) => return write!(f, "{number}"),
            Value::String(text) => return write_string(f, text),
            Value::List(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Value::Map(entries) => (
                ['{', '}'],
                entries
                    .iter()
                    .map(|entry| (Some(&entry.key), &entry.node))
                    .collect(),
            ),
        };
        let is_pretty = f.alternate() && !members.is_empty();
        let new_line = |f: &mut fmt::Formatter<'_>, level| {
            if is_pretty {
                write!(f, "\n{}", "  ".repeat(level))
            } else {
                Ok(())
            }
        };
        f.write_char(brackets[0])?;
        for (position, (key, node)) in members.into_iter().enumerate() {
            f.write_str(if position > 0 { "," } else { "" })?;
            new_line(f, level + 1)?;
            if let Some(key) = key {
                write_string(f, key)?;
                f.write_str(if is_pretty { ": " } else { ":" })?;
            }
            node.write(f, level + 1)?;
        }
        new_line(f, level)?;
        f.write_char(brackets[1])
    }
}

/// Characters that are invisible or that reorder text, and so are always written as escapes.
pub fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn write_string(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    f.write_char('"')?;
    let mut plain_from = 0;
    for (at, c) in text.char_indices() {
        if matches!(c, ' '..='~') && c != '"' && c != '\\' || !c.is_ascii() && !is_invisible(c) {
            continue;
        }
        f.write_str(&text[plain_from..at])?;
        plain_from = at + c.len_utf8();
        match c {
            '"' | '\\' => write!(f, "\\{c}")?,
            '\n' => f.write_str("\\n")?,
            '\t' => f.write_str("\\t")?,
            _ => write!(f, "\\u{:04x}", c as u32)?,
        }
    }
    f.write_str(&text[plain_from..])?;
    f.write_char('"')
}

/// Compact JSON, or indented JSON with `{:#}`.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}
