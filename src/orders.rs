//! The orders, in SQLite. Several processes may share one file.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, bail};
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior};

use crate::tools::{Order, Status};

/// Kept in SQLite's `user_version`. A later format must migrate from this one.
const FORMAT: i64 = 1;
const SELECT: &str = "SELECT id, customer, item, status, amount_cents, tracking FROM orders";

pub struct Orders(Mutex<Connection>);

pub enum Refund {
    Made(Order),
    NoSuchOrder,
    Refused(Status),
}

impl Orders {
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        let path = path.unwrap_or(Path::new(":memory:"));
        let connection = connect(path)
            .with_context(|| format!("cannot open the database {}", path.display()))?;
        Ok(Self(Mutex::new(connection)))
    }

    /// A panic rolls its transaction back, so a poisoned connection is still sound.
    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn find(&self, id: &str) -> rusqlite::Result<Option<Order>> {
        find(&self.connection(), id)
    }

    pub fn of_customer(
        &self,
        customer: &str,
        status: Option<Status>,
    ) -> rusqlite::Result<Vec<Order>> {
        let query = format!(
            "{SELECT} WHERE (customer = ?1 OR email = ?1) AND (?2 IS NULL OR status = ?2) ORDER BY id"
        );
        self.connection()
            .prepare_cached(&query)?
            .query_map((customer, status.map(Status::as_str)), order)?
            .collect()
    }

    pub fn refund(&self, id: &str, reason: &str) -> rusqlite::Result<Refund> {
        let mut connection = self.connection();
        // The write lock is taken before the read, so no other process can refund in between.
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let order = match find(&transaction, id)? {
            Some(order) if matches!(order.status, Status::Paid | Status::Shipped) => order,
            Some(order) => return Ok(Refund::Refused(order.status)),
            None => return Ok(Refund::NoSuchOrder),
        };
        transaction.execute("UPDATE orders SET status = 'refunded' WHERE id = ?1", [id])?;
        transaction.execute(
            "INSERT INTO refunds (order_id, reason) VALUES (?1, ?2)",
            (&order.id, reason),
        )?;
        transaction.commit()?;
        Ok(Refund::Made(Order {
            status: Status::Refunded,
            ..order
        }))
    }
}

fn connect(path: &Path) -> anyhow::Result<Connection> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(10))?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    match transaction.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 => {
            transaction.execute_batch(include_str!("schema.sql"))?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
        }
        FORMAT => {}
        other => bail!("it has format {other}, and this shop reads format {FORMAT}"),
    }
    transaction.commit()?;
    Ok(connection)
}

fn find(connection: &Connection, id: &str) -> rusqlite::Result<Option<Order>> {
    connection
        .prepare_cached(&format!("{SELECT} WHERE id = ?1"))?
        .query_row([id], order)
        .optional()
}

fn order(row: &Row<'_>) -> rusqlite::Result<Order> {
    let status = row.get::<_, String>(3)?.parse();
    Ok(Order {
        id: row.get(0)?,
        customer: row.get(1)?,
        item: row.get(2)?,
        status: status.map_err(|error| {
            rusqlite::Error::FromSqlConversionFailure(3, Type::Text, Box::new(error))
        })?,
        amount_cents: row.get(4)?,
        tracking: row.get(5)?,
    })
}
