//! The orders, in SQLite. Several processes may share one file.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Row, TransactionBehavior};

use crate::database;
use crate::tools::{Order, Status};

const IN_MEMORY: &str = ":memory:";
const SELECT: &str = "SELECT id, customer, item, status, amount_cents, tracking FROM orders";

pub struct Orders {
    writer: Mutex<Connection>,
    /// So that no read waits behind a write. A database in memory has only one connection.
    reader: Option<Mutex<Connection>>,
}

pub enum Refund {
    Made(Order),
    NoSuchOrder,
    Refused(Status),
}

impl Orders {
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        let file = path.filter(|path| *path != Path::new(IN_MEMORY));
        let path = file.unwrap_or(Path::new(IN_MEMORY));
        let open = || {
            let mut writer = database::connect(path)?;
            database::prepare(&mut writer)?;
            let reader = file.map(database::connect).transpose()?;
            anyhow::Ok(Self {
                writer: Mutex::new(writer),
                reader: reader.map(Mutex::new),
            })
        };
        open().with_context(|| format!("cannot open the database {}", path.display()))
    }

    fn reader(&self) -> MutexGuard<'_, Connection> {
        lock(self.reader.as_ref().unwrap_or(&self.writer))
    }

    pub fn find(&self, id: &str) -> rusqlite::Result<Option<Order>> {
        find(&self.reader(), id)
    }

    pub fn of_customer(
        &self,
        customer: &str,
        status: Option<Status>,
    ) -> rusqlite::Result<Vec<Order>> {
        let query = format!(
            "{SELECT} WHERE (customer = ?1 COLLATE FOLDED OR email = ?1 COLLATE FOLDED) \
             AND (?2 IS NULL OR status = ?2) ORDER BY id"
        );
        self.reader()
            .prepare_cached(&query)?
            .query_map((customer, status.map(Status::as_str)), order)?
            .collect()
    }

    pub fn refund(&self, id: &str, reason: &str) -> rusqlite::Result<Refund> {
        let mut connection = lock(&self.writer);
        database::use_write_ahead_log(&connection)?;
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

/// A panic rolls its transaction back, so a poisoned connection is still sound.
fn lock(connection: &Mutex<Connection>) -> MutexGuard<'_, Connection> {
    connection.lock().unwrap_or_else(PoisonError::into_inner)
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
