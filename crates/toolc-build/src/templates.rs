//! Renders a project's minijinja files.

use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, escape_formatter};

use crate::files::{files_in, read_text};
use crate::model::Model;
use crate::node::{Node, Value};
use crate::view::view;

const MANY_TOOLS: usize = 200;
const EXTENSIONS: [&str; 2] = [".j2", ".jinja"];

/// An environment in which an unknown name is an error, and a block tag leaves no blank line.
pub fn environment<'a>() -> Environment<'a> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_debug(true);
    // A missing description must not put the word `None` in a prompt.
    environment.set_formatter(|out, state, value| {
        if value.is_none() {
            Ok(())
        } else {
            escape_formatter(out, state, value)
        }
    });
    if let Ok(syntax) = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true)
        .build()
    {
        environment.set_syntax(syntax);
    }
    environment
}

/// Each template's name without its extension, and its text. One that starts with `_` is only for including.
pub fn render(model: &Model, folder: &Path) -> Result<Vec<(String, String)>, String> {
    let paths = files_in(folder).map_err(|error| {
        format!(
            "error: cannot read the templates in {}: {error}",
            folder.display()
        )
    })?;
    let mut environment = environment();
    let mut outputs = Vec::new();
    let mut all_text = String::new();
    let describe = |error: minijinja::Error| {
        format!(
            "error: in the templates in {}: {}",
            folder.display(),
            brief(&error)
        )
    };
    for path in paths {
        let name = path
            .strip_prefix(folder)
            .unwrap_or(&path)
            .to_string_lossy()
            .replace('\\', "/");
        let Some(output) = EXTENSIONS
            .iter()
            .find_map(|extension| name.strip_suffix(extension))
        else {
            continue;
        };
        let text = read_text(&path)
            .map_err(|error| format!("error: cannot read {}: {error}", path.display()))?;
        all_text += &text;
        environment
            .add_template_owned(name.clone(), crate::files::tidy(&text))
            .map_err(describe)?;
        if !output
            .rsplit('/')
            .next()
            .is_some_and(|file| file.starts_with('_'))
        {
            outputs.push((output.to_owned(), name));
        }
    }
    // A template can reach a key without naming it, so keys are left out only for a large manifest.
    let is_read = |key: &str| {
        model.operations.len() <= MANY_TOOLS
            || [key, "tojson", "items", "dictsort", "pprint"]
                .iter()
                .any(|word| all_text.contains(word))
    };
    let context = to_template_value(&view(model, &is_read));
    let render = |(output, name): (String, String)| {
        Ok((output, environment.get_template(&name)?.render(&context)?))
    };
    outputs
        .into_iter()
        .map(render)
        .collect::<Result<_, _>>()
        .map_err(describe)
}

/// The cause and its lines, without minijinja's dump of every variable.
fn brief(error: &minijinja::Error) -> String {
    let causes = std::iter::successors(Some(error), |error| {
        std::error::Error::source(*error)?.downcast_ref()
    });
    let full = format!("{:#}", causes.last().unwrap_or(error));
    full.lines()
        .take_while(|line| !line.starts_with("~~~"))
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn to_template_value(node: &Node) -> minijinja::Value {
    match &node.value {
        Value::Null => ().into(),
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number
            .as_i128()
            .map_or_else(|| number.as_f64().into(), minijinja::Value::from),
        Value::String(text) => (&**text).into(),
        Value::List(items) => items.iter().map(to_template_value).collect(),
        Value::Map(entries) => minijinja::Value::from_pairs(
            entries
                .iter()
                .map(|entry| (&*entry.key, to_template_value(&entry.node))),
        ),
    }
}
