//! Splits SQL into statements, and finds each `:name` outside of strings, names in quotes and comments.

use crate::model::{Placeholder, Statement};

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn word(text: &str) -> &str {
    &text[..text.find(|c| !is_word(c)).unwrap_or(text.len())]
}

/// The error says what is wrong.
pub fn parse(mut rest: &str) -> Result<Vec<Statement>, String> {
    let mut statements = vec![Statement::default()];
    while let (Some(first), Some(statement)) = (rest.chars().next(), statements.last_mut()) {
        // As in the slice `a[1:n]`, or the name `a$b`.
        let follows_word = statement.text.ends_with(is_word);
        let after = &rest[first.len_utf8()..];
        let length = match first {
            ';' => {
                statements.push(Statement::default());
                rest = after;
                continue;
            }
            ':' if after.starts_with(':') => 2,
            ':' if !follows_word
                && after.starts_with(|c: char| is_word(c) && !c.is_ascii_digit()) =>
            {
                let field = word(after);
                rest = &after[field.len()..];
                statement
                    .add_placeholder(field, statement.starts_operand() && tests_for_null(rest));
                continue;
            }
            '$' | '?' if !follows_word && after.starts_with(|c: char| c.is_ascii_digit()) => {
                return Err(format!(
                    "`{first}{}` is a parameter with no name; write `:field`",
                    word(after)
                ));
            }
            '$' if !follows_word && after[word(after).len()..].starts_with('$') => {
                let tag = &rest[..word(after).len() + 2];
                rest[tag.len()..]
                    .find(tag)
                    .ok_or_else(|| format!("the quote {tag} is not closed"))?
                    + 2 * tag.len()
            }
            '-' if after.starts_with('-') => rest.find('\n').unwrap_or(rest.len()),
            '/' if after.starts_with('*') => {
                comment_length(rest).ok_or("a comment is not closed")?
            }
            'e' | 'E' if after.starts_with('\'') => {
                1 + quoted_length(after, true).ok_or("a string is not closed")?
            }
            '\'' | '"' | '`' => {
                quoted_length(rest, false).ok_or_else(|| format!("a {first} is not closed"))?
            }
            _ if is_word(first) => {
                if statement.verb.is_empty() {
                    statement.verb = word(rest).to_lowercase();
                }
                word(rest).len()
            }
            _ => first.len_utf8(),
        };
        statement.text += &rest[..length];
        rest = &rest[length..];
    }
    statements.retain(|statement| !statement.verb.is_empty());
    for statement in &mut statements {
        statement.text = statement.text.trim().to_owned();
    }
    Ok(statements)
}

impl Statement {
    fn add_placeholder(&mut self, field: &str, is_only_tested: bool) {
        let new = Placeholder {
            field: field.to_owned(),
            is_only_tested,
        };
        let known = self.parameters.iter().position(|known| *known == new);
        let number = 1 + known.unwrap_or(self.parameters.len());
        self.parameters.extend(known.is_none().then_some(new));
        self.text += &if is_only_tested {
            format!("cast(${number} as text)")
        } else {
            format!("${number}")
        };
    }

    /// Whether a placeholder that comes next would be a whole operand, and not the end of one such as `a + :b`.
    fn starts_operand(&self) -> bool {
        let before = self.text.trim_end();
        let last_word = before
            .rsplit(|c| !is_word(c))
            .next()
            .unwrap_or_default()
            .to_lowercase();
        before.ends_with(['(', ','])
            || [
                "where", "and", "or", "not", "when", "on", "select", "having",
            ]
            .contains(&&*last_word)
    }
}

fn tests_for_null(after: &str) -> bool {
    let words = Vec::from_iter(
        after
            .split_whitespace()
            .take(3)
            .map(|each| word(each).to_lowercase()),
    );
    matches!(
        Vec::from_iter(words.iter().map(String::as_str))[..],
        ["is", "null", ..] | ["is", "not", "null"]
    )
}

/// The length of a quoted string or name, quotes included. A backslash escapes only in PostgreSQL's `E'…'`.
fn quoted_length(text: &str, has_escapes: bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut at = 1;
    loop {
        let byte = *bytes.get(at)?;
        let is_doubled = byte == bytes[0] && bytes.get(at + 1) == Some(&byte);
        if byte == bytes[0] && !is_doubled {
            return Some(at + 1);
        }
        at += 1 + usize::from(is_doubled || has_escapes && byte == b'\\');
    }
}

/// In PostgreSQL, comments nest.
fn comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        let step = match text.as_bytes().get(at..at + 2)? {
            b"/*" => 1,
            b"*/" => -1,
            _ => 0,
        };
        depth += step;
        at += 1 + usize::from(step != 0);
        if depth == 0 {
            return Some(at);
        }
    }
}
