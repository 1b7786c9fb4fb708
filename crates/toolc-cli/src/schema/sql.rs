//! `database` and a statement's `page`, for editors.

use std::collections::BTreeMap;

use schemars::JsonSchema;

use super::Several;

/// A postgres:// URL or the path of a SQLite file, or a map that says more. `${NAME}` is a variable of the environment.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Database {
    Url(String),
    Map(DatabaseMap),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct DatabaseMap {
    url: String,
    /// The most connections of the pool. The default is 10.
    connections: Option<std::num::NonZeroU16>,
    /// Whether statements stay prepared behind a pooler too. That is quicker, and unsafe behind PgBouncer before 1.21.
    prepare: Option<bool>,
    /// PostgreSQL's settings for each transaction, each from `caller.subject`, `caller.claims.NAME` or `settings.NAME`.
    set: Option<BTreeMap<String, String>>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct PageKey {
    /// The columns that order the pages. Together they are unique, and none is null.
    by: Several<String>,
    descending: Option<bool>,
    /// The most rows of a page. The default is 100.
    size: Option<std::num::NonZeroU32>,
}
