//! A server with planted faults, for `exercise` to find.

use toolc::{Content, Context, Patch, Result, Server, ToolError};

mod tools {
    toolc::include_tools!("planted");
}
use tools::*;

pub fn server() -> Server {
    tools::server(Planted)
}

struct Planted;

impl PlantedTools for Planted {
    fn initial(&self, args: InitialArgs, _: &Context) -> Result<Content> {
        let doubled = args.count * 2;
        Ok(format!("{} {doubled}", args.name.chars().next().unwrap()).into())
    }

    fn score(&self, args: ScoreArgs, _: &Context) -> Result<ScoreOutput> {
        Ok(ScoreOutput {
            total: args.marks.iter().sum(),
        })
    }

    fn lookup(&self, args: LookupArgs, _: &Context) -> Result<Content> {
        match (&*args.key, args.mode) {
            ("ABC-1", Patch::Null) => Err(ToolError::internal("no mode")),
            _ => Err(ToolError::new("Not found.")),
        }
    }

    fn sound(&self, args: SoundArgs, _: &Context) -> Result<Content> {
        Ok(args.text.into())
    }

    fn wipe(&self, _: WipeArgs, _: &Context) -> Result<Content> {
        Err(ToolError::internal("the disk is gone"))
    }
}
