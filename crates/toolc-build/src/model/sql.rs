//! A database, and the statements that serve a tool.

use super::{Setting, Source};
use crate::source::Span;

#[derive(PartialEq)]
pub struct Database {
    pub url: Setting,
    pub connections: usize,
    /// Whether connections keep their prepared statements.
    pub keeps_statements: bool,
    /// PostgreSQL's settings for each transaction.
    pub set: Vec<(String, Source, Span)>,
}

pub struct Sql {
    pub span: Span,
    pub statements: Vec<Statement>,
}

#[derive(Default, PartialEq)]
pub struct Statement {
    /// With `$1` in place of its first parameter.
    pub text: String,
    pub parameters: Vec<Placeholder>,
    /// Its first word, in lower case.
    pub verb: String,
}

#[derive(PartialEq)]
pub struct Placeholder {
    pub field: String,
    /// Whether the parameter stands in `:name is null`, where PostgreSQL could not tell its type.
    pub is_only_tested: bool,
}

/// How the pages of a statement are ordered.
#[derive(Clone, PartialEq)]
pub struct PageKey {
    pub columns: Vec<String>,
    pub is_descending: bool,
    pub size: usize,
}
