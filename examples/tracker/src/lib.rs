//! An issue tracker's handlers. Who may call them, and what must be confirmed, is in `tools.yaml`.

mod queries;

use std::path::Path;

use toolc::{Caller, Content, Context, Result, Server, ToolError};

use queries::Database;
use tools::*;

mod tools {
    toolc::include_tools!();
}

/// The server, on this database file.
pub fn server(path: &Path) -> anyhow::Result<Server> {
    Ok(tools::server(Tracker(Database::open(path)?)))
}

struct Tracker(Database);

/// Every tool has scopes, so no handler runs without a caller.
fn caller(cx: &Context) -> &str {
    cx.caller().map_or("", Caller::subject)
}

fn found(issue: Option<Issue>) -> Result<Issue> {
    issue.ok_or_else(|| ToolError::new("There is no such issue. Find it with search_issues."))
}

/// Tells the issue's subscribers, on every replica.
fn changed(issue: Option<Issue>, cx: &Context) -> Result<Issue> {
    let issue = found(issue)?;
    let uri = format!("tracker://issues/{}", issue.number);
    cx.changes().resource_updated(&uri);
    Ok(issue)
}

fn no_such_project() -> ToolError {
    ToolError::new("There is no such project. See list_projects.")
}

impl ProjectsTools for Tracker {
    fn list_projects(&self, _: ListProjectsArgs, _: &Context) -> Result<Vec<Project>> {
        Ok(self.0.projects()?)
    }

    fn create_project(&self, args: CreateProjectArgs, _: &Context) -> Result<Content> {
        let is_new = self.0.create_project(&args.key, &args.name)?;
        is_new
            .then(|| "Created.".into())
            .ok_or_else(|| ToolError::new("That key is taken."))
    }

    fn delete_project(&self, args: DeleteProjectArgs, cx: &Context) -> Result<Content> {
        let was_there = self.0.delete_project(&args.key, caller(cx))?;
        was_there
            .then(|| "Deleted.".into())
            .ok_or_else(no_such_project)
    }
}

impl IssuesTools for Tracker {
    fn search_issues(&self, args: SearchIssuesArgs, _: &Context) -> Result<Vec<Issue>> {
        Ok(self.0.search(&args)?)
    }

    fn get_issue(&self, args: GetIssueArgs, _: &Context) -> Result<Issue> {
        found(self.0.issue(args.number)?)
    }

    fn create_issue(&self, args: CreateIssueArgs, cx: &Context) -> Result<Issue> {
        self.0
            .create_issue(&args.project, &args.title, caller(cx))?
            .ok_or_else(no_such_project)
    }

    fn edit_issue(&self, args: EditIssueArgs, cx: &Context) -> Result<Issue> {
        let assignee = args.assignee.as_ref().map(String::as_str).into_change();
        let title = args.title.as_deref();
        changed(self.0.update(args.number, title, None, assignee)?, cx)
    }

    fn close_issue(&self, args: CloseIssueArgs, cx: &Context) -> Result<Issue> {
        let Issue {
            number, assignee, ..
        } = found(self.0.issue(args.number)?)?;
        if let Some(other) = assignee.filter(|assignee| assignee != caller(cx)) {
            cx.confirm(format!(
                "Issue {number} is assigned to {other:?}. Close it?"
            ))
            .get()?;
        }
        changed(self.0.update(number, None, Some(false), None)?, cx)
    }

    fn reopen_issue(&self, args: ReopenIssueArgs, cx: &Context) -> Result<Issue> {
        changed(self.0.update(args.number, None, Some(true), None)?, cx)
    }

    fn hand_over(&self, args: HandOverArgs, cx: &Context) -> Result<Content> {
        let question = format!("Who takes over from {:?}?", args.from);
        let Some(handover) = cx.ask::<Handover>("handover", question).get()?.accepted() else {
            return Err(ToolError::new(
                "The user named no one, so nothing was handed over.",
            ));
        };
        let numbers = self.0.hand_over(&args.from, &handover, caller(cx))?;
        for number in &numbers {
            changed(self.0.issue(*number)?, cx)?;
        }
        Ok(format!("{} now has the issues {numbers:?}.", handover.assignee).into())
    }

    fn write_report(&self, args: WriteReportArgs, cx: &Context) -> Result<Content> {
        let open = SearchIssuesArgs::new()
            .with_project(args.project)
            .with_state(State::Open)
            .with_limit(i64::MAX);
        let mut lines = Vec::new();
        for Issue { number, title, .. } in self.0.search(&open)? {
            if cx.is_cancelled() {
                break;
            }
            let last = self.0.comments(number)?.pop();
            let last = last.map_or_else(|| "no comment".to_owned(), |comment| comment.text);
            lines.push(format!("#{number} {title}: {last}"));
        }
        Ok(lines.join("\n").into())
    }
}

impl TrackerResources for Tracker {
    fn issue(&self, args: IssueResourceArgs, _: &Context) -> Result<Issue> {
        found(self.0.issue(args.number)?)
    }
}

impl CommentsTools for Tracker {
    fn list_comments(&self, args: ListCommentsArgs, _: &Context) -> Result<Vec<Comment>> {
        found(self.0.issue(args.number)?)?;
        Ok(self.0.comments(args.number)?)
    }

    fn add_comment(&self, args: AddCommentArgs, cx: &Context) -> Result<Content> {
        found(self.0.issue(args.number)?)?;
        self.0.add_comment(args.number, caller(cx), &args.text)?;
        Ok("Added.".into())
    }
}
