//! The handlers of an issue tracker's tools that are more than a statement. The others, who may call
//! each, and what must be confirmed, are in `tools.yaml`.

use std::path::Path;

use anyhow::Context as _;
use toolc::{Caller, Content, Context, Result, Server, ToolError, json};

use tools::*;

mod tools {
    toolc::include_tools!();
}

const ISSUE: &str = "select * from issues_with_state where number = $1";

/// The server, on this database file, which is made if it is missing.
pub fn server(path: &Path) -> anyhow::Result<Server> {
    rusqlite::Connection::open(path)?.execute_batch(include_str!("schema.sql"))?;
    let path = path.to_str().context("the database's path is not UTF-8")?;
    Ok(tools::server(Tracker).setting("TRACKER_DB", path))
}

struct Tracker;

/// Every tool has scopes, so no handler runs without a caller.
fn caller(cx: &Context) -> &str {
    cx.caller().map_or("", Caller::subject)
}

fn found(mut issues: Vec<Issue>) -> Result<Issue> {
    issues
        .pop()
        .ok_or_else(|| ToolError::new("There is no such issue. Find it with search_issues."))
}

async fn issue(number: i64, cx: &Context) -> Result<Issue> {
    found(database(cx).read(ISSUE, [json!(number)]).rows().await?)
}

/// Tells the issue's subscribers, on every replica.
fn announce(number: i64, cx: &Context) {
    cx.changes()
        .resource_updated(&format!("tracker://issues/{number}"));
}

/// Runs an update of one issue, and gives that issue.
async fn change(number: i64, update: toolc_sql::Query, cx: &Context) -> Result<Issue> {
    let issue = found(update.then(ISSUE, [json!(number)]).rows().await?)?;
    announce(number, cx);
    Ok(issue)
}

async fn set_open(number: i64, is_open: bool, cx: &Context) -> Result<Issue> {
    let sql = "update issues set is_open = $2 where number = $1";
    change(
        number,
        database(cx).write(sql, [json!(number), json!(is_open)]),
        cx,
    )
    .await
}

impl ProjectsTools for Tracker {
    /// Each attempt is recorded, also one that finds nothing.
    async fn delete_project(&self, args: DeleteProjectArgs, cx: &Context) -> Result<Content> {
        let key = json!(args.key);
        let record = database(cx).write(
            "insert into deletions values ($1, $2)",
            [key.clone(), json!(caller(cx))],
        );
        match record
            .then("delete from projects where key = $1", [key])
            .count()
            .await?
        {
            0 => Err(ToolError::new(
                "There is no such project. See list_projects.",
            )),
            _ => Ok("Deleted.".into()),
        }
    }
}

impl IssuesTools for Tracker {
    async fn edit_issue(&self, args: EditIssueArgs, cx: &Context) -> Result<Issue> {
        let sql = "update issues set title = ifnull($2, title), assignee = iif($3, $4, assignee) where number = $1";
        let assignee = args.assignee.into_change();
        let values = [
            json!(args.number),
            json!(args.title),
            json!(assignee.is_some()),
            json!(assignee),
        ];
        change(args.number, database(cx).write(sql, values), cx).await
    }

    async fn close_issue(&self, args: CloseIssueArgs, cx: &Context) -> Result<Issue> {
        let (number, assignee) = (args.number, issue(args.number, cx).await?.assignee);
        if let Some(other) = assignee.filter(|assignee| assignee != caller(cx)) {
            let question = format!("Issue {number} is assigned to {other:?}. Close it?");
            cx.confirm(question).await?;
        }
        set_open(number, false, cx).await
    }

    async fn reopen_issue(&self, args: ReopenIssueArgs, cx: &Context) -> Result<Issue> {
        set_open(args.number, true, cx).await
    }

    async fn hand_over(&self, args: HandOverArgs, cx: &Context) -> Result<Content> {
        let question = format!("Who takes over from {:?}?", args.from);
        let Some(to) = cx.ask::<Handover>("handover", question).await?.accepted() else {
            return Err(ToolError::new(
                "The user named no one, so nothing was handed over.",
            ));
        };
        let note = format!("Handed over from {} to {}.", args.from, to.assignee);
        let comment = "insert into comments select number, $2, $3 from issues where assignee = $1 and is_open and $4";
        let update =
            "update issues set assignee = $2 where assignee = $1 and is_open returning number";
        let numbers: Vec<i64> = database(cx)
            .write(
                comment,
                [
                    json!(args.from),
                    json!(caller(cx)),
                    json!(note),
                    json!(to.notify),
                ],
            )
            .then(update, [json!(args.from), json!(to.assignee)])
            .column()
            .await?;
        numbers.iter().for_each(|number| announce(*number, cx));
        Ok(format!("{} now has the issues {numbers:?}.", to.assignee).into())
    }

    async fn write_report(&self, args: WriteReportArgs, cx: &Context) -> Result<Content> {
        let sql = "select format('#%d %s: %s', number, title, \
                       ifnull((select text from comments where issue = number order by rowid desc), 'no comment')) \
                   from issues where project = $1 and is_open order by number desc";
        let lines: Vec<String> = database(cx)
            .read(sql, [json!(args.project)])
            .column()
            .await?;
        Ok(lines.join("\n").into())
    }
}

impl TrackerResources for Tracker {
    async fn issue(&self, args: IssueResourceArgs, cx: &Context) -> Result<Issue> {
        issue(args.number, cx).await
    }
}

impl CommentsTools for Tracker {
    /// An issue with no comments is told from one that is not there.
    async fn list_comments(&self, args: ListCommentsArgs, cx: &Context) -> Result<Vec<Comment>> {
        issue(args.number, cx).await?;
        let sql = "select * from comments where issue = $1 order by rowid";
        database(cx).read(sql, [json!(args.number)]).rows().await
    }
}
