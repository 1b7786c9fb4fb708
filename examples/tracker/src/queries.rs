//! The tracker's SQL.

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, OptionalExtension, Result, Row};

use crate::tools::{Comment, Handover, Issue, Project, SearchIssuesArgs, State};

const ISSUE: &str = "number, project, title, is_open, author, assignee";

pub struct Database(Mutex<Connection>);

impl Database {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch(include_str!("schema.sql"))?;
        Ok(Self(Mutex::new(connection)))
    }

    /// A panic rolls its transaction back, so a poisoned connection is still sound.
    fn sql(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn projects(&self) -> Result<Vec<Project>> {
        let query = "SELECT key, name, (SELECT count(*) FROM issues WHERE project = key AND is_open) \
                     FROM projects ORDER BY key";
        let project = |row: &Row<'_>| {
            Ok(Project {
                key: row.get(0)?,
                name: row.get(1)?,
                open_issues: row.get(2)?,
            })
        };
        self.sql().prepare(query)?.query_map([], project)?.collect()
    }

    /// Says whether the key was free.
    pub fn create_project(&self, key: &str, name: &str) -> Result<bool> {
        Ok(self
            .sql()
            .execute("INSERT OR IGNORE INTO projects VALUES (?, ?)", [key, name])?
            == 1)
    }

    /// Says whether there was such a project. Each attempt is recorded.
    pub fn delete_project(&self, key: &str, caller: &str) -> Result<bool> {
        let mut sql = self.sql();
        let transaction = sql.transaction()?;
        transaction.execute("INSERT INTO deletions VALUES (?, ?)", [key, caller])?;
        let deleted = transaction.execute("DELETE FROM projects WHERE key = ?", [key])?;
        transaction.commit().map(|()| deleted == 1)
    }

    pub fn search(&self, args: &SearchIssuesArgs) -> Result<Vec<Issue>> {
        let query = format!(
            "SELECT {ISSUE} FROM issues WHERE instr(lower(title), lower(?)) \
             AND project = ifnull(?, project) AND is_open = ifnull(?, is_open) \
             ORDER BY number DESC LIMIT ?"
        );
        let is_open = args.state.map(|state| state == State::Open);
        self.sql()
            .prepare(&query)?
            .query_map((&args.words, &args.project, is_open, args.limit), issue)?
            .collect()
    }

    pub fn issue(&self, number: i64) -> Result<Option<Issue>> {
        let query = format!("SELECT {ISSUE} FROM issues WHERE number = ?");
        self.sql().query_row(&query, [number], issue).optional()
    }

    /// The new issue, if there is such a project.
    pub fn create_issue(&self, project: &str, title: &str, author: &str) -> Result<Option<Issue>> {
        let query = format!(
            "INSERT INTO issues (project, title, author) \
             SELECT key, ?, ? FROM projects WHERE key = ? RETURNING {ISSUE}"
        );
        self.sql()
            .query_row(&query, [title, author, project], issue)
            .optional()
    }

    /// Sets what is given. The outer `None` of `assignee` keeps the one that there is.
    pub fn update(
        &self,
        number: i64,
        title: Option<&str>,
        is_open: Option<bool>,
        assignee: Option<Option<&str>>,
    ) -> Result<Option<Issue>> {
        let query = format!(
            "UPDATE issues SET title = ifnull(?, title), is_open = ifnull(?, is_open), \
             assignee = iif(?, ?, assignee) WHERE number = ? RETURNING {ISSUE}"
        );
        let values = (
            title,
            is_open,
            assignee.is_some(),
            assignee.flatten(),
            number,
        );
        self.sql().query_row(&query, values, issue).optional()
    }

    /// The numbers of the issues that were handed over.
    pub fn hand_over(&self, from: &str, to: &Handover, caller: &str) -> Result<Vec<i64>> {
        let mut sql = self.sql();
        let transaction = sql.transaction()?;
        let query =
            "UPDATE issues SET assignee = ? WHERE assignee = ? AND is_open RETURNING number";
        let numbers: Vec<i64> = transaction
            .prepare(query)?
            .query_map([&to.assignee, from], |row| row.get(0))?
            .collect::<Result<_>>()?;
        let note = format!("Handed over from {from} to {}.", to.assignee);
        for number in numbers.iter().filter(|_| to.notify) {
            transaction.execute(
                "INSERT INTO comments VALUES (?, ?, ?)",
                (number, caller, &note),
            )?;
        }
        transaction.commit().map(|()| numbers)
    }

    pub fn comments(&self, number: i64) -> Result<Vec<Comment>> {
        let query = "SELECT author, text FROM comments WHERE issue = ? ORDER BY rowid";
        let comment = |row: &Row<'_>| {
            Ok(Comment {
                author: row.get(0)?,
                text: row.get(1)?,
            })
        };
        self.sql()
            .prepare(query)?
            .query_map([number], comment)?
            .collect()
    }

    pub fn add_comment(&self, number: i64, author: &str, text: &str) -> Result<()> {
        self.sql()
            .execute(
                "INSERT INTO comments VALUES (?, ?, ?)",
                (number, author, text),
            )
            .map(drop)
    }
}

fn issue(row: &Row<'_>) -> Result<Issue> {
    Ok(Issue {
        number: row.get(0)?,
        project: row.get(1)?,
        title: row.get(2)?,
        state: if row.get(3)? {
            State::Open
        } else {
            State::Closed
        },
        author: row.get(4)?,
        assignee: row.get(5)?,
    })
}
