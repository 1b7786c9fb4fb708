//! The same tools on each engine.

use toolc::{Context, Result, Server, ToolError, json};

struct Handlers;

macro_rules! engine {
    ($name:ident, $stem:literal) => {
        mod $name {
            toolc::include_tools!($stem);
        }

        impl $name::DbTools for Handlers {
            async fn rename(&self, args: $name::RenameArgs, cx: &Context) -> Result<$name::Entry> {
                let query = $name::database(cx).write(
                    "update entries set label = $2 where id = $1",
                    [json!(args.id), json!(args.label)],
                );
                let rows = query
                    .then("select * from entries where id = $1", [json!(args.id)])
                    .rows()
                    .await?;
                rows.into_iter()
                    .next()
                    .ok_or_else(|| ToolError::new("No such entry."))
            }
        }
    };
}
engine!(sqlite, "sqlite");
engine!(postgres, "postgres");

pub mod prepared {
    toolc::include_tools!("prepared");
}
pub mod wrong {
    toolc::include_tools!("wrong");
}

pub fn server(url: &str) -> Server {
    let server = if url.starts_with("postgres") {
        postgres::server(Handlers)
    } else {
        sqlite::server(Handlers)
    };
    server.setting("DATABASE_URL", url)
}
