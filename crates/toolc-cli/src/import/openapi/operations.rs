//! The operations of a description: their names, and which of them are wanted.

use std::collections::{HashMap, HashSet};

use anyhow::ensure;
use toolc_build::__private::{Node, names};

use super::description::{Description, Located};
use super::{Findings, fresh};

const METHODS: &[&str] = &[
    "get", "put", "post", "delete", "options", "head", "patch", "trace", "query",
];
/// What every provider takes.
const LONGEST_NAME: usize = 64;

pub struct Operation {
    pub name: String,
    pub method: String,
    pub path: String,
    pub own: Located,
    /// Its path's item, whose parameters and servers it inherits.
    pub item: Located,
}

impl Operation {
    pub fn label(&self) -> String {
        format!("{} ({} {})", self.name, self.method, self.path)
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.own
            .node
            .items_of("tags")
            .iter()
            .filter_map(Node::as_text)
    }

    fn id(&self) -> Option<&str> {
        self.own.node.get("operationId")?.as_text()
    }
}

pub fn all(description: &Description<'_>, findings: &mut Findings) -> Vec<Operation> {
    let paths = description
        .top()
        .get("paths")
        .map(|paths| description.follow(paths).unwrap_or_default())
        .unwrap_or_default();
    let mut operations = Vec::new();
    for entry in paths
        .node
        .entries()
        .iter()
        .filter(|entry| !entry.key.starts_with("x-"))
    {
        let mut skip = |label: String, reason| findings.skipped.push((label, reason));
        let Ok(item) = description
            .follow(paths.with(&entry.node))
            .map_err(|reason| skip(entry.key.to_string(), reason))
        else {
            continue;
        };
        let usual = item
            .node
            .entries()
            .iter()
            .filter(|each| METHODS.contains(&&*each.key));
        for each in usual.chain(item.node.entries_of("additionalOperations")) {
            let method = each.key.to_ascii_uppercase();
            match description.follow(item.with(&each.node)) {
                Ok(own) => operations.push(Operation {
                    name: String::new(),
                    method,
                    path: entry.key.to_string(),
                    own,
                    item: item.clone(),
                }),
                Err(reason) => skip(format!("{method} {}", entry.key), reason),
            }
        }
    }
    name(&mut operations);
    operations
}

/// A name depends neither on the order of the operations nor on which are chosen.
fn name(operations: &mut [Operation]) {
    let by_id = |operation: &Operation| {
        operation
            .id()
            .map(tool_name)
            .filter(|name| !name.is_empty())
    };
    let mut uses = HashMap::<_, usize>::new();
    for name in operations.iter().filter_map(by_id) {
        *uses.entry(name).or_default() += 1;
    }
    let mut taken: HashSet<_> = uses.keys().cloned().collect();
    let mut sorted: Vec<_> = operations.iter_mut().collect();
    sorted.sort_by(|one, other| one.path.cmp(&other.path));
    for operation in sorted {
        let own = by_id(operation).filter(|name| uses[name] == 1);
        operation.name = own.unwrap_or_else(|| {
            let path = operation.path.replace('{', "by/");
            let derived = tool_name(&format!("{} {path}", operation.method));
            fresh(&derived, |name| taken.insert(name.to_owned()))
        });
    }
}

/// Snake case, in ASCII. A name that is too long ends in a hash of all of it.
pub fn tool_name(text: &str) -> String {
    let spaced = text.replace(|c: char| !c.is_ascii_alphanumeric(), " ");
    if spaced.trim().is_empty() {
        return String::new();
    }
    let name = names::snake(spaced.trim()).trim_end_matches('_').to_owned();
    if name.len() <= LONGEST_NAME {
        return name;
    }
    let hash = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    format!(
        "{}_{:05x}",
        name[..LONGEST_NAME - 8].trim_end_matches('_'),
        hash >> 12
    )
}

/// Values of one flag are alternatives, and every flag that is given must match.
#[derive(clap::Args, Clone, Default)]
pub struct Selection {
    /// Take the operations with one of these tags.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tag: Vec<String>,
    /// Take those at or under these paths. `*` stands for any text.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    path: Vec<String>,
    /// Take those with one of these methods.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    method: Vec<String>,
    /// Take those with one of these ids or tool names. `*` stands for any text.
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    operation: Vec<String>,
}

type Test = fn(&str, &Operation) -> bool;

impl Selection {
    fn flags(&self) -> [(&str, &[String], Test); 4] {
        [
            ("tag", &self.tag, |wanted, each| {
                each.tags()
                    .any(|tag| tag.eq_ignore_ascii_case(wanted) || tool_name(tag) == wanted)
            }),
            ("path", &self.path, |wanted, each| {
                matches(wanted, &each.path)
                    || matches(&format!("{}/*", wanted.trim_end_matches('/')), &each.path)
            }),
            ("method", &self.method, |wanted, each| {
                each.method.eq_ignore_ascii_case(wanted)
            }),
            ("operation", &self.operation, |wanted, each| {
                matches(wanted, &each.name) || each.id().is_some_and(|id| matches(wanted, id))
            }),
        ]
    }

    pub fn is_given(&self) -> bool {
        self.flags().iter().any(|(_, wanted, _)| !wanted.is_empty())
    }

    pub fn choose(&self, mut operations: Vec<Operation>) -> anyhow::Result<Vec<Operation>> {
        for (flag, values, test) in self.flags() {
            for wanted in values {
                ensure!(
                    operations.iter().any(|each| test(wanted.trim(), each)),
                    "--{flag} {wanted:?} matches no operation"
                );
            }
        }
        for (_, values, test) in self.flags().into_iter().filter(|flag| !flag.1.is_empty()) {
            operations.retain(|each| values.iter().any(|wanted| test(wanted.trim(), each)));
            ensure!(
                !operations.is_empty(),
                "no operation matches all of these flags"
            );
        }
        Ok(operations)
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = text
        .strip_prefix(start)
        .and_then(|text| text.strip_suffix(end));
    inside
        .and_then(|text| {
            middle
                .split('*')
                .try_fold(text, |text, part| Some(text.split_once(part)?.1))
        })
        .is_some()
}
