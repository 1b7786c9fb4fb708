//! SQLite. Each transaction runs on one of tokio's blocking threads.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use deadpool::managed::{Manager, Metrics, Pool, RecycleError, RecycleResult};
use rusqlite::config::DbConfig;
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior, ffi};
use toolc::__private::service::Answer;
use toolc::Context;

use crate::cell::Cell;
use crate::failure::Failure;
use crate::reader::Reader;
use crate::tables::{Declared, Type};
use crate::transaction::{
    Column, Described, Native, PATIENCE, Step, Transaction, connection, pool,
};

/// How many steps of SQLite's machine pass between two looks for a cancel.
const STEPS_BETWEEN_LOOKS: i32 = 1000;

pub(crate) struct Sqlite(Pool<File>);

struct File(PathBuf);

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| Failure::CommitLost(error.to_string()))?
}

impl Manager for File {
    type Type = Connection;
    type Error = Failure;

    async fn create(&self) -> Result<Connection, Failure> {
        let path = self.0.clone();
        blocking(move || {
            if !path.is_file() {
                return Err(Failure::Misconfigured(format!(
                    "there is no file {}, and none is made",
                    path.display()
                )));
            }
            let open = || {
                let connection = Connection::open_with_flags(
                    &path,
                    OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
                )?;
                connection.busy_timeout(PATIENCE / 2)?;
                // Otherwise SQLite would take a misspelt column in double quotes for a string.
                connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
                connection.execute_batch("pragma foreign_keys = on")?;
                if !connection.is_readonly("main")? {
                    connection.execute_batch("pragma journal_mode = wal")?;
                }
                Ok::<_, rusqlite::Error>(connection)
            };
            open().map_err(|error| match Failure::from(error) {
                Failure::Engine(cause) => {
                    Failure::Misconfigured(format!("{}: {cause}", path.display()))
                }
                Failure::Busy => Failure::Conflict("the file is locked".to_owned()),
                other => other,
            })
        })
        .await
    }

    async fn recycle(&self, connection: &mut Connection, _: &Metrics) -> RecycleResult<Failure> {
        connection
            .is_autocommit()
            .then_some(())
            .ok_or(RecycleError::message("a transaction is open"))
    }
}

/// Tells the statement to stop, when the call is cancelled or dropped.
struct Stop(Arc<AtomicBool>);

impl Drop for Stop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Sqlite {
    pub fn new(path: &str, declared: &Declared) -> Result<Self, Failure> {
        if !declared.set.is_empty() {
            return Err(Failure::Misconfigured(
                "`set` needs PostgreSQL, since SQLite has no row-level security".to_owned(),
            ));
        }
        pool(File(path.into()), declared.connections).map(Self)
    }

    pub async fn run(
        &self,
        transaction: Arc<Transaction>,
        reader: Reader,
        cx: &Context,
    ) -> Result<Answer, Failure> {
        let mut connection = connection(&self.0).await?;
        let stop = Stop(Arc::new(cx.is_cancelled().into()));
        let is_stopped = Arc::clone(&stop.0);
        let mut work = std::pin::pin!(blocking(move || transact(
            &mut connection,
            &transaction,
            reader,
            &is_stopped
        )));
        tokio::select! {
            ended = &mut work => return ended,
            () = cx.cancelled() => drop(stop),
        }
        work.await
    }

    pub async fn describe(&self, sql: &'static str) -> Result<Described, Failure> {
        let connection = connection(&self.0).await?;
        blocking(move || {
            let statement = connection.prepare(sql)?;
            let column = |column: rusqlite::Column<'_>| Column {
                name: column.name().to_owned(),
                native: native(column.decl_type()),
                is_nullable: None,
            };
            Ok(Described {
                parameters: Vec::new(),
                columns: statement.columns().map(column).collect(),
                writes: !statement.readonly(),
            })
        })
        .await
    }
}

fn transact(
    connection: &mut Connection,
    transaction: &Transaction,
    mut reader: Reader,
    is_stopped: &Arc<AtomicBool>,
) -> Result<Answer, Failure> {
    let is_read_only = transaction.is_read_only;
    let is_committing = Arc::new(AtomicBool::new(true));
    let (stopped, spared) = (Arc::clone(is_stopped), Arc::clone(&is_committing));
    let should_stop = move || stopped.load(Ordering::Relaxed) && !spared.load(Ordering::Relaxed);
    connection.progress_handler(STEPS_BETWEEN_LOOKS, Some(should_stop))?;
    connection.pragma_update(None, "query_only", is_read_only)?;
    // A write takes the lock at once, since a transaction that began as a read could not wait for it later.
    let open = connection.transaction_with_behavior(if is_read_only {
        TransactionBehavior::Deferred
    } else {
        TransactionBehavior::Immediate
    })?;
    is_committing.store(false, Ordering::Relaxed);
    let mut changed = Ok(0);
    for (position, step) in transaction.steps.iter().enumerate() {
        let reader = (position + 1 == transaction.steps.len()).then_some(&mut reader);
        changed = changed.and_then(|_| execute(&open, step, reader));
    }
    is_committing.store(true, Ordering::Relaxed);
    let answer = reader.finish(changed?)?;
    if is_stopped.load(Ordering::Relaxed) {
        return Err(Failure::Cancelled);
    }
    open.commit().map_err(|error| match Failure::from(error) {
        Failure::Engine(cause) => Failure::CommitLost(cause),
        refused => refused,
    })?;
    Ok(answer)
}

/// Gives the count of changed rows.
fn execute(
    connection: &Connection,
    step: &Step,
    mut reader: Option<&mut Reader>,
) -> Result<u64, Failure> {
    let mut statement = connection.prepare_cached(&step.sql)?;
    // SQLite numbers `$2` by where it first stands, and not by its name.
    for place in 1..=statement.parameter_count() {
        let number = statement
            .parameter_name(place)
            .map_or(Some(place), |name| name.get(1..)?.parse().ok());
        let cell = number.and_then(|number| step.parameters.get(number.checked_sub(1)?));
        statement.raw_bind_parameter(
            place,
            value(cell.ok_or_else(|| Failure::Engine(format!("parameter {place} has no value")))?)?,
        )?;
    }
    let writes = !statement.readonly();
    let mut rows = statement.raw_query();
    while let Some(row) = rows.next()? {
        let cells = |place| cell(row.get_ref(place).map_err(|error| error.to_string())?);
        let names = (0..row.as_ref().column_count())
            .filter_map(|place| row.as_ref().column_name(place).ok());
        if let Some(reader) = &mut reader
            && !reader.row(names, &cells)?
            && !writes
        {
            break;
        }
    }
    Ok(if writes { connection.changes() } else { 0 })
}

fn value(cell: &Cell) -> Result<Value, Failure> {
    Ok(match cell {
        Cell::Null => Value::Null,
        Cell::Bool(flag) => Value::Integer((*flag).into()),
        Cell::Int(number) => Value::Integer(*number),
        Cell::Float(number) => Value::Real(*number),
        Cell::Decimal(text) | Cell::Text(text) | Cell::Json(text) => Value::Text(text.clone()),
        Cell::Time(time) => Value::Text(time.to_string()),
        Cell::Bytes(bytes) => Value::Blob(bytes.clone()),
        Cell::List(_) => Value::Text(
            cell.to_json()
                .map_err(|problem| Failure::Refused(problem.to_owned()))?,
        ),
    })
}

fn cell(value: ValueRef<'_>) -> Result<Cell, String> {
    Ok(match value {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Int(number),
        ValueRef::Real(number) => Cell::Float(number),
        ValueRef::Text(bytes) => {
            Cell::Text(String::from_utf8(bytes.to_vec()).map_err(|_| "it is not UTF-8")?)
        }
        ValueRef::Blob(bytes) => Cell::Bytes(bytes.to_vec()),
    })
}

/// By SQLite's rules of affinity, and then by the names that schemas give to what it has no type for.
fn native(declared: Option<&str>) -> Native {
    use Type::{Any, Bool, Bytes, Date, DateTime, Decimal, Float, Int, Json, Text, Uuid};
    let name = declared.unwrap_or("any").to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let (holds, also): (_, &[_]) = match () {
        _ if has(&["int"]) => (Int, &[Bool]),
        _ if has(&["char", "clob", "text"]) => (Text, &[Decimal, Date, DateTime, Json]),
        _ if has(&["blob"]) => (Bytes, &[]),
        _ if has(&["bool"]) => (Bool, &[Int]),
        _ if has(&["datetime", "timestamp"]) => (DateTime, &[]),
        _ if has(&["date"]) => (Date, &[]),
        _ if has(&["uuid"]) => (Uuid, &[]),
        // SQLite keeps a `decimal(10, 2)` as a float, so that is no exact decimal.
        _ if has(&["real", "floa", "doub", "dec", "num"]) => (Float, &[Int]),
        _ => (Any, &[]),
    };
    Native {
        name,
        holds: Some(holds),
        also,
    }
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        let cause = match &error {
            rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
            other => other.to_string(),
        };
        let Some(error) = error.sqlite_error() else {
            return Self::Engine(cause);
        };
        let kind = match (error.code, error.extended_code.get()) {
            (ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked, _) => return Self::Busy,
            (ErrorCode::OperationInterrupted, _) => return Self::Cancelled,
            (ErrorCode::TooBig | ErrorCode::TypeMismatch, _) => return Self::Refused(cause),
            (_, ffi::SQLITE_CONSTRAINT_UNIQUE | ffi::SQLITE_CONSTRAINT_PRIMARYKEY) => "unique",
            (_, ffi::SQLITE_CONSTRAINT_FOREIGNKEY) => "foreign_key",
            (_, ffi::SQLITE_CONSTRAINT_NOTNULL) => "not_null",
            (ErrorCode::ConstraintViolation, _) => "check",
            _ => return Self::Engine(cause),
        };
        // As in `CHECK constraint failed: positive`. A trigger's `raise` has only its own text.
        let name = cause
            .split_once("constraint failed: ")
            .map_or(&*cause, |split| split.1)
            .to_owned();
        Self::Constraint(kind, name, cause)
    }
}
