//! A server whose handlers show what they were given, and servers that call an API.

use toolc::{Content, Contents, Context, Result, json};

macro_rules! manifests {
    ($($name:ident $stem:literal,)*) => {$(
        pub mod $name {
            toolc::include_tools!($stem);
        }
    )*};
}

manifests! {
    desk "desk",
    entra "entra",
    exchange "exchange",
    machine "machine",
    sudo "sudo",
}

pub struct Desk;

impl desk::DeskTools for Desk {
    async fn closed(&self, args: desk::ClosedArgs, _: &Context) -> Result<Content> {
        Ok(json!(args).to_string().into())
    }

    async fn open(&self, args: desk::Open, _: &Context) -> Result<Content> {
        Ok(json!(args).to_string().into())
    }

    async fn confirmed(&self, args: desk::ConfirmedArgs, _: &Context) -> Result<Content> {
        Ok(json!(args).to_string().into())
    }

    async fn settings(&self, _: desk::SettingsArgs, cx: &Context) -> Result<Content> {
        let settings: desk::DeskSettings = desk::settings(cx)?;
        Ok(json!([
            settings.desk_region,
            settings.desk_seats,
            settings.desk_tags,
            settings.desk_open
        ])
        .to_string()
        .into())
    }

    async fn promote(&self, _: desk::PromoteArgs, _: &Context) -> Result<Content> {
        Ok("Promoted.".into())
    }

    async fn read(&self, _: desk::ReadArgs, cx: &Context) -> Result<Content> {
        Ok(json!(cx.caller().map(|caller| caller.has_scope("write")))
            .to_string()
            .into())
    }

    async fn purge(&self, _: desk::PurgeArgs, _: &Context) -> Result<Content> {
        Err(Quoting(std::io::Error::other("no such table")).into())
    }
}

impl desk::DeskResources for Desk {
    async fn ticket(&self, args: desk::TicketResourceArgs, _: &Context) -> Result<Contents> {
        Ok(format!("Ticket {} of {}", args.id, args.tenant).into())
    }
}

/// An error that quotes its own cause, as sqlx's do.
#[derive(Debug)]
struct Quoting(std::io::Error);

impl std::fmt::Display for Quoting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the database said: {}", self.0)
    }
}

impl std::error::Error for Quoting {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.0)
    }
}
