//! What the manifest says of a database and of each statement, as generated code writes it.

use toolc::__private::rules::{Settings, Source, ToolSpec};

pub enum Term {
    Literal(&'static str),
    Variable(&'static str),
}

pub struct Declared {
    pub(crate) url: &'static [Term],
    pub(crate) tools: &'static [&'static Tool],
    pub(crate) connections: usize,
    /// Whether a connection keeps its prepared statements, which some poolers cannot carry.
    pub(crate) keeps_statements: bool,
    /// PostgreSQL's settings for each transaction.
    pub(crate) set: &'static [(&'static str, Source)],
    pub(crate) settings: Option<&'static Settings>,
}

impl Declared {
    pub const fn new(
        url: &'static [Term],
        connections: usize,
        tools: &'static [&'static Tool],
    ) -> Self {
        Self {
            url,
            tools,
            connections,
            keeps_statements: false,
            set: &[],
            settings: None,
        }
    }

    pub const fn prepared(self) -> Self {
        Self {
            keeps_statements: true,
            ..self
        }
    }

    pub const fn set(self, set: &'static [(&'static str, Source)]) -> Self {
        Self { set, ..self }
    }

    pub const fn settings(self, settings: &'static Settings) -> Self {
        Self {
            settings: Some(settings),
            ..self
        }
    }
}

/// A declared type, as far as a database can tell types apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Type {
    Text,
    Int,
    Float,
    Bool,
    Decimal,
    Uuid,
    Date,
    DateTime,
    Bytes,
    /// An object.
    Json,
    List(&'static Type),
    Any,
    /// Only whether the value is null counts.
    Presence,
}

/// A field of the input, its type, and its default as JSON text.
pub struct Parameter(pub &'static str, pub Type, pub Option<&'static str>);

/// Its text has `$1` for the first parameter.
pub struct Statement(pub &'static str, pub &'static [Parameter]);

/// A field of the output, which the column of that name fills.
pub struct Field(pub &'static str, pub Type);

#[derive(Clone, Copy)]
pub enum Row {
    Fields(&'static [Field]),
    /// The only column.
    Column(Type),
    /// Every column, as it is.
    Anything,
}

/// What a tool makes of its last statement.
#[derive(Clone, Copy)]
pub enum Shape {
    /// The count of changed rows.
    Count,
    One(Row),
    /// One row as the output's `result`. The flag says whether no row gives null.
    Wrapped(Row, bool),
    List(Row),
    Page(Row, &'static Key),
}

/// The columns that order the pages, the most rows of one, and the last statement as it goes on
/// after a key. The key's parameters follow the statement's own.
pub struct Key(pub &'static [&'static str], pub usize, pub &'static str);

pub struct Tool {
    pub(crate) spec: &'static ToolSpec,
    pub(crate) database: &'static Declared,
    pub(crate) statements: &'static [Statement],
    pub(crate) shape: Shape,
}

impl Tool {
    pub const fn new(
        spec: &'static ToolSpec,
        database: &'static Declared,
        statements: &'static [Statement],
        shape: Shape,
    ) -> Self {
        Self {
            spec,
            database,
            statements,
            shape,
        }
    }
}
