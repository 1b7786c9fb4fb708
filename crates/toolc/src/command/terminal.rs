//! Puts a call's questions to the person at the terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;

use serde_json::{Map, Value};

use crate::json::Document;
use crate::support::lock;
use crate::{Answer, Context, Question, QuestionKind, Result, ToolError};

/// Puts questions to the person at the terminal. With `confirms_all`, every confirmation gets a yes unasked.
pub(super) fn asking(cx: Context, confirms_all: bool) -> Context {
    let cx = if confirms_all {
        cx.with_answer("confirm", Answer::yes())
    } else {
        cx
    };
    cx.on_question(|question| async { tokio::task::spawn_blocking(move || ask(&question)).await? })
}

fn ask(question: &Question) -> Result<Answer> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = lock(&ONE_AT_A_TIME);
    let message = question.message();
    let prompt = match question.kind() {
        QuestionKind::Sampling | QuestionKind::Roots => {
            return Err(ToolError::new("The command line has no model and no roots"));
        }
        // A stray line in a pipe must not pass for a yes.
        QuestionKind::Confirmation if !io::stdin().is_terminal() => {
            return Err(ToolError::new(format!(
                "With no terminal and no --yes, no one could be asked {message:?}"
            )));
        }
        QuestionKind::Form => return fill_in(question),
        QuestionKind::Url => format!(
            "{message}\n{}\nGo on? [y/N]",
            question.url().unwrap_or_default()
        ),
        QuestionKind::Confirmation => format!("{message} [y/N]"),
    };
    Ok(
        match read(&prompt)?
            .map(|line| line.to_ascii_lowercase())
            .as_deref()
        {
            Some("y" | "yes") => Answer::yes(),
            Some(_) => Answer::Declined,
            None => Answer::Cancelled,
        },
    )
}

/// Each field is read as text, which the usual repair turns into a number, a boolean or a list.
fn fill_in(question: &Question) -> Result<Answer> {
    writeln!(io::stderr(), "{}", question.message())?;
    let mut content = Map::new();
    for (name, prompt) in prompts(question).unwrap_or_default() {
        match read(&prompt)? {
            Some(line) if line.is_empty() => {}
            Some(line) => {
                content.insert(name, Value::String(line));
            }
            None => return Ok(Answer::Cancelled),
        }
    }
    Ok(Answer::Accepted(content.into()))
}

/// Each field's name and prompt, in the order of the manifest.
fn prompts(question: &Question) -> Option<Vec<(String, String)>> {
    let params = Document::parse_own(&question.params).ok()?;
    let fields = params
        .root()
        .get("requestedSchema")?
        .get("properties")?
        .members();
    let prompts = fields.map(|(name, schema)| {
        let mut prompt = format!("  {}", name.text());
        for key in ["description", "type", "enum", "default"] {
            if let Some(value) = schema.get(key) {
                let label = if key == "default" { "default " } else { "" };
                prompt += &format!(" ({label}{})", value.as_str().unwrap_or(value.raw().into()));
            }
        }
        (name.text().into_owned(), prompt + ":")
    });
    Some(prompts.collect())
}

/// A line, or `None` at the end of input.
fn read(prompt: &str) -> io::Result<Option<String>> {
    write!(io::stderr(), "{prompt} ")?;
    let line = io::stdin().lines().next().transpose()?;
    Ok(line.map(|line| line.trim().to_owned()))
}
