//! The changes between two models, tool by tool, and whom they break.

use std::collections::{BTreeMap, HashMap, HashSet};

use toolc_build::__private::model::{
    Kind, Model, Operation, Piece, Rate, Repair, Role, Served, Server, Task,
};

use super::report::{Changes, Severity};
use super::schemas::Schemas;
use super::side::Side;
use super::{access, routes};
use crate::import::Origin;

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

/// The place of the resource whose template differs from this one's only in the names of its variables.
fn same_template(model: &Model, resource: &Operation) -> Option<usize> {
    let shape = |operation: &Operation| {
        let blank = |piece: &Piece| match piece {
            // A query's names are in the URI that a client sends.
            Piece::Field(name) if !name.starts_with('?') => {
                Piece::Field(name.starts_with('+').to_string())
            }
            literal => literal.clone(),
        };
        Some(Vec::from_iter(
            operation.uri.as_ref()?.pieces.iter().map(blank),
        ))
    };
    let wanted = shape(resource)?;
    model
        .operations
        .iter()
        .position(|other| shape(other).as_ref() == Some(&wanted))
}

pub fn compare(old: &Side, new: &Side) -> Changes {
    let mut schemas = Schemas::new(old, new);
    let are_manifests = old.origin == Origin::Manifest && new.origin == Origin::Manifest;
    let sides = [old, new];
    let new = &new.model;
    let old = &old.model;
    let is_known = |model: &Model, (name, place): (&str, usize)| {
        let operation = &model.operations[place];
        are_manifests
            || if operation.kind == Kind::Tool {
                operation.name == name
            } else {
                sides.iter().all(|side| side.lists(operation.kind))
            }
    };
    let (before, after): (HashMap<_, _>, HashMap<_, _>) =
        (callable(old).collect(), callable(new).collect());
    let mut changes = Changes::default();
    let mut compared = HashSet::new();
    for (name, index) in callable(old)
        .filter(|(name, index)| is_known(old, (name, *index)) || after.contains_key(name))
    {
        let before = &old.operations[index];
        let Some(place) = after
            .get(&name)
            .copied()
            .or_else(|| same_template(new, before))
        else {
            let advice = if before.kind == Kind::Tool {
                "; if it was renamed, keep this name under `aliases`"
            } else {
                ""
            };
            changes.add(Severity::Breaking, &name, format!("removed{advice}"));
            continue;
        };
        if !compared.insert((index, place)) {
            continue;
        }
        let pair = Pair {
            tools: [before, &new.operations[place]],
        };
        // Only a tool publishes its schemas.
        if are_manifests || before.kind == Kind::Tool {
            schemas.compare(&name, pair.tools, &mut changes);
        }
        let mut say = |severity, text: &str| changes.add(severity, &name, text);
        pair.compare_the_rest(&mut say);
        if let Some(change) = routes::change(pair.tools, are_manifests) {
            // Between two manifests, the team changed the route on purpose, so it counts as compatible.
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
            access::compare_roles(pair.tools, &mut say);
            access::compare_bindings(old, pair.tools, &mut say);
        }
    }
    let paired: HashSet<_> = compared.into_iter().map(|(_, place)| place).collect();
    let is_new = |(name, place): &(String, usize)| {
        !before.contains_key(name)
            && is_known(new, (name, *place))
            && (new.operations[*place].name != *name && new.operations[*place].uri.is_none()
                || !paired.contains(place))
    };
    for (name, _) in callable(new).filter(is_new) {
        changes.add(Severity::Compatible, &name, "added");
    }
    if are_manifests {
        compare_questions(old, new, &mut changes);
        access::compare_servers([old, new], &mut |severity, text| {
            changes.add(severity, "server", text)
        });
        compare_servers(&old.server, &new.server, |severity, text| {
            changes.add(severity, "server", text)
        });
    }
    changes
}

/// A client is shown each form anew, so no change to one breaks it.
fn compare_questions(old: &Model, new: &Model, changes: &mut Changes) {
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
    for (name, text) in removed.chain(others) {
        changes.add(Severity::Compatible, &format!("question {name}"), text);
    }
}

fn rate_change(old: Option<Rate>, new: Option<Rate>) -> Option<(Severity, String)> {
    Some(match (old, new) {
        (None, Some(new)) => (Severity::Breaking, format!("now has the rate {new}")),
        (Some(_), None) => (Severity::Compatible, "no longer has a rate".to_owned()),
        (Some(old), Some(new)) if new.is_tighter_than(old) => (
            Severity::Breaking,
            format!("`rate` is tighter: {new}, from {old}"),
        ),
        (Some(old), Some(new)) if old != new => (
            Severity::Compatible,
            format!("`rate` is looser: {new}, from {old}"),
        ),
        _ => return None,
    })
}

fn compare_servers(old: &Server, new: &Server, mut say: impl FnMut(Severity, String)) {
    if let Some((severity, text)) = rate_change(old.rate, new.rate) {
        say(severity, text);
    }
    if new.repair < old.repair {
        let level = if new.repair == Repair::Off {
            "off"
        } else {
            "no longer loose"
        };
        say(
            Severity::Breaking,
            format!("`repair` is {level}, so calls that were repaired now fail"),
        );
    }
    for key in old
        .ignored_arguments
        .iter()
        .filter(|key| !new.ignored_arguments.contains(key))
    {
        say(
            Severity::Breaking,
            format!("no longer ignores the argument {key}"),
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
        ("repair", new.repair > old.repair),
        (
            "ignore_arguments",
            new.ignored_arguments
                .iter()
                .any(|key| !old.ignored_arguments.contains(key)),
        ),
        ("logging", old.logging != new.logging),
        ("confirmCheckbox", old.has_checkbox != new.has_checkbox),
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
    tools: [&'a Operation; 2],
}

impl Pair<'_> {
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

    /// Compares the keys that only a manifest has, and that clients never see.
    fn compare_unpublished(&self, say: &mut dyn FnMut(Severity, &str)) {
        let [old, new] = self.tools;
        if old.timeout_ms != new.timeout_ms {
            say(Severity::Compatible, "`timeout` changed");
        }
        if let Some((severity, text)) = rate_change(old.rate, new.rate) {
            say(severity, &text);
        }
        if old.budget != new.budget {
            say(Severity::Compatible, "`budget` changed");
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
        match (&old.deprecated, &new.deprecated) {
            (None, Some(_)) => say(Severity::Compatible, "now deprecated"),
            (Some(_), None) => say(Severity::Compatible, "no longer deprecated"),
            _ => {}
        }
        if old.examples != new.examples {
            say(Severity::Compatible, "`examples` changed");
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
            let is_breaking = key == "execution" && needs_task(new) && !needs_task(old);
            let severity = if is_breaking {
                Severity::Breaking
            } else {
                Severity::Compatible
            };
            say(severity, &format!("`{key}` changed"));
        }
    }
}

fn needs_task(tool: &Operation) -> bool {
    let execution = tool.definition.get("execution");
    execution.and_then(|execution| execution.str("taskSupport")) == Some("required")
}
