//! A pool for toolc's own tables, such as an agent's sessions. It has the TLS and the limits of a tool's.

use std::io;

use deadpool::managed::Pool;
use tokio_postgres::types::{ToSql, Type};

use super::connect::Connector;
use super::lease::Lease;
use crate::failure::Failure;
use crate::transaction::{connection, pool};

/// Connections for single statements on text.
pub struct PlainPool(Pool<Connector>);

fn to_io(failure: Failure) -> io::Error {
    match failure {
        Failure::Unreachable(cause)
        | Failure::Misconfigured(cause)
        | Failure::Conflict(cause)
        | Failure::Refused(cause)
        | Failure::Constraint(.., cause)
        | Failure::Engine(cause) => io::Error::other(cause),
        _ => io::Error::other("the database is busy"),
    }
}

impl PlainPool {
    /// It connects on first use.
    pub fn new(url: &str, connections: usize) -> io::Result<Self> {
        Connector::new(url, false)
            .and_then(|connector| pool(connector, connections))
            .map(Self)
            .map_err(to_io)
    }

    /// Runs one statement, and gives its first column, which is text. Its parameters are `texts`, and then `list` as an array.
    pub async fn column(
        &self,
        sql: &str,
        texts: &[&str],
        list: &[String],
    ) -> io::Result<Vec<String>> {
        let lease = Lease::new(
            connection(&self.0).await.map_err(to_io)?,
            self.0.manager().tls.clone(),
        );
        let texts = texts
            .iter()
            .map(|text| (text as &(dyn ToSql + Sync), Type::TEXT));
        let parameters = Vec::from_iter(texts.chain([(&list as _, Type::TEXT_ARRAY)]));
        let rows = lease.client.query_typed(sql, &parameters).await;
        let column: Result<_, Failure> = rows
            .and_then(|rows| rows.iter().map(|row| row.try_get(0)).collect())
            .map_err(Failure::from);
        lease.end_after(column.as_ref().err()).await;
        column.map_err(to_io)
    }
}
