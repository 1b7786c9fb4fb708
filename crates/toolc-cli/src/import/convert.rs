//! Definitions in MCP's or a provider's form, to a manifest.

use anyhow::{Context, bail};
use toolc_build::__private::{ANNOTATION_KEYS, Entry, Node};

use super::{fields, idioms, offers};
use crate::output::note;

pub fn definitions(root: &Node) -> Option<&[Node]> {
    let holder = root.get("result").unwrap_or(root);
    let list = ["tools", "functions", "functionDeclarations"]
        .iter()
        .find_map(|key| holder.get(key))
        .unwrap_or(holder);
    let is_single = list.str("name").is_some() || list.get("function").is_some();
    list.as_list()
        .or(is_single.then(|| std::slice::from_ref(list)))
}

pub fn convert(root: &Node, name: &str) -> anyhow::Result<Node> {
    anyhow::ensure!(!root.is_null(), "the source is empty");
    let list = definitions(root).context(
        "expected a tools/list result, or a list of MCP, Anthropic or OpenAI tool definitions",
    )?;
    if root
        .get("result")
        .unwrap_or(root)
        .str("nextCursor")
        .is_some()
    {
        note(
            "warning: this is only one page of a list; import from the live server to get them all",
        );
    }
    let info = root.get("serverInfo").cloned().unwrap_or_default();
    let server = [
        ("name", info.str("name").or(Some(name))),
        ("version", info.str("version")),
        ("title", info.str("title")),
        ("instructions", root.str("instructions")),
    ];
    let server = server
        .into_iter()
        .filter_map(|(key, text)| Some(Entry::new(key, text.filter(|text| !text.is_empty())?)));
    let mut tools = Vec::new();
    let mut seen = std::collections::HashSet::new();
    for (position, definition) in list.iter().enumerate() {
        let body = definition
            .get("function")
            .or(definition.get("toolSpec"))
            .unwrap_or(definition);
        match (body.str("name"), definition.str("type")) {
            (_, Some(kind)) if !matches!(kind, "function" | "custom") => note(format_args!(
                "warning: left out the provider's own tool {kind:?}"
            )),
            (Some(name), _) if seen.insert(name) => tools.push(Entry::new(
                name,
                tool(name, body).with_context(|| format!("cannot import {name:?}"))?,
            )),
            (Some(name), _) => bail!("two tools are named {name:?}"),
            (None, _) => bail!("tool number {} has no name", position + 1),
        }
    }
    let manifest = Node::object([("server", Node::map(server)), ("tools", Node::map(tools))]);
    Ok(offers::add(manifest, root))
}

/// A schema as JSON Schema, with a warning for each change.
fn schema(tool: &str, written: &Node) -> anyhow::Result<Node> {
    let (schema, changes) = idioms::standard(written)?;
    for change in changes {
        note(format_args!("warning: in {tool:?}, {change}"));
    }
    // Providers take the root's type for granted.
    Ok(if schema.get("type").is_none() {
        schema.with("type", "object")
    } else {
        schema
    })
}

/// Whether a key that no known format has may be where the parameters are.
fn may_hold_parameters(entry: &Entry) -> bool {
    let key = entry.key.to_lowercase();
    let is_named_so = ["arg", "param", "input", "schema", "properties", "fields"]
        .iter()
        .any(|word| key.contains(word));
    let is_other = ["output", "response", "example"]
        .iter()
        .any(|word| key.contains(word));
    !entry.node.is_null() && !is_other && (is_named_so || entry.node.get("properties").is_some())
}

fn tool(name: &str, definition: &Node) -> anyhow::Result<Node> {
    const INPUTS: [&str; 4] = [
        "inputSchema",
        "input_schema",
        "parameters",
        "parametersJsonSchema",
    ];
    const COPIED: [&str; 3] = ["icons", "execution", "_meta"];
    let mut inputs = INPUTS
        .iter()
        .filter_map(|key| definition.entry(key))
        .filter(|entry| !entry.node.is_null());
    let first = inputs.next();
    let input = first.map(|entry| &entry.node);
    if let Some((first, other)) = first.zip(inputs.find(|other| Some(&other.node) != input)) {
        bail!(
            "it has both `{}` and `{}`; remove one",
            first.key,
            other.key
        );
    }
    if let Some(entry) = definition
        .entries()
        .iter()
        .find(|entry| input.is_none() && may_hold_parameters(entry))
    {
        bail!(
            "its parameters seem to be under `{}`; put their JSON Schema under `inputSchema`",
            entry.key
        );
    }
    let present = |key: &&str| {
        definition
            .entry(key)
            .filter(|entry| !entry.node.is_null())
            .cloned()
    };
    let known = |node: &Node, keys: &[&str]| {
        let (kept, unknown): (Vec<_>, _) = node
            .entries()
            .iter()
            .filter(|entry| !entry.node.is_null())
            .cloned()
            .partition(|entry| keys.contains(&&*entry.key));
        for entry in unknown.iter() {
            note(format_args!(
                "warning: left out {:?} of {name:?}, which a manifest has no place for",
                entry.key
            ))
        }
        Node::map(kept)
    };
    known(
        definition,
        &[
            &[
                "name",
                "type",
                "strict",
                "title",
                "description",
                "annotations",
                "outputSchema",
                "input_examples",
            ][..],
            &INPUTS,
            &COPIED,
        ]
        .concat(),
    );

    let mut entries: Vec<_> = ["title", "description"]
        .iter()
        .filter_map(present)
        .collect();
    entries.extend(
        present(&"annotations").map(|entry| entry.with(known(&entry.node, ANNOTATION_KEYS))),
    );
    if let Some(node) = input {
        entries.extend(fields::declare("input", &schema(name, node)?));
    }
    if let Some(entry) = present(&"outputSchema") {
        entries.extend(fields::declare("output", &schema(name, &entry.node)?));
    }
    entries.extend(present(&"input_examples").map(|entry| Entry::new("examples", entry.node)));
    entries.extend(COPIED.iter().filter_map(present));
    Ok(Node::map(entries))
}
