//! `toolc diff`.

mod members;
mod same;
mod subset;

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, bail};
use toolc_build::__private::model::{Model, Tool};
use toolc_build::__private::{Node, read_text, view};

use crate::manifest::{self, compile_text};
use crate::output::{print, render};
use crate::{Verdict, import};
use subset::{Gap, Reason, gaps};

#[derive(clap::Args)]
pub struct Arguments {
    /// OLD and NEW: manifests, or definitions that `import` reads. NEW is tools.yaml by default.
    #[arg(value_name = "FILE", num_args = 0..=2)]
    files: Vec<String>,
    /// Take OLD from this git revision.
    #[arg(long, value_name = "GIT_REF")]
    against: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Severity {
    Breaking,
    Unknown,
    Compatible,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Verdict> {
    const DEFAULT: &str = "tools.yaml";
    let from_disk = |label: &str| load(label, &import::read(label, &[])?, &read_text);
    let (old, new) = match (&arguments.against, &arguments.files[..]) {
        (Some(revision), [] | [_]) => {
            let (label, read) = (arguments.files.first().map_or(DEFAULT, String::as_str), |path: &Path| {
                from_git(revision, path)
            });
            let text =
                read(Path::new(label)).with_context(|| format!("cannot read {label} at {revision}"))?;
            (load(label, &text, &read)?, from_disk(label)?)
        }
        (None, [old, new @ ..]) => (from_disk(old)?, from_disk(new.first().map_or(DEFAULT, String::as_str))?),
        _ => bail!("give OLD and NEW, or --against GIT_REF with at most one file"),
    };
    let mut changes = compare(&old, &new);
    changes.sort_by_key(|(severity, ..)| *severity);
    let change = |(severity, tool, text): &(Severity, String, String)| {
        let severity = ["breaking", "unknown", "compatible"][*severity as usize];
        Node::object([
            ("severity", severity.into()),
            ("tool", tool.as_str().into()),
            ("text", text.as_str().into()),
        ])
    };
    print(&render!("diff.txt", &Node::object([("changes", Node::list(changes.iter().map(change)))]))?)?;
    Ok(Verdict::findings_if(changes.iter().any(|(severity, ..)| *severity != Severity::Compatible)))
}

fn load(label: &str, text: &str, read: &dyn Fn(&Path) -> io::Result<String>) -> anyhow::Result<Model> {
    let (path, text) = import::as_manifest(label, text, "imported")?;
    Ok(manifest::model(compile_text(&path, &text, read))?.0)
}

fn from_git(revision: &str, path: &Path) -> io::Result<String> {
    // The file's folder may be gone from the work tree, so git starts from the nearest one that is there.
    let path = std::path::absolute(path)?;
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(&path);
    let object = format!(
        "{revision}:./{}",
        path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/")
    );
    let output = Command::new("git")
        .arg("-C")
        .arg(folder)
        .args(["cat-file", "blob", "--end-of-options", &object])
        .output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
    }
    String::from_utf8(output.stdout).map_err(io::Error::other)
}

/// Each name that can be called, with the place of its tool.
fn callable(model: &Model) -> impl Iterator<Item = (&str, usize)> {
    model.tools.iter().enumerate().flat_map(|(index, tool)| tool.names().map(move |name| (name, index)))
}

fn compare(old: &Model, new: &Model) -> Vec<(Severity, String, String)> {
    let (before, after): (HashMap<_, _>, HashMap<_, _>) = (callable(old).collect(), callable(new).collect());
    let views = [old, new].map(|model| view(model).get("tools").cloned().unwrap_or_default());
    let (mut changes, mut compared) = (Vec::new(), std::collections::HashSet::new());
    for (name, index) in callable(old) {
        let mut say = |severity, text: &str| changes.push((severity, name.to_owned(), text.to_owned()));
        match after.get(name) {
            None => say(Severity::Breaking, "removed; if it was renamed, keep this name under `aliases`"),
            Some(&place) if compared.insert((index, place)) => {
                let pair = Pair {
                    models: [old, new],
                    tools: [&old.tools[index], &new.tools[place]],
                    views: [&views[0].items()[index], &views[1].items()[place]],
                };
                pair.compare_schemas(&mut say);
                pair.compare_the_rest(&mut say);
            }
            Some(_) => {}
        }
    }
    let is_new = |(name, place): &(&str, usize)| {
        !before.contains_key(name)
            && (new.tools[*place].name != *name || compared.iter().all(|(_, seen)| seen != place))
    };
    changes.extend(
        callable(new)
            .filter(is_new)
            .map(|(name, _)| (Severity::Compatible, name.to_owned(), "added".to_owned())),
    );
    if old.server.repair && !new.server.repair {
        changes.push((
            Severity::Breaking,
            "server".to_owned(),
            "`repair` is off, so calls that were repaired now fail".to_owned(),
        ));
    }
    changes
}

/// One tool, old and new.
struct Pair<'a> {
    models: [&'a Model; 2],
    tools: [&'a Tool; 2],
    views: [&'a Node; 2],
}

impl Pair<'_> {
    fn compare_schemas(&self, say: &mut dyn FnMut(Severity, &str)) {
        let [old, new] = self.tools;
        let outputs = old
            .output
            .as_ref()
            .zip(new.output.as_ref())
            .map(|(old, new)| ("output", [old.schema, new.schema]));
        for (side, schemas) in std::iter::once(("input", [old.input, new.input])).chain(outputs) {
            // Callers break when an input narrows, or when an output widens.
            let narrowed = gaps(self.models[0], schemas[0], self.models[1], schemas[1]);
            let widened = gaps(self.models[1], schemas[1], self.models[0], schemas[0]);
            let is_unknown = |gap: &Gap| matches!(gap.reason, Reason::Unknown(_));
            for (gap, is_narrowing) in
                narrowed.iter().map(|gap| (gap, true)).chain(widened.iter().map(|gap| (gap, false)))
            {
                let severity = match (is_narrowing == (side == "input"), is_unknown(gap)) {
                    (true, true) => Severity::Unknown,
                    (true, false) => Severity::Breaking,
                    (false, true) => continue,
                    (false, false) => Severity::Compatible,
                };
                say(severity, &format!("{side}{}: {}", gap.path, gap.reason.describe(is_narrowing)));
            }
        }
        match (&old.output, &new.output) {
            (Some(_), None) => say(Severity::Breaking, "the output was removed"),
            (None, Some(_)) => say(Severity::Compatible, "an output was added"),
            _ => {}
        }
    }

    fn compare_the_rest(&self, say: &mut dyn FnMut(Severity, &str)) {
        let [old, new] = self.tools;
        if old.name != new.name {
            say(Severity::Compatible, &format!("renamed to {}, and still callable", new.name));
        }
        if old.is_read_only() && !new.is_read_only() {
            say(Severity::Breaking, "no longer read-only");
        } else if !old.is_destructive() && new.is_destructive() {
            say(Severity::Breaking, "now destructive");
        } else if old.definition.get("annotations") != new.definition.get("annotations") {
            say(Severity::Compatible, "`annotations` changed");
        }
        for key in ["title", "description", "icons", "execution", "_meta"]
            .into_iter()
            .filter(|key| old.definition.get(key) != new.definition.get(key))
        {
            say(Severity::Compatible, &format!("`{key}` changed"));
        }
        let [before, after] = self.views.map(|view| view.get("parameters").map_or(&[][..], Node::items));
        for parameter in after {
            let earlier = before
                .iter()
                .find(|earlier| ["name", "when"].iter().all(|key| earlier.get(key) == parameter.get(key)));
            for key in ["description", "default"]
                .into_iter()
                .filter(|key| earlier.is_some_and(|earlier| earlier.get(key) != parameter.get(key)))
            {
                say(
                    Severity::Compatible,
                    &format!("input.{}: its {key} changed", parameter.str("name").unwrap_or_default()),
                );
            }
        }
    }
}
