//! What an engine is asked to run, and what it tells of a statement.

use std::borrow::Cow;
use std::time::Duration;

use deadpool::managed::{Manager, Object, Pool, PoolError};

use crate::cell::Cell;
use crate::failure::Failure;
use crate::tables::Type;

/// How long a call waits for a connection, or for SQLite's lock.
pub(crate) const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Transaction {
    /// The statements. The last gives the result.
    pub steps: Vec<Step>,
    /// PostgreSQL's settings, which last only for the transaction.
    pub settings: Vec<(&'static str, String)>,
    pub is_read_only: bool,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub sql: Cow<'static, str>,
    pub parameters: Vec<Cell>,
}

/// A statement, as the engine has prepared it.
pub(crate) struct Described {
    /// It is empty if the engine gives parameters no types.
    pub parameters: Vec<Native>,
    pub columns: Vec<Column>,
    pub writes: bool,
}

pub(crate) struct Column {
    pub name: String,
    pub native: Native,
    /// Where the column is a table's, whether that allows null.
    pub is_nullable: Option<bool>,
}

/// One of the engine's types.
pub(crate) struct Native {
    pub name: String,
    /// The nearest declared type. It is `None` for one that toolc cannot read.
    pub holds: Option<Type>,
    /// The other declared types that the engine keeps in it.
    pub also: &'static [Type],
}

pub(crate) fn pool<M: Manager>(manager: M, size: usize) -> Result<Pool<M>, Failure> {
    Pool::builder(manager)
        .max_size(size)
        .build()
        .map_err(|error| Failure::Misconfigured(error.to_string()))
}

pub(crate) async fn connection<M: Manager<Error = Failure>>(
    pool: &Pool<M>,
) -> Result<Object<M>, Failure> {
    match tokio::time::timeout(PATIENCE, pool.get()).await {
        Ok(Ok(connection)) => Ok(connection),
        Ok(Err(PoolError::Backend(failure))) => Err(failure),
        _ => Err(Failure::Busy),
    }
}
