//! The changes between two models, tool by tool, and whom they break.

use std::collections::{BTreeMap, HashMap};

use toolc_build::__private::model::{Kind, Model, Operation, Role, Served, Server, Task};
use toolc_build::__private::{Node, view};

use super::gap::{Gap, Reason};
use super::routes;
use super::side::Side;
use super::subset::gaps;
use crate::import::Origin;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Breaking,
    Unknown,
    Compatible,
}

/// Each name that can be called, with the place of its operation. A resource goes by its URI.
fn callable(model: &Model) -> impl Iterator<Item = (String, usize)> {
    model
        .operations
        .iter()
        .enumerate()
        .flat_map(|(index, operation)| {
            let uri = operation.uri.as_ref().map(|uri| &*uri.written);
            operation
                .names()
                .map(move |(name, _)| match operation.kind {
                    Kind::Tool => (name.to_owned(), index),
                    kind => (format!("{} {}", kind.noun(), uri.unwrap_or(name)), index),
                })
        })
}

pub fn compare(old: &Side, new: &Side) -> Vec<(Severity, String, String)> {
    let are_manifests = old.origin == Origin::Manifest && new.origin == Origin::Manifest;
    let new = &new.model;
    let old = &old.model;
    let is_known = |model: &Model, (name, place): (&str, usize)| {
        let operation = &model.operations[place];
        // A list of tools says nothing of the other kinds.
        let is_listed = |model: &Model| model.of_kind(operation.kind).next().is_some();
        are_manifests
            || if operation.kind == Kind::Tool {
                operation.name == name
            } else {
                is_listed(old) && is_listed(new)
            }
    };
    let (before, after): (HashMap<_, _>, HashMap<_, _>) =
        (callable(old).collect(), callable(new).collect());
    let views = [old, new].map(|model| {
        let view = view(model);
        ["tools", "resources", "prompts"]
            .map(|kind| view.items_of(kind))
            .concat()
    });
    let mut changes = Vec::new();
    let mut compared = std::collections::HashSet::new();
    for (name, index) in callable(old)
        .filter(|(name, index)| is_known(old, (name, *index)) || after.contains_key(name))
    {
        let mut say =
            |severity, text: &str| changes.push((severity, name.clone(), text.to_owned()));
        match after.get(&name) {
            None if old.operations[index].kind != Kind::Tool => say(Severity::Breaking, "removed"),
            None => say(
                Severity::Breaking,
                "removed; if it was renamed, keep this name under `aliases`",
            ),
            Some(&place) if compared.insert((index, place)) => {
                let pair = Pair {
                    models: [old, new],
                    tools: [&old.operations[index], &new.operations[place]],
                    views: [&views[0][index], &views[1][place]],
                };
                // Only a tool publishes its schemas.
                if are_manifests || old.operations[index].kind == Kind::Tool {
                    pair.compare_schemas(&mut say);
                    pair.compare_parameters(&mut say);
                }
                pair.compare_the_rest(&mut say);
                if let Some(change) = routes::change(pair.tools, are_manifests) {
                    // Between manifests, the team has moved the route itself.
                    say(
                        if are_manifests {
                            Severity::Compatible
                        } else {
                            Severity::Unknown
                        },
                        &change,
                    );
                }
                if are_manifests {
                    pair.compare_unpublished(&mut say);
                }
            }
            Some(_) => {}
        }
    }
    let is_new = |(name, place): &(String, usize)| {
        !before.contains_key(name)
            && is_known(new, (name, *place))
            && (new.operations[*place].name != *name
                || compared.iter().all(|(_, seen)| seen != place))
    };
    changes.extend(
        callable(new)
            .filter(is_new)
            .map(|(name, _)| (Severity::Compatible, name, "added".to_owned())),
    );
    if are_manifests {
        changes.extend(compare_questions(old, new));
        compare_servers(&old.server, &new.server, |severity, text| {
            changes.push((severity, "server".to_owned(), text))
        });
    }
    changes
}

/// A client is shown each form anew, so no change to one breaks it.
fn compare_questions(old: &Model, new: &Model) -> Vec<(Severity, String, String)> {
    let forms = |model: &Model| -> BTreeMap<_, _> {
        model
            .questions()
            .map(|asked| (asked.name.clone(), asked.shown.clone()))
            .collect()
    };
    let [before, after] = [old, new].map(forms);
    let removed = before
        .keys()
        .filter(|name| !after.contains_key(*name))
        .map(|name| (name, "removed"));
    let others = after
        .iter()
        .filter_map(|(name, form)| match before.get(name) {
            None => Some((name, "added")),
            Some(earlier) => (earlier != form).then_some((name, "its form changed")),
        });
    removed
        .chain(others)
        .map(|(name, text)| {
            (
                Severity::Compatible,
                format!("question {name}"),
                text.to_owned(),
            )
        })
        .collect()
}

fn compare_servers(old: &Server, new: &Server, mut say: impl FnMut(Severity, String)) {
    if old.repair && !new.repair {
        say(
            Severity::Breaking,
            "`repair` is off, so calls that were repaired now fail".to_owned(),
        );
    }
    if !old.is_searched && new.is_searched {
        say(
            Severity::Breaking,
            "`catalog: search` hides the tools from clients that rely on the list".to_owned(),
        );
    }
    for (key, has_changed) in [
        ("name", old.name != new.name),
        ("version", old.version != new.version),
        ("title", old.title != new.title),
        ("instructions", old.instructions != new.instructions),
        ("logging", old.logging != new.logging),
        ("upstream", old.upstream != new.upstream),
        ("catalog", old.is_searched && !new.is_searched),
    ] {
        if has_changed {
            say(Severity::Compatible, format!("`{key}` changed"));
        }
    }
}

/// One tool, old and new.
struct Pair<'a> {
    models: [&'a Model; 2],
    tools: [&'a Operation; 2],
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
            let mut narrowed = gaps(self.models[0], schemas[0], self.models[1], schemas[1]);
            narrowed.retain(|gap| side != "input" || !self.takes_any_text(gap));
            let widened = gaps(self.models[1], schemas[1], self.models[0], schemas[0]);
            // Of a key that came or went, it is enough to say how that breaks callers.
            let breaking = if side == "input" { &narrowed } else { &widened };
            let is_moot = |gap: &Gap| {
                matches!(gap.reason, Reason::Absent | Reason::Required)
                    && breaking.iter().any(|other| {
                        other.path == gap.path
                            && matches!(other.reason, Reason::Absent | Reason::Required)
                    })
            };
            let is_unknown = |gap: &Gap| matches!(gap.reason, Reason::Unknown(_));
            for (gap, is_narrowing) in narrowed
                .iter()
                .map(|gap| (gap, true))
                .chain(widened.iter().map(|gap| (gap, false)))
            {
                let severity = match (is_narrowing == (side == "input"), is_unknown(gap)) {
                    (true, true) => Severity::Unknown,
                    (true, false) => Severity::Breaking,
                    (false, false) if !is_moot(gap) => Severity::Compatible,
                    (false, _) => continue,
                };
                say(
                    severity,
                    &format!("{side}{}: {}", gap.path, gap.reason.describe(is_narrowing)),
                );
            }
        }
        match (&old.output, &new.output) {
            (Some(_), None) => say(Severity::Breaking, "the output was removed"),
            (None, Some(_)) => say(Severity::Compatible, "an output was added"),
            _ => {}
        }
    }

    /// A resource's or a prompt's values arrive as text, so a plain `str` takes all that any type did.
    fn takes_any_text(&self, gap: &Gap) -> bool {
        let is_plain = |field: &Node| {
            field.str("name") == gap.path.strip_prefix('.')
                && field.str("type") == Some("string")
                && field.items_of("constraints").is_empty()
                && field.items_of("values").is_empty()
        };
        self.tools[1].kind != Kind::Tool
            && !matches!(gap.reason, Reason::Absent | Reason::Required)
            && self.views[1].items_of("parameters").iter().any(is_plain)
    }

    fn compare_helpers(&self, say: &mut dyn FnMut(Severity, &str)) {
        let [old, new] = self.tools;
        for (from, to, verb) in [(old, new, "no longer"), (new, old, "now")] {
            let roles = from.helpers.iter().map(|helper| &helper.role);
            for role in roles.filter(|role| to.helpers.iter().all(|other| other.role != **role)) {
                let what = match role {
                    Role::Complete(field) => format!("{verb} completes {field}"),
                    _ => format!("{verb} lists its resources"),
                };
                say(Severity::Compatible, &what);
            }
        }
    }

    /// What only a manifest says.
    fn compare_unpublished(&self, say: &mut dyn FnMut(Severity, &str)) {
        let [old, new] = self.tools;
        if old.timeout_ms != new.timeout_ms {
            say(Severity::Compatible, "`timeout` changed");
        }
        if old.is_pinned != new.is_pinned {
            say(
                Severity::Compatible,
                "`pinned` changed, which matters to `--search`",
            );
        }
        if old.group != new.group {
            say(
                Severity::Compatible,
                "`group` changed, which matters to `--groups`",
            );
        }
        self.compare_helpers(say);
        if old.task != new.task {
            let is_breaking = new.task == Some(Task::Required);
            say(
                if is_breaking {
                    Severity::Breaking
                } else {
                    Severity::Compatible
                },
                "`task` changed",
            );
        }
        let contents = |operation: &'_ Operation| match &operation.served {
            Served::Handler => None,
            Served::Text(text) => Some(text.clone().into_bytes()),
            Served::Bytes(bytes) => Some(bytes.clone()),
            Served::Prompt(text) => Some(text.written.clone().into_bytes()),
        };
        if contents(old) != contents(new) {
            say(Severity::Compatible, "its contents changed");
        }
        for scope in new
            .scopes
            .iter()
            .filter(|scope| !old.scopes.contains(scope))
        {
            say(Severity::Breaking, &format!("now needs the scope {scope}"));
        }
        for scope in old
            .scopes
            .iter()
            .filter(|scope| !new.scopes.contains(scope))
        {
            say(
                Severity::Compatible,
                &format!("no longer needs the scope {scope}"),
            );
        }
        match (&old.confirm, &new.confirm) {
            (None, Some(_)) => say(
                Severity::Breaking,
                "now needs a confirmation, which some clients cannot give",
            ),
            (Some(_), None) => say(Severity::Compatible, "no longer needs a confirmation"),
            (Some(old), Some(new)) if old.written != new.written => {
                say(Severity::Compatible, "`confirm` changed")
            }
            _ => {}
        }
    }

    fn compare_the_rest(&self, say: &mut dyn FnMut(Severity, &str)) {
        let [old, new] = self.tools;
        if old.name != new.name {
            say(
                Severity::Compatible,
                &format!("renamed to {}, and still callable", new.name),
            );
        }
        if old.is_read_only() && !new.is_read_only() {
            say(Severity::Breaking, "no longer read-only");
        } else if !old.is_destructive() && new.is_destructive() {
            say(Severity::Breaking, "now destructive");
        } else if old.definition.get("annotations") != new.definition.get("annotations") {
            say(Severity::Compatible, "`annotations` changed");
        }
        for key in [
            "title",
            "description",
            "mimeType",
            "icons",
            "execution",
            "_meta",
        ]
        .into_iter()
        .filter(|key| old.definition.get(key) != new.definition.get(key))
        {
            say(Severity::Compatible, &format!("`{key}` changed"));
        }
    }

    fn compare_parameters(&self, say: &mut dyn FnMut(Severity, &str)) {
        let [before, after] = self.views.map(|view| view.items_of("parameters"));
        for parameter in after {
            let earlier = before.iter().find(|earlier| {
                ["name", "when"]
                    .iter()
                    .all(|key| earlier.get(key) == parameter.get(key))
            });
            for key in ["description", "default"]
                .into_iter()
                .filter(|key| earlier.is_some_and(|earlier| earlier.get(key) != parameter.get(key)))
            {
                say(
                    Severity::Compatible,
                    &format!(
                        "input.{}: its {key} changed",
                        parameter.str("name").unwrap_or_default()
                    ),
                );
            }
        }
    }
}
