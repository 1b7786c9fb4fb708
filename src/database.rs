//! Opens the shop's database, and makes sure that it is the shop's.

use std::path::Path;
use std::time::Duration;

use anyhow::{bail, ensure};
use rusqlite::{Connection, TransactionBehavior};
use unicode_normalization::UnicodeNormalization;

/// Kept in SQLite's `user_version`. A later format must migrate from this one.
const FORMAT: i64 = 1;
const WRITER_PATIENCE: Duration = Duration::from_secs(10);
const EVERY_COLUMN: &str = "SELECT id, customer, email, item, status, amount_cents, tracking, \
    order_id, reason, refunded_at FROM orders, refunds";

/// A connection with the collation `FOLDED`: SQLite's own `NOCASE` knows only ASCII.
pub fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(WRITER_PATIENCE)?;
    connection.create_collation("FOLDED", |a, b| folded(a).cmp(folded(b)))?;
    Ok(connection)
}

fn folded(text: &str) -> impl Iterator<Item = char> {
    // Going through upper case makes ß equal to ss, and ς to σ.
    text.nfd()
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
}

/// Gives an empty database the sample orders. Any other is only read, so no writer can delay this.
pub fn prepare(connection: &mut Connection) -> anyhow::Result<()> {
    if is_empty(connection)? {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another process may have got here first.
        if is_empty(&transaction)? {
            transaction.execute_batch(include_str!("schema.sql"))?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
        }
        transaction.commit()?;
    }
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        // A dump leaves the format out, so a restored one is known by its tables.
        0 | FORMAT => {}
        other => bail!("it has format {other}, and this shop reads format {FORMAT}"),
    }
    ensure!(
        connection.prepare(EVERY_COLUMN).is_ok(),
        "it is not a shop's database: it has other tables"
    );
    Ok(use_write_ahead_log(connection)?)
}

fn is_empty(connection: &Connection) -> rusqlite::Result<bool> {
    connection.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| {
        row.get(0)
    })
}

/// Lets readers and a writer work at once. The switch needs the file to itself, so it may have to wait for a later try.
pub fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    connection.busy_timeout(Duration::ZERO)?;
    let _ = connection.pragma_update(None, "journal_mode", "WAL");
    connection.busy_timeout(WRITER_PATIENCE)
}
