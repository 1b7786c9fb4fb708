//! A notebook, for the tests of agents.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use toolc::{Content, Context, Progress, Result, Server, ToolError};

use crate::lab::Caller;

pub mod tools {
    toolc::include_tools!("desk");
}

#[derive(Clone, Default)]
pub struct Desk(Arc<Mutex<Vec<String>>>);

impl Desk {
    pub fn server(&self) -> Server {
        tools::server(self.clone())
    }

    pub fn written(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

impl tools::DeskTools for Desk {
    async fn note(&self, args: tools::NoteArgs, cx: &Context) -> Result<Content> {
        if args.text == "fail" {
            return Err(ToolError::new("The pen is dry."));
        }
        let name = cx.get::<Caller>().map_or("", |caller| caller.0);
        self.0.lock().unwrap().push(format!("{name}{}", args.text));
        Ok(format!("Noted {name}{}.", args.text).into())
    }

    async fn notes(&self, _args: tools::NotesArgs, cx: &Context) -> Result<Content> {
        cx.progress(Progress::new(1.0).of(2.0).message("Reading"));
        tokio::time::sleep(Duration::from_millis(100)).await;
        Ok(self.written().join(", ").into())
    }
}
