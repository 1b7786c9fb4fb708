//! A server with a tool for each way in which a call can end.

use std::time::Duration;

use toolc::{Call, Content, Contents, Context, Outcome, Result, Server, ToolError};

pub mod tools {
    toolc::include_tools!();
}

use tools::*;

struct Ops;

async fn wait(ms: i64) -> Result<Content> {
    tokio::time::sleep(Duration::from_millis(ms.try_into()?)).await;
    Ok("awake".into())
}

macro_rules! succeed {
    ($($method:ident($arguments:ty),)*) => {$(
        async fn $method(&self, _: $arguments, _: &Context) -> Result<Content> {
            Ok("done".into())
        }
    )*};
}

impl OpsTools for Ops {
    succeed! {
        vetoed(VetoedArgs),
        unseen(UnseenArgs),
        audit(AuditArgs),
        erase(EraseArgs),
        once(OnceArgs),
        quick(QuickArgs),
        shred(ShredArgs),
        rationed_job(RationedJobArgs),
        log_in(LogInArgs),
    }

    async fn echo(&self, args: EchoArgs, _: &Context) -> Result<Content> {
        Ok(args.text.into())
    }

    async fn fail(&self, args: FailArgs, _: &Context) -> Result<f64> {
        match args.how {
            FailArgsHow::Shown => Err(ToolError::new(args.text)),
            FailArgsHow::Masked => Err(anyhow::anyhow!(args.text).into()),
            FailArgsHow::Panic => panic!("{}", args.text),
            FailArgsHow::Output => Ok(f64::NAN),
        }
    }

    async fn sleep(&self, args: SleepArgs, _: &Context) -> Result<Content> {
        eprintln!("{{\"asleep\":{}}}", args.ms);
        wait(args.ms).await
    }

    async fn hurry(&self, _: HurryArgs, _: &Context) -> Result<Content> {
        wait(60_000).await
    }

    async fn job(&self, args: JobArgs, _: &Context) -> Result<Content> {
        wait(args.ms).await
    }
}

impl OpsResources for Ops {
    async fn note(&self, _: NoteResourceArgs, _: &Context) -> Result<Contents> {
        Ok("a note".into())
    }

    async fn share(&self, _: ShareResourceArgs, _: &Context) -> Result<Contents> {
        Ok("a shared note".into())
    }
}

pub fn server() -> Server {
    tools::server(Ops)
        .filter(|tool, _| tool.name() != names::UNSEEN)
        .hook(|call: Call| async move {
            match call.tool().name() {
                names::VETOED => Outcome::refused("Not today."),
                _ => call.run().await,
            }
        })
}
