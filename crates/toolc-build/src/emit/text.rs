//! Users' text, as doc comments and string literals.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::node::is_invisible;

/// Doc comments that show `text` as it is: no code blocks, so no doctests; no links; no HTML.
pub fn docs(text: Option<&str>) -> TokenStream {
    let lines = text.unwrap_or_default().trim().lines().map(doc_line);
    quote!(#(#[doc = #lines])*)
}

fn doc_line(line: &str) -> String {
    // Code spans are kept where Markdown would pair the backticks as this does.
    let keeps_code = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let mut escaped = String::new();
    let mut in_code = false;
    // Indentation would start a code block, also after a list marker.
    for word in line.split_whitespace() {
        escaped.push(' ');
        for c in word.chars() {
            match c {
                _ if is_invisible(c) => escaped.extend(c.escape_unicode()),
                '`' if keeps_code => {
                    in_code = !in_code;
                    escaped.push(c);
                }
                '\\' | '`' | '~' | '[' | ']' | '<' | '>' | '*' | '#' | '|' | '&' if !in_code => {
                    escaped.extend(['\\', c])
                }
                _ => escaped.push(c),
            }
        }
    }
    escaped
}

/// A string literal that is raw where that spares it backslashes.
pub fn literal(text: &str) -> Literal {
    let is_worth_raw = text.contains(['"', '\\'])
        && !text.contains("\"#######")
        && !text.chars().any(is_invisible);
    let raw = is_worth_raw.then(|| {
        let hashes = (0..)
            .map(|count| "#".repeat(count))
            .find(|hashes| !text.contains(&format!("\"{hashes}")))?;
        format!("r{hashes}\"{text}\"{hashes}").parse().ok()
    });
    raw.flatten().unwrap_or_else(|| Literal::string(text))
}

/// A value as a literal of JSON text.
pub fn json(node: &crate::node::Node) -> Literal {
    literal(&node.to_string())
}
