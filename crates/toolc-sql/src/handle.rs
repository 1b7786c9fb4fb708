//! The database, for a handler that is written by hand.

use std::borrow::Cow;
use std::fmt;

use serde_core::de::DeserializeOwned;
use serde_json::Value;
use toolc::__private::service::Answer;
use toolc::{Context, Result, ToolError};

use crate::cell::Cell;
use crate::reader::Reader;
use crate::tables::{Declared, Row, Shape, Type};
use crate::transaction::{Step, Transaction};

/// The manifest's `database`, with its pool, its `set` and its masked errors. The generated `database(cx)` gives it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Database {
    declared: &'static Declared,
    cx: Context,
}

#[doc(hidden)]
pub fn database(declared: &'static Declared, cx: &Context) -> Database {
    Database {
        declared,
        cx: cx.clone(),
    }
}

impl Database {
    /// Begins a transaction that the engine keeps from writing. `$1` in `sql` is the first of `parameters`.
    pub fn read(
        &self,
        sql: impl Into<Cow<'static, str>>,
        parameters: impl IntoIterator<Item = Value>,
    ) -> Query {
        Query {
            is_read_only: true,
            ..self.write(sql, parameters)
        }
    }

    /// Begins a transaction that may write.
    pub fn write(
        &self,
        sql: impl Into<Cow<'static, str>>,
        parameters: impl IntoIterator<Item = Value>,
    ) -> Query {
        Query {
            database: self.clone(),
            steps: Vec::new(),
            is_read_only: false,
        }
        .then(sql, parameters)
    }
}

/// Statements that run as one transaction. The last gives the result.
#[must_use = "a query does nothing until it is run"]
#[non_exhaustive]
pub struct Query {
    database: Database,
    steps: Vec<Result<Step, &'static str>>,
    is_read_only: bool,
}

impl Query {
    /// Adds a statement.
    pub fn then(
        mut self,
        sql: impl Into<Cow<'static, str>>,
        parameters: impl IntoIterator<Item = Value>,
    ) -> Self {
        let cells = parameters
            .into_iter()
            .map(|value| Cell::from_json(&value.to_string(), Type::Any));
        self.steps
            .push(cells.collect::<Result<_, _>>().map(|parameters| Step {
                sql: sql.into(),
                parameters,
            }));
        self
    }

    /// Runs the transaction, and reads each row as a generated type or any other serde type.
    /// Columns fill fields by name.
    ///
    /// # Errors
    ///
    /// What a tool with `sql` would give. A row that is no `T` is found only after the commit.
    pub async fn rows<T: DeserializeOwned>(self) -> Result<Vec<T>> {
        self.run(Shape::List(Row::Anything)).await
    }

    /// Runs the transaction, and reads the first column of each row.
    ///
    /// # Errors
    ///
    /// As [`Query::rows`].
    pub async fn column<T: DeserializeOwned>(self) -> Result<Vec<T>> {
        self.run(Shape::List(Row::Column(Type::Any))).await
    }

    /// Runs the transaction, and gives the count of rows that its last statement changed.
    ///
    /// # Errors
    ///
    /// What a tool with `sql` would give.
    pub async fn count(self) -> Result<u64> {
        self.run(Shape::Count).await
    }

    async fn run<T: DeserializeOwned>(self, shape: Shape) -> Result<T> {
        let (Database { declared, cx }, is_read_only) = (&self.database, self.is_read_only);
        let steps = self
            .steps
            .into_iter()
            .collect::<Result<_, _>>()
            .map_err(|problem| ToolError::new(format!("A value {problem}.")))?;
        let transaction = Transaction {
            steps,
            settings: declared.settings_for(cx)?,
            is_read_only,
        };
        // The handler may have changed something earlier, so the error must not say that nothing was changed.
        let answer = declared
            .run(transaction, Reader::new(shape, None, false), cx)
            .await;
        let (Answer::Json(json) | Answer::StartOfList(json) | Answer::Text(json)) =
            answer.map_err(|cause| cause.into_error("a handler's query", &[], true, cx))?;
        Ok(toolc::lenient(&mut serde_json::Deserializer::from_str(
            &json,
        ))?)
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database").finish_non_exhaustive()
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").finish_non_exhaustive()
    }
}
