//! What PostgreSQL tells of a statement without running it.

use tokio_postgres::error::SqlState;
use tokio_postgres::types::{Kind, Type};
use tokio_postgres::{Client, SimpleQueryMessage, Statement};

use super::{set, values};
use crate::failure::Failure;
use crate::tables::Declared;
use crate::transaction::{Column, Described};

/// Planning may read a setting of `set`. This is text, an integer and a UUID at once.
const ANY_VALUE: &str = "00000000000000000000000000000000";

pub(super) struct Prepared {
    /// Only where the manifest has `prepare: true`.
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
) -> Result<Prepared, Failure> {
    begin(client, declared).await?;
    let statement = client.prepare(sql).await?;
    let parameters = statement.params().to_vec();
    let can_round = |ty: &Type| {
        let ty = if let Kind::Array(inner) = ty.kind() {
            inner
        } else {
            ty
        };
        matches!(*ty, Type::NUMERIC | Type::TIMESTAMP | Type::TIMESTAMPTZ)
            || matches!(ty.kind(), Kind::Domain(_))
    };
    let plan = if parameters.iter().any(can_round) {
        plan(client, sql, parameters.len()).await?
    } else {
        String::new()
    };
    let scales = (1..=parameters.len())
        .map(|number| scale(&plan, number))
        .collect();
    let statement = declared.keeps_statements.then_some(statement);
    client.batch_execute("rollback").await?;
    Ok(Prepared {
        statement,
        parameters,
        scales,
    })
}

/// The plan has casts such as `($2)::numeric(10,2)` and `($3)::timestamp(0) with time zone`.
fn scale(plan: &str, number: usize) -> Option<usize> {
    let casts = plan
        .split(&format!("(${number})::"))
        .skip(1)
        .collect::<Vec<_>>()
        .into_iter();
    let digits = casts.filter_map(|cast| {
        let modifier = cast
            .strip_prefix("numeric(")
            .or(cast.strip_prefix("timestamp("))?
            .split(')')
            .next()?;
        Some(modifier.rsplit(',').next()?.parse().unwrap_or(0))
    });
    digits.min()
}

/// The plan for any values. It is blank for a statement that has none, such as `call`.
async fn plan(client: &Client, sql: &str, parameters: usize) -> Result<String, Failure> {
    // It has been prepared already, so it is one statement.
    let nulls = if parameters == 0 {
        String::new()
    } else {
        format!("({})", vec!["null"; parameters].join(", "))
    };
    let prepare = format!(
        "savepoint planning; set local plan_cache_mode = force_generic_plan; prepare toolc_plan as {sql}\n"
    );
    let is_prepared = client.batch_execute(&prepare).await.is_ok();
    let explained = client
        .simple_query(&format!(
            "explain (verbose, costs off) execute toolc_plan{nulls}"
        ))
        .await;
    client
        .batch_execute(if is_prepared {
            "rollback to planning; deallocate toolc_plan"
        } else {
            "rollback to planning"
        })
        .await?;
    let line = |message: &SimpleQueryMessage| match message {
        SimpleQueryMessage::Row(row) => Some(format!("{}\n", row.try_get(0).ok()??)),
        _ => None,
    };
    match explained {
        Ok(messages) => Ok(messages.iter().filter_map(line).collect()),
        Err(error) if error.code() == Some(&SqlState::INSUFFICIENT_PRIVILEGE) => Err(error.into()),
        Err(_) => Ok(String::new()),
    }
}

pub(super) async fn describe(
    client: &Client,
    sql: &str,
    declared: &Declared,
) -> Result<Described, Failure> {
    begin(client, declared).await?;
    let statement = client.prepare(sql).await?;
    let plan = plan(client, sql, statement.params().len()).await?;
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
