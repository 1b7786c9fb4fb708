//! Which types each tool reaches. A tool's schema is published with all of them.

use std::collections::HashMap;

use toolc_build::__private::{Entry, INLINED, INLINED_IN_ALL, Node, Value};

use super::Findings;
use crate::import::fields::TYPES;

struct Graph<'a> {
    places: HashMap<&'a str, usize>,
    /// Each type's own size, and the types that it names.
    types: Vec<(usize, Vec<usize>)>,
}

impl<'a> Graph<'a> {
    fn new(types: &'a [Entry]) -> Self {
        let places = types
            .iter()
            .enumerate()
            .map(|(place, entry)| (&*entry.key, place))
            .collect();
        let mut graph = Self {
            places,
            types: Vec::new(),
        };
        graph.types = types
            .iter()
            .map(|entry| (entry.node.weight(), graph.named_in(&entry.node)))
            .collect();
        graph
    }

    fn named_in(&self, root: &Node) -> Vec<usize> {
        let (mut named, mut open) = (Vec::new(), vec![root]);
        while let Some(node) = open.pop() {
            open.extend(
                node.entries()
                    .iter()
                    .map(|entry| &entry.node)
                    .chain(node.items()),
            );
            // A field's type may be `list[Name]?`. Prose has spaces, and names nothing.
            let text = node
                .as_str()
                .map(|text| text.replace("str, ", ""))
                .filter(|text| !text.contains(' '))
                .unwrap_or_default();
            named.extend(
                text.trim_start_matches(TYPES)
                    .split(['[', ']', '?'])
                    .filter_map(|word| self.places.get(word)),
            );
        }
        named
    }

    /// For each type, whether these reach it.
    fn reached(&self, mut open: Vec<usize>) -> Vec<bool> {
        let mut is_reached = vec![false; self.types.len()];
        while let Some(place) = open.pop() {
            if !std::mem::replace(&mut is_reached[place], true) {
                open.extend(&self.types[place].1);
            }
        }
        is_reached
    }

    fn weight(&self, roots: Vec<usize>) -> usize {
        let reached = self.types.iter().zip(self.reached(roots));
        reached
            .filter_map(|(each, is_reached)| is_reached.then_some(each.0))
            .sum()
    }
}

/// A body that became arguments may leave types behind that nothing uses.
pub fn retain_used(types: &mut Vec<Entry>, tools: &[Entry]) {
    let graph = Graph::new(types);
    let mut is_used = graph
        .reached(
            tools
                .iter()
                .flat_map(|tool| graph.named_in(&tool.node))
                .collect(),
        )
        .into_iter();
    types.retain(|_| is_used.next() == Some(true));
}

/// Where types refer to each other so widely that the tools would pass the compiler's limits, the
/// references among the farthest-reaching ones take anything.
pub fn keep_within_limits(types: &mut [Entry], tools: &[Entry], findings: &mut Findings) {
    let graph = Graph::new(types);
    let named: Vec<_> = tools
        .iter()
        .map(|tool| graph.named_in(&tool.node))
        .collect();
    let weights: Vec<_> = named
        .iter()
        .map(|roots| graph.weight(roots.clone()))
        .collect();
    if weights.iter().sum::<usize>() < INLINED_IN_ALL / 10 * 9
        && weights.iter().all(|weight| *weight < INLINED)
    {
        return;
    }
    let fair_share = (INLINED_IN_ALL / tools.len()).min(INLINED) / 4;
    let is_wide: Vec<_> = (0..types.len())
        .map(|place| graph.weight(vec![place]) > fair_share)
        .collect();
    let is_cut = |name: &str| graph.places.get(name).is_some_and(|&place| is_wide[place]);
    let cut: Vec<_> = types
        .iter()
        .map(|entry| entry.with(without_references(&entry.node, &is_cut)))
        .collect();
    for (tool, _) in tools
        .iter()
        .zip(named)
        .filter(|(_, roots)| roots.iter().any(|&place| is_wide[place]))
    {
        findings.remark(
            "loosened what lies deep in types that refer to very many others",
            &tool.key,
        );
    }
    types.clone_from_slice(&cut);
}

fn without_references(node: &Node, is_cut: &dyn Fn(&str) -> bool) -> Node {
    match (
        &node.value,
        node.str("$ref")
            .and_then(|target| target.strip_prefix(TYPES)),
    ) {
        (_, Some(name)) if is_cut(name) => Node::object([(
            "description",
            node.str("description").unwrap_or(name).into(),
        )]),
        (Value::Map(entries), _) => Node::map(
            entries
                .iter()
                .map(|entry| entry.with(without_references(&entry.node, is_cut))),
        ),
        (Value::List(items), _) => {
            Node::list(items.iter().map(|item| without_references(item, is_cut)))
        }
        _ => node.clone(),
    }
}
