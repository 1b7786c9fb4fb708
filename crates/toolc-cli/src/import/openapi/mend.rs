//! Makes an imported manifest compile. The compiler is the judge of what is wrong.
//!
//! Where it objects to a keyword, that keyword goes. Where it objects to anything else, a type
//! takes any value, and a tool is skipped.

use std::path::PathBuf;

use toolc_build::__private::{Diagnostic, Entry, Node, Value, keywords, normalize};

use super::Findings;
use crate::import::{no_other_files, yaml};
use crate::manifest::{Faulty, Files, parse};

/// The compiler stops between passes, so one round may uncover more.
const MOST_ROUNDS: usize = 100;
/// Under these, a key is a name and no keyword.
const HOLDERS_OF_NAMES: &[&str] = &["input", "fields", "properties", "patternProperties"];
const STRUCTURE: &[&str] = &["type", "properties", "items", "additionalProperties"];

/// The files, and how many tools they have.
pub fn until_sound(
    documents: Vec<(PathBuf, Node)>,
    findings: &mut Findings,
) -> anyhow::Result<(Files, usize)> {
    let mut files = Files(
        documents
            .into_iter()
            .map(|(path, root)| (path, yaml::write(&root)))
            .collect(),
    );
    let mut round = 0;
    loop {
        round += 1;
        let compilation = files.compile(&no_other_files);
        let mut faults: Vec<_> = compilation.diagnostics.clone();
        let rare = compilation
            .model
            .iter()
            .flat_map(|model| &model.schemas)
            .filter_map(|schema| schema.full.as_ref());
        faults.extend(rare.map(|(what, span)| Diagnostic {
            span: Some(*span),
            message: format!("{what} is not checked"),
            help: None,
            is_error: true,
            lint: None,
        }));
        let mut has_changed = false;
        for (path, text) in files.0.iter_mut().filter(|_| round < MOST_ROUNDS) {
            let is_here = |fault: &&Diagnostic| {
                fault
                    .span
                    .is_some_and(|span| compilation.sources.file(span).path == normalize(path))
            };
            let own: Vec<_> = faults.iter().filter(is_here).collect();
            if !own.is_empty() {
                let mended = yaml::write(&mend_file(
                    &parse(&path.to_string_lossy(), text)?,
                    &own,
                    findings,
                ));
                has_changed |= mended != *text;
                *text = mended;
            }
        }
        match &compilation.model {
            _ if has_changed => {}
            Some(model) if !compilation.has_errors() => return Ok((files, model.tools().len())),
            _ => return Err(Faulty(compilation.render()).into()),
        }
    }
}

/// Divides faults among sibling entries: each gets the faults from its start up to the next entry's start.
fn shares<'a>(starts: Vec<u32>, faults: &[&'a Diagnostic]) -> Vec<Vec<&'a Diagnostic>> {
    let mut shares = vec![Vec::new(); starts.len()];
    for fault in faults {
        let after = starts.partition_point(|start| *start <= fault.span.unwrap_or_default().start);
        if let Some(share) = after.checked_sub(1).and_then(|at| shares.get_mut(at)) {
            share.push(*fault);
        }
    }
    shares
}

fn entries<'n, 'a>(
    node: &'n Node,
    faults: &[&'a Diagnostic],
) -> impl Iterator<Item = (&'n Entry, Vec<&'a Diagnostic>)> + use<'n, 'a> {
    let starts = node
        .entries()
        .iter()
        .map(|entry| entry.key_span.start)
        .collect();
    node.entries().iter().zip(shares(starts, faults))
}

fn mend_file(root: &Node, faults: &[&Diagnostic], findings: &mut Findings) -> Node {
    Node::map(entries(root, faults).map(|(section, faults)| {
        let is_types = &*section.key == "types";
        if !is_types && &*section.key != "tools" {
            return section.clone();
        }
        let mended = entries(&section.node, &faults).filter_map(|(entry, faults)| {
            let owner = if is_types {
                format!("type {}", entry.key)
            } else {
                entry.key.to_string()
            };
            let mut dropped = Vec::new();
            let node = without_faulty(&entry.node, &faults, Keys::Own, &mut dropped);
            let error = faults
                .iter()
                .find(|fault| fault.is_error)
                .filter(|_| dropped.is_empty());
            findings.loosened.extend(
                dropped
                    .into_iter()
                    .flatten()
                    .map(|reason| (owner.clone(), reason)),
            );
            match error {
                None => Some(entry.with(node)),
                Some(error) if is_types => {
                    findings
                        .loosened
                        .insert((owner, format!("it takes anything: {}", error.message)));
                    Some(entry.with("any".into()))
                }
                Some(error) => {
                    findings.skipped.push((owner, error.message.clone()));
                    None
                }
            }
        });
        section.with(Node::map(mended))
    }))
}

/// What the keys of a map are.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    /// The keys of a tool or a type itself.
    Own,
    Names,
    Keywords,
}

/// Drops the innermost keyword around each fault. `dropped` gets a reason for those that checked something.
fn without_faulty(
    node: &Node,
    faults: &[&Diagnostic],
    keys: Keys,
    dropped: &mut Vec<Option<String>>,
) -> Node {
    match &node.value {
        _ if faults.is_empty() => node.clone(),
        Value::List(items) => {
            let shares = shares(items.iter().map(|item| item.span.start).collect(), faults);
            Node::list(
                items
                    .iter()
                    .zip(shares)
                    .map(|(item, faults)| without_faulty(item, &faults, Keys::Keywords, dropped)),
            )
        }
        Value::Map(_) => Node::map(entries(node, faults).filter_map(|(entry, faults)| {
            let key = &*entry.key;
            let before = dropped.len();
            let is_data = matches!(key, "default" | "enum" | "const") && keys == Keys::Keywords
                || key == "http" && entry.node.get("request").is_some();
            let inner = if is_data {
                entry.node.clone()
            } else {
                without_faulty(
                    &entry.node,
                    &faults,
                    if keys != Keys::Names && HOLDERS_OF_NAMES.contains(&key) {
                        Keys::Names
                    } else {
                        Keys::Keywords
                    },
                    dropped,
                )
            };
            let is_keyword =
                keys == Keys::Keywords && keywords::is_known(key) && !STRUCTURE.contains(&key);
            let Some(fault) = faults
                .first()
                .filter(|_| is_keyword && dropped.len() == before)
            else {
                return Some(entry.with(inner));
            };
            dropped.push(
                keywords::is_assertion(key)
                    .then(|| format!("`{key}` is left out: {}", fault.message)),
            );
            None
        })),
        _ => node.clone(),
    }
}
