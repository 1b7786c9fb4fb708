//! Lays a manifest out in files: one if it is small, and else one for each group.

use std::collections::BTreeMap;
use std::path::PathBuf;

use toolc_build::__private::{Entry, Node};

use super::{Target, some};

/// More tools than this crowd both a file and a model's context.
const MANY: usize = 50;

pub fn split(
    server: Node,
    settings: Node,
    types: Vec<Entry>,
    tools: Vec<Entry>,
    target: &Target<'_>,
) -> Vec<(PathBuf, Node)> {
    let types = (!types.is_empty()).then(|| Node::map(types));
    if tools.len() <= MANY || !target.may_split {
        let whole = some([
            ("server", Some(server)),
            ("settings", Some(settings)),
            ("tools", Some(Node::map(tools))),
            ("types", types),
        ]);
        return vec![(target.path.to_owned(), whole)];
    }
    let folder = target
        .path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    let folder = if target.path.extension().is_some() {
        folder.into_owned()
    } else {
        format!("{folder}.d")
    };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for tool in tools {
        groups
            .entry(tool.node.str("group").unwrap_or("other").to_owned())
            .or_default()
            .push(tool);
    }
    let groups = groups
        .into_iter()
        .map(|(group, tools)| (group, Node::object([("tools", Node::map(tools))])));
    // `_types` cannot clash with a group's file, since no group's name starts with `_`.
    let parts =
        groups.chain(types.map(|types| ("_types".to_owned(), Node::object([("types", types)]))));
    let parts: Vec<_> = parts
        .map(|(name, part)| (format!("{folder}/{name}.yaml"), part))
        .collect();
    let include = Node::list(parts.iter().map(|(name, _)| name.as_str().into()));
    let main = (
        target.path.to_owned(),
        Node::object([
            ("server", server),
            ("settings", settings),
            ("include", include),
        ]),
    );
    [main]
        .into_iter()
        .chain(
            parts
                .into_iter()
                .map(|(name, part)| (target.path.with_file_name(name), part)),
        )
        .collect()
}

pub fn advice(tools: usize) -> Option<String> {
    (tools > MANY).then(|| "That is many for a model. Remove the tools that you do not need, or serve them with `--search`.".to_owned())
}
