//! Runs the `sql` of toolc's tools, on SQLite or PostgreSQL. Turn on the feature `sqlite` or `postgres`.
//!
//! Generated code uses this crate by itself. A handler reaches the same pool through the generated
//! `database(cx)`, which gives a [`Database`].
#![warn(missing_docs)]
#![cfg_attr(
    not(all(feature = "sqlite", feature = "postgres")),
    allow(
        dead_code,
        unused_variables,
        reason = "each engine needs only a part of what they share"
    )
)]

mod cell;
mod check;
mod engine;
mod failure;
mod handle;
#[cfg(feature = "postgres")]
mod postgres;
mod reader;
#[cfg(feature = "sqlite")]
mod sqlite;
#[allow(missing_docs, reason = "reached only through `__private`")]
mod tables;
mod tool;
mod transaction;

pub use handle::{Database, Query};

/// All that generated code may use. Users commit generated code, so items here are only added to.
#[doc(hidden)]
pub mod __private {
    pub use toolc::__private::service::{Served, with_served};

    pub use crate::handle::database;
    #[cfg(feature = "postgres")]
    pub use crate::postgres::plain::PlainPool;
    pub use crate::tables::{
        Declared, Field, Key, Parameter, Row, Shape, Statement, Term, Tool, Type,
    };
}
