//! A server with the manifest's everyday keys.

use toolc::{Content, Context, Result, Server};

pub mod tools {
    toolc::include_tools!("everyday");
}
use tools::*;

pub fn server() -> Server {
    tools::server(Everyday)
}

struct Everyday;

impl EverydayTools for Everyday {
    fn find_notes(&self, args: FindNotesArgs, cx: &Context) -> Result<PageNote> {
        if args.query == "markdown" {
            cx.attach("After.");
            cx.present("# One note");
        }
        let text = format!(
            "{} {} {:?} {:?}",
            args.query, args.limit, args.folder, args.archived
        );
        Ok(PageNote::new(vec![Note::new(NoteId::default(), text)]))
    }

    async fn echo(&self, args: EchoArgs, _: &Context) -> Result<Content> {
        Ok(serde_json::to_string(&args)?.into())
    }

    fn last_visit(&self, args: LastVisitArgs, _: &Context) -> Result<LastVisitOutput> {
        Ok(LastVisitOutput::new(vec![args.text]))
    }

    fn next_day(&self, args: NextDayArgs, _: &Context) -> Result<toolc::jiff::civil::Date> {
        Ok(args.day.tomorrow()?)
    }
}
