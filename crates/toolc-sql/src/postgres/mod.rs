//! PostgreSQL: the steps of a transaction.

mod connect;
mod errors;
mod lease;
pub(crate) mod plain;
mod plan;
mod prepare;
mod rounding;
mod tls;
mod values;

use std::sync::Arc;

use deadpool::managed::Pool;
use futures_util::TryStreamExt;
use futures_util::future::try_join3;
use tokio_postgres::Client;
use tokio_postgres::types::Type;
use toolc::__private::service::Answer;
use toolc::Context;

use crate::failure::Failure;
use crate::reader::Reader;
use crate::tables::Declared;
use crate::transaction::{Described, Transaction, connection, pool};
use connect::Connector;
use lease::Lease;
use prepare::Prepared;
use values::{Sent, Stored};

pub(crate) struct Postgres {
    pool: Pool<Connector>,
    declared: &'static Declared,
}

/// Why the statements of a transaction did not run to their end.
enum Stopped {
    Failed(Failure),
    /// A read has all the rows that it needs, and more may still be on their way.
    Enough,
}

impl<E: Into<Failure>> From<E> for Stopped {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Postgres {
    pub fn new(url: &str, declared: &'static Declared) -> Result<Self, Failure> {
        Ok(Self {
            pool: pool(Connector::new(url, true)?, declared.connections)?,
            declared,
        })
    }

    async fn lease(&self) -> Result<Lease, Failure> {
        Ok(Lease::new(
            connection(&self.pool).await?,
            self.pool.manager().tls.clone(),
        ))
    }

    pub async fn describe(&self, sql: &'static str) -> Result<Described, Failure> {
        let mut attempts = 0..8;
        loop {
            let lease = self.lease().await?;
            let described = prepare::describe(&lease.client, sql, self.declared).await;
            if !matches!(described, Err(Failure::Conflict(_))) || attempts.next().is_none() {
                lease.end_after(described.as_ref().err()).await;
                return described;
            }
        }
    }

    pub async fn run(
        &self,
        transaction: &Transaction,
        mut reader: Reader,
        cx: &Context,
    ) -> Result<Answer, Failure> {
        let mut lease = self.lease().await?;
        let ended = tokio::select! {
            biased;
            () = cx.cancelled() => return Err(Failure::Cancelled),
            ended = self.statements(&mut lease, transaction, &mut reader) => ended,
        };
        let answer = match ended {
            Ok(changed) => reader.finish(changed),
            Err(Stopped::Failed(failure)) => Err(failure),
            // Dropping the lease stops the statement.
            Err(Stopped::Enough) => return reader.finish(0),
        };
        let answer = match answer {
            Ok(answer) if !transaction.is_read_only => lease
                .client
                .batch_execute("commit")
                .await
                .map(|()| answer)
                .map_err(errors::of_commit),
            other => other,
        };
        lease.end_after(answer.as_ref().err()).await;
        answer
    }

    /// Gives the count of changed rows. A read has ended by then, and a write is still to be committed.
    async fn statements(
        &self,
        lease: &mut Lease,
        transaction: &Transaction,
        reader: &mut Reader,
    ) -> Result<u64, Stopped> {
        let mut steps = Vec::new();
        let mut position = 0;
        for step in &transaction.steps {
            let prepared = lease.prepared(&step.sql, self.declared).await?;
            steps.push((
                &*step.sql,
                values::send(&step.parameters, &prepared, position)?,
                prepared,
            ));
            position += step.parameters.len();
        }
        let client = &lease.client;
        let begin = async {
            let begin = lease.begin(transaction.is_read_only);
            let start = client.batch_execute(&begin);
            futures_util::future::try_join(start, set(client, &transaction.settings)).await?;
            Ok(())
        };
        let end = async { Ok(client.batch_execute("rollback").await?) };
        let may_stop = transaction.is_read_only && !reader.is_bounded();
        let Some((last, earlier)) = steps.split_last() else {
            return Ok(0);
        };
        let is_one_read = transaction.is_read_only && earlier.is_empty();
        if is_one_read && transaction.settings.is_empty() && lease.is_direct() {
            return execute(client, last, Some(reader), may_stop).await;
        }
        // Each future sends its request as it is first polled, so a read takes one round trip.
        if is_one_read {
            return Ok(
                try_join3(begin, execute(client, last, Some(reader), may_stop), end)
                    .await?
                    .1,
            );
        }
        begin.await?;
        for step in earlier {
            execute(client, step, None, false).await?;
        }
        let changed = execute(client, last, Some(reader), may_stop).await?;
        if transaction.is_read_only {
            end.await?;
        }
        Ok(changed)
    }
}

/// The `true` makes each last only for the transaction, so none reaches the connection's next user.
async fn set(
    client: &Client,
    settings: &[(&'static str, String)],
) -> Result<(), tokio_postgres::Error> {
    if !settings.is_empty() {
        let (names, values): (Vec<_>, Vec<_>) = settings
            .iter()
            .map(|(name, value)| (*name, &**value))
            .unzip();
        let sql =
            "select set_config(name, value, true) from unnest($1, $2) as setting(name, value)";
        client
            .query_typed(
                sql,
                &[(&names, Type::TEXT_ARRAY), (&values, Type::TEXT_ARRAY)],
            )
            .await?;
    }
    Ok(())
}

async fn execute(
    client: &Client,
    (sql, sent, prepared): &(&str, Vec<Sent>, Arc<Prepared>),
    mut reader: Option<&mut Reader>,
    may_stop: bool,
) -> Result<u64, Stopped> {
    let rows = match &prepared.statement {
        Some(statement) => client.query_raw(statement, sent).await?,
        None => {
            client
                .query_typed_raw(sql, sent.iter().zip(prepared.parameters.iter().cloned()))
                .await?
        }
    };
    let mut rows = std::pin::pin!(rows);
    while let Some(row) = rows.try_next().await? {
        let cells = |place| {
            row.try_get::<_, Stored>(place)
                .map(|stored| stored.0)
                .map_err(|error| errors::cause(&error))
        };
        if let Some(reader) = &mut reader
            && !reader.row(row.columns().iter().map(|column| column.name()), &cells)?
            && may_stop
        {
            return Err(Stopped::Enough);
        }
    }
    Ok(rows.rows_affected().unwrap_or_default())
}
