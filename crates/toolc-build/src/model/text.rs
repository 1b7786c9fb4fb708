//! Text with `{field}` in it. Confirmations, prompts, URIs and paths all have this one syntax.

use crate::diagnostic::Report;
use crate::source::Span;

#[derive(Clone, PartialEq)]
pub enum Piece {
    Literal(String),
    Field(String),
}

#[derive(Clone, PartialEq)]
pub struct Text {
    pub written: String,
    pub span: Span,
    pub pieces: Vec<Piece>,
}

impl Text {
    /// Splits the text. `{{` and `}}` are braces.
    pub fn parse(written: &str, span: Span, report: &mut Report) -> Self {
        let mut pieces = Vec::new();
        let mut literal = String::new();
        let mut rest = written;
        while let Some(at) = rest.find(['{', '}']) {
            literal.push_str(&rest[..at]);
            let (brace, after) = rest[at..].split_at(1);
            let field = after.split_once('}').filter(|(name, _)| {
                brace == "{" && !name.is_empty() && !name.contains(['{', '\n'])
            });
            if let Some(after) = after.strip_prefix(brace) {
                literal.push_str(brace);
                rest = after;
            } else if let Some((name, after)) = field {
                pieces.extend([
                    Piece::Literal(std::mem::take(&mut literal)),
                    Piece::Field(name.to_owned()),
                ]);
                rest = after;
            } else {
                let near: String = rest[at..]
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .chars()
                    .take(20)
                    .collect();
                report
                    .error(
                        span,
                        format!("the brace at `{near}` belongs to no placeholder"),
                    )
                    .help(format!(
                        "write `{{field}}` for a field, or `{brace}{brace}` for a brace"
                    ));
                rest = "";
            }
        }
        pieces.push(Piece::Literal(literal + rest));
        pieces.retain(|piece| *piece != Piece::Literal(String::new()));
        Self {
            written: written.to_owned(),
            span,
            pieces,
        }
    }

    pub fn before_fields(&self) -> &str {
        match self.pieces.first() {
            Some(Piece::Literal(text)) => text,
            _ => "",
        }
    }

    /// The names in a URI's `{name}`, `{+name}` and `{?a,b}`.
    pub fn variables(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields().flat_map(|written| {
            let names = written.strip_prefix(['+', '?']).unwrap_or(written);
            names.split(move |c| c == ',' && written.starts_with('?'))
        })
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> + Clone {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Field(name) => Some(name.as_str()),
            Piece::Literal(_) => None,
        })
    }
}
