//! What PostgreSQL tells of a statement without running it.

use tokio_postgres::types::Type;
use tokio_postgres::{Client, Statement};

use super::plan::{self, Plan};
use super::{rounding, set, values};
use crate::failure::Failure;
use crate::tables::Declared;
use crate::transaction::{Column, Described};

/// The value of each `set` while statements are planned. It is valid as text, as an integer and as a UUID.
const ANY_VALUE: &str = "00000000000000000000000000000000";

pub(super) struct Prepared {
    /// The prepared statement. Behind a pooler its name could stand for another client's statement, so there it is kept
    /// only with `prepare: true`.
    pub statement: Option<Statement>,
    pub parameters: Vec<Type>,
    /// For each parameter, the digits after the point that its column keeps, if that rounds the rest.
    pub scales: Vec<Option<usize>>,
}

/// All of this is one transaction, so that a pooler keeps it on one connection.
async fn begin(client: &Client, declared: &Declared) -> Result<(), Failure> {
    client.batch_execute("begin").await?;
    let own = declared.set.iter().filter(|(name, _)| name.contains('.'));
    Ok(set(
        client,
        &Vec::from_iter(own.map(|(name, _)| (*name, ANY_VALUE.to_owned()))),
    )
    .await?)
}

pub(super) async fn prepare(
    client: &Client,
    sql: &str,
    declared: &Declared,
    is_direct: bool,
) -> Result<Prepared, Failure> {
    begin(client, declared).await?;
    let statement = client.prepare(sql).await?;
    let parameters = statement.params().to_vec();
    let scales = rounding::scales(client, sql, &parameters).await?;
    let statement = (is_direct || declared.keeps_statements).then_some(statement);
    client.batch_execute("rollback").await?;
    Ok(Prepared {
        statement,
        parameters,
        scales,
    })
}

pub(super) async fn describe(
    client: &Client,
    sql: &str,
    declared: &Declared,
) -> Result<Described, Failure> {
    begin(client, declared).await?;
    let statement = client.prepare(sql).await?;
    let nulls = vec!["null"; statement.params().len()];
    let plan = plan::explain(client, sql, Plan::Generic, &nulls).await?;
    let is_write = |line: &str| {
        let node = line.trim_start_matches([' ', '-', '>']);
        [
            "Insert on ",
            "Update on ",
            "Delete on ",
            "Merge on ",
            "LockRows",
        ]
        .iter()
        .any(|start| node.starts_with(start))
    };
    let mut columns = Vec::new();
    for column in statement.columns() {
        let sql = "select not attnotnull from pg_attribute join pg_class on oid = attrelid where oid = $1 and attnum = $2 and relkind in ('r', 'p')";
        let found = client
            .query_typed(
                sql,
                &[
                    (&column.table_oid(), Type::OID),
                    (&column.column_id(), Type::INT2),
                ],
            )
            .await?;
        let is_nullable = found.first().and_then(|row| row.try_get(0).ok());
        columns.push(Column {
            name: column.name().to_owned(),
            native: values::native(column.type_()),
            is_nullable,
        });
    }
    let parameters = statement.params().iter().map(values::native).collect();
    drop(statement);
    client.batch_execute("rollback").await?;
    Ok(Described {
        parameters,
        columns,
        writes: plan.lines().any(is_write),
    })
}
