//! The program under test. It is also built against release 1afed82, so it uses nothing newer.

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use toolc::{Content, Contents, Context, Limits, Result, ToolError};
use toolc_agent::Sessions;

use replica::Job;

mod replica {
    toolc::include_tools!("replica");
}
mod gateway {
    toolc::include_tools!("gateway");
}
mod plain {
    toolc::include_tools!("plain");
}
mod added {
    toolc::include_tools!("added");
}

fn main() -> ExitCode {
    let setting = |name: &str| std::env::var(name).ok()?.parse::<u64>().ok();
    let limits = Limits::new()
        .grace(Duration::from_millis(setting("GRACE_MS").unwrap_or(4000)))
        .tasks_per_caller(setting("TASKS").unwrap_or(1000) as usize);
    let server = match std::env::var("SERVER").as_deref() {
        Ok("gateway") => gateway::server(),
        Ok("plain") => plain::server(Handlers),
        Ok("growing") => {
            let server = plain::server(Handlers);
            let added = server
                .changes()
                .add_tools(added::added_tools(Arc::new(Handlers)));
            added.expect("the names differ");
            server
        }
        Ok("archivist") => return archive(),
        _ => replica::server(Handlers),
    };
    server.limits(limits).run()
}

/// Copies an agent's session from Claude Code's files to the store, and names it.
#[tokio::main(flavor = "current_thread")]
async fn archive() -> ExitCode {
    let [config, cwd, url, id] =
        ["CONFIG", "CWD", "STORE", "ID"].map(|name| std::env::var(name).expect(name));
    let stored = Sessions::redis(&url, "li").expect("a store's URL");
    Sessions::local_in(config, cwd)
        .copy_to(&id, &stored)
        .await
        .expect("a copy");
    stored.rename(&id, "Archived").await.expect("a name");
    ExitCode::SUCCESS
}

struct Handlers;

/// The effect: a line in the file that all replicas share.
fn take_effect(job: &Job) -> Result<Content> {
    let mut journal = std::fs::OpenOptions::new()
        .append(true)
        .open(std::env::var("JOURNAL")?)?;
    journal.write_all(format!("{}\n", job.label).as_bytes())?;
    Ok(format!("Done {}{}", job.label, " ".repeat(job.size as usize)).into())
}

async fn wait(job: &Job, cx: &Context) -> Result<()> {
    match tokio::time::timeout(Duration::from_millis(job.ms as u64), cx.cancelled()).await {
        Ok(()) => Err(ToolError::new(
            "It was told to stop, so the job was not carried out.",
        )),
        Err(_) => Ok(()),
    }
}

impl replica::ReplicaTools for Handlers {
    async fn work(&self, job: Job, cx: &Context) -> Result<Content> {
        wait(&job, cx).await?;
        take_effect(&job)
    }

    async fn work_on(&self, job: Job, _: &Context) -> Result<Content> {
        wait(&job, &Context::new()).await?;
        take_effect(&job)
    }

    async fn work_and_ask(&self, job: Job, cx: &Context) -> Result<Content> {
        // Longer than a task's head start, so that the question goes into its record.
        tokio::time::sleep(Duration::from_millis(200)).await;
        cx.confirm(format!("Do {:?}?", job.label)).await?;
        take_effect(&job)
    }

    async fn confirm_and_work(&self, job: Job, cx: &Context) -> Result<Content> {
        self.work(job, cx).await
    }

    async fn confirm(&self, job: Job, cx: &Context) -> Result<Content> {
        self.work_on(job, cx).await
    }

    async fn touch(&self, args: replica::TouchArgs, cx: &Context) -> Result<Content> {
        cx.changes()
            .resource_updated(&format!("replica://boards/{}", args.board));
        Ok("Touched.".into())
    }

    async fn remove(&self, args: replica::RemoveArgs, cx: &Context) -> Result<Content> {
        Ok(cx.changes().remove_tool(&args.name).to_string().into())
    }
}

impl replica::ReplicaResources for Handlers {
    async fn board(&self, args: replica::BoardResourceArgs, _: &Context) -> Result<Contents> {
        Ok(args.number.to_string().into())
    }
}

impl plain::PlainTools for Handlers {
    async fn wait(&self, _: plain::WaitArgs, cx: &Context) -> Result<Content> {
        cx.cancelled().await;
        Ok("Cancelled.".into())
    }
}

impl added::AddedTools for Handlers {
    async fn erase(&self, _: added::EraseArgs, _: &Context) -> Result<Content> {
        Ok("Erased.".into())
    }
}
