//! Servers whose results have to fit.

use toolc::{Content, Contents, Context, Result, Server};

pub mod tools {
    toolc::include_tools!("written");
}
pub mod seeded {
    toolc::include_tools!("seeded");
}

struct Handlers;

fn lines(count: i64) -> String {
    (0..count)
        .map(|number| format!("line {number} 😀\n"))
        .collect()
}

impl tools::WrittenTools for Handlers {
    async fn count(&self, args: tools::CountArgs, _: &Context) -> Result<tools::CountOutput> {
        let start: i64 = args.cursor.map_or(Ok(0), |cursor| cursor.parse())?;
        let end = args.up_to.min(start + 50);
        Ok(tools::CountOutput {
            items: (start..end)
                .map(|id| tools::Item {
                    id,
                    note: Some("x".repeat(20)),
                })
                .collect(),
            next_cursor: (end < args.up_to).then(|| end.to_string()),
            total: Some(args.up_to),
        })
    }

    async fn read_file(
        &self,
        args: tools::ReadFileArgs,
        _: &Context,
    ) -> Result<tools::ReadFileOutput> {
        Ok(tools::ReadFileOutput {
            name: "a.txt".to_owned(),
            content: lines(args.lines),
        })
    }

    async fn say(&self, args: tools::SayArgs, cx: &Context) -> Result<Content> {
        cx.attach("Mind the gap.");
        cx.attach_meta("example.com/lines", args.lines);
        Ok(lines(args.lines).into())
    }
}

impl tools::WrittenResources for Handlers {
    async fn log(&self, args: tools::LogResourceArgs, _: &Context) -> Result<Contents> {
        Ok(lines(args.lines).into())
    }

    async fn topic(&self, args: tools::TopicResourceArgs, _: &Context) -> Result<Contents> {
        Ok(args.topic.into())
    }

    async fn file(&self, args: tools::FileResourceArgs, _: &Context) -> Result<Contents> {
        Ok(args.path.into())
    }

    async fn departures(
        &self,
        args: tools::DeparturesResourceArgs,
        _: &Context,
    ) -> Result<Contents> {
        Ok(format!("{} {:?} {}", args.stop, args.line, args.limit).into())
    }
}

pub fn server() -> Server {
    tools::server(Handlers)
}
