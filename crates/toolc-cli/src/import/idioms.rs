//! The schemas that frameworks and providers write, as JSON Schema. Every change is reported.

use std::collections::BTreeSet;

use anyhow::{bail, ensure};
use toolc_build::__private::keywords::{self, Dialect};
use toolc_build::__private::{Entry, Kinds, Node};

/// The keys under which Bedrock, the AI SDK and others hold a schema.
const WRAPPERS: [&str; 4] = ["json", "schema", "jsonSchema", "json_schema"];

type Rewrite = fn(&Node) -> Node;

/// Each rewrite, with the warning that reports it.
const REWRITES: &[(Rewrite, &str)] = &[
    (without_nulls, "left out keywords that are null"),
    (lower_case_types, "put type names in lower case"),
    (nullable_types, "wrote `nullable` as the type \"null\""),
    (counts, "wrote counts as numbers"),
    (
        numeric_bounds,
        "wrote `exclusiveMinimum` and `exclusiveMaximum` as numbers",
    ),
    (
        required_list,
        "moved `required` from properties to their object",
    ),
    (
        without_empty_branch,
        "left out a branch `not: {}`, which takes no value",
    ),
    (
        wide_integer,
        "added `x-rust-type` for an integer that is wider than i64",
    ),
];

/// A root schema, and what was changed in it.
pub fn standard(written: &Node) -> anyhow::Result<(Node, BTreeSet<String>)> {
    let mut changes = BTreeSet::new();
    let mut schema = written.clone();
    while let Some(wrapper) = wrapper(&schema).cloned() {
        changes.insert(format!("took the schema out of `{}`", wrapper.key));
        schema = wrapper.node;
    }
    if let Some(parameters) = schema.as_list() {
        schema = from_list(parameters)?;
        changes.insert("read a list of parameters as an object's properties".to_owned());
    }
    ensure!(
        schema.is_map(),
        "its schema is {}, and not an object",
        schema.describe()
    );
    if !says_what_it_holds(&schema)
        && let Some(entry) = schema
            .entries()
            .iter()
            .find(|entry| may_be_a_parameter(entry, &schema))
    {
        bail!(
            "its schema has `{}` and no `properties`; put each parameter's schema under `properties`",
            entry.key
        );
    }
    let schema = restamped(&schema, &mut changes)?;
    Ok((rewritten(&schema, &mut changes), changes))
}

fn says_what_it_holds(schema: &Node) -> bool {
    [
        "properties",
        "patternProperties",
        "$ref",
        "allOf",
        "anyOf",
        "oneOf",
    ]
    .iter()
    .filter_map(|key| schema.get(key))
    .any(|node| !is_empty(node))
}

fn is_empty(node: &Node) -> bool {
    node.is_null() || node.is_map() && node.entries().is_empty()
}

fn may_be_a_parameter(entry: &Entry, schema: &Node) -> bool {
    const TYPE_NAMES: [&str; 12] = [
        "string", "str", "integer", "int", "number", "float", "boolean", "bool", "array", "list",
        "object", "dict",
    ];
    /// The keywords whose value is a map in an object's own schema.
    const OF_OBJECTS: [&str; 13] = [
        "$defs",
        "definitions",
        "$vocabulary",
        "additionalProperties",
        "unevaluatedProperties",
        "propertyNames",
        "dependencies",
        "dependentRequired",
        "dependentSchemas",
        "not",
        "if",
        "then",
        "else",
    ];
    let names_a_type =
        |text: Option<&str>| text.is_some_and(|text| TYPE_NAMES.contains(&&*text.to_lowercase()));
    let key = &*entry.key;
    match key {
        _ if key.starts_with("x-") || key == "_meta" || OF_OBJECTS.contains(&key) => false,
        _ if key != "type" && names_a_type(entry.node.as_str()) => true,
        _ if !keywords::is_known(key) => schema.get("type").is_none() || entry.node.depth() > 0,
        "default" | "const" => names_a_type(entry.node.str("type")),
        "properties" | "patternProperties" => false,
        _ => entry.node.is_map(),
    }
}

fn wrapper(schema: &Node) -> Option<&Entry> {
    let is_schema = |node: &Node| {
        node.str("type")
            .is_some_and(|kind| kind.eq_ignore_ascii_case("object"))
            && node.get("properties").is_some()
    };
    let mut found = WRAPPERS
        .iter()
        .filter_map(|key| schema.entry(key))
        .filter(|_| !says_what_it_holds(schema));
    let is_alone = schema
        .without(&[
            "type",
            "_type",
            "name",
            "strict",
            "description",
            "properties",
        ])
        .entries()
        .len()
        == 1;
    found.find(|entry| {
        is_alone
            && (is_schema(&entry.node)
                || says_what_it_holds(&entry.node)
                || wrapper(&entry.node).is_some()
                || entry.node.str("type") == Some("object"))
    })
}

fn from_list(parameters: &[Node]) -> anyhow::Result<Node> {
    let mut properties = Vec::new();
    let mut required = Vec::new();
    for parameter in parameters {
        let Some(name) = parameter.str("name") else {
            bail!("its parameters are a list, and one has no `name`");
        };
        let mut own = parameter.without(&["name", "schema"]);
        if let Some(schema) = parameter.get("schema").filter(|schema| !schema.is_map()) {
            bail!(
                "the `schema` of {name:?} is {}, and not an object",
                schema.describe()
            );
        }
        // A boolean `required` is the parameter's own flag.
        // It is taken out, since the schema may have a `required` list.
        if let Some(flag) = own.get("required").and_then(Node::as_bool) {
            required.extend(flag.then(|| Node::from(name)));
            own = own.without(&["required"]);
        }
        let inner = parameter.entries_of("schema").iter();
        properties.push(Entry::new(
            name,
            inner.fold(own, |own, entry| own.with(&entry.key, entry.node.clone())),
        ));
    }
    let schema = Node::object([
        ("type", "object".into()),
        ("properties", Node::map(properties)),
    ]);
    Ok(if required.is_empty() {
        schema
    } else {
        schema.with("required", Node::list(required))
    })
}

/// Other dialects, as the nearest one that toolc reads.
fn restamped(root: &Node, changes: &mut BTreeSet<String>) -> anyhow::Result<Node> {
    let Some(uri) = root
        .str("$schema")
        .filter(|uri| Dialect::from_uri(uri).is_none())
    else {
        return Ok(root.clone());
    };
    if uri.contains("/draft-04/") || uri.contains("/draft-06/") {
        changes.insert(format!("read {uri} as draft-07"));
        return Ok(root.with("$schema", "http://json-schema.org/draft-07/schema#"));
    } else if !uri.contains("/draft/2019-09/")
        && !uri
            .trim_end_matches('#')
            .ends_with("json-schema.org/schema")
    {
        return Ok(root.clone());
    }
    ensure!(
        !root.to_string().contains("\"$recursiveRef\":"),
        "its schema has `$recursiveRef`, which 2020-12 lacks"
    );
    changes.insert(format!("read {uri} as 2020-12"));
    Ok(everywhere(&root.without(&["$schema"]), &mut |schema| {
        keywords::with_modern_tuple(schema, root)
    }))
}

fn everywhere(schema: &Node, change: &mut dyn FnMut(&Node) -> Node) -> Node {
    if !schema.is_map() {
        return schema.clone();
    }
    let changed = change(schema);
    let entries = changed.entries().iter();
    Node::map(entries.map(|entry| {
        entry.with(keywords::map_subschemas(
            &entry.key,
            &entry.node,
            |_, inner| everywhere(inner, change),
        ))
    }))
}

fn rewritten(root: &Node, changes: &mut BTreeSet<String>) -> Node {
    everywhere(root, &mut |schema| {
        let mut schema = schema.clone();
        // One rewrite may bring out what another is for.
        while let Some((changed, said)) = REWRITES
            .iter()
            .map(|(rewrite, said)| (rewrite(&schema), said))
            .find(|(changed, _)| *changed != schema)
        {
            changes.insert((*said).to_owned());
            schema = changed;
        }
        schema
    })
}

fn without_nulls(schema: &Node) -> Node {
    let is_void = |entry: &&Entry| {
        entry.node.is_null()
            && keywords::is_known(&entry.key)
            && !matches!(&*entry.key, "default" | "const")
    };
    Node::map(
        schema
            .entries()
            .iter()
            .filter(|entry| !is_void(entry))
            .cloned(),
    )
}

fn lower_case_types(schema: &Node) -> Node {
    let lower = |name: &Node| {
        name.as_str()
            .map(str::to_lowercase)
            .filter(|name| Kinds::from_name(name).is_some())
            .map_or(name.clone(), |name| Node::from(&*name))
    };
    match schema.get("type") {
        Some(names) if names.as_list().is_some() => {
            schema.with("type", Node::list(names.items().iter().map(lower)))
        }
        Some(name) => schema.with("type", lower(name)),
        None => schema.clone(),
    }
}

fn nullable_types(schema: &Node) -> Node {
    let is_typed = schema.str("type").is_some_and(|name| name != "null");
    if is_typed && schema.get("nullable").and_then(Node::as_bool) == Some(true) {
        with_null(&schema.without(&["nullable"]), &["type", "enum"])
    } else {
        schema.clone()
    }
}

/// Adds null to each of these keywords that the schema has: `type`, `enum` or `anyOf`.
pub fn with_null(schema: &Node, keywords: &[&str]) -> Node {
    keywords.iter().fold(schema.clone(), |schema, &key| {
        let Some(own) = schema.get(key) else {
            return schema;
        };
        let null = match key {
            "type" => "null".into(),
            "anyOf" => Node::object([("type", "null".into())]),
            _ => Node::default(),
        };
        let mut list = own.as_list().map_or(vec![own.clone()], <[Node]>::to_vec);
        list.extend((!list.contains(&null)).then_some(null));
        schema.with(key, Node::list(list))
    })
}

/// Turns counts such as `minItems` into numbers. Gemini writes them as text.
fn counts(schema: &Node) -> Node {
    let keys = [
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "minProperties",
        "maxProperties",
    ];
    keys.into_iter().fold(schema.clone(), |schema, key| {
        match schema.str(key).and_then(|text| text.parse::<i128>().ok()) {
            Some(count) => schema.with(key, count),
            None => schema,
        }
    })
}

/// Draft-04 has a flag beside each bound.
pub fn numeric_bounds(schema: &Node) -> Node {
    let pairs = [
        ("exclusiveMinimum", "minimum"),
        ("exclusiveMaximum", "maximum"),
    ];
    pairs
        .into_iter()
        .fold(schema.clone(), |schema, (flag, bound)| {
            match (schema.get(flag).and_then(Node::as_bool), schema.get(bound)) {
                (Some(true), Some(value)) => schema.with(flag, value.clone()).without(&[bound]),
                (Some(_), _) => schema.without(&[flag]),
                (None, _) => schema,
            }
        })
}

fn required_list(schema: &Node) -> Node {
    let flag = |schema: &Node| schema.get("required").and_then(Node::as_bool);
    let properties = schema.entries_of("properties");
    // A boolean `required` on a root or on a list's items means nothing, so it is dropped.
    let schema = if flag(schema).is_some() {
        schema.without(&["required"])
    } else {
        schema.clone()
    };
    if properties
        .iter()
        .all(|property| flag(&property.node).is_none())
    {
        return schema;
    }
    let listed = schema.items_of("required");
    let marked = properties
        .iter()
        .filter(|property| flag(&property.node) == Some(true))
        .map(|property| Node::from(&*property.key));
    let required = Node::list(
        listed
            .iter()
            .cloned()
            .chain(marked.filter(|name| !listed.contains(name))),
    );
    let plain = properties.iter().map(|property| {
        if flag(&property.node).is_some() {
            property.with(property.node.without(&["required"]))
        } else {
            property.clone()
        }
    });
    schema
        .with("properties", Node::map(plain))
        .with("required", required)
}

fn without_empty_branch(schema: &Node) -> Node {
    let branches = schema.items_of("anyOf");
    let kept: Vec<_> = branches
        .iter()
        .filter(|branch| !keywords::is_never(branch))
        .cloned()
        .collect();
    let outer = schema.without(&["anyOf"]);
    match &kept[..] {
        _ if kept.is_empty() || kept.len() == branches.len() => schema.clone(),
        [only]
            if only.is_map()
                && !outer
                    .entries()
                    .iter()
                    .any(|entry| keywords::is_assertion(&entry.key)) =>
        {
            outer.entries().iter().fold(only.clone(), |merged, entry| {
                merged.with(&entry.key, entry.node.clone())
            })
        }
        _ => schema.with("anyOf", Node::list(kept)),
    }
}

pub fn wide_integer(schema: &Node) -> Node {
    let mut names = schema
        .get("type")
        .into_iter()
        .flat_map(|kind| kind.items().iter().chain([kind]))
        .filter_map(Node::as_str)
        .filter(|name| *name != "null");
    let is_integer = names.next() == Some("integer") && names.next().is_none();
    match keywords::wide_integer(schema)
        .filter(|_| is_integer && schema.get("x-rust-type").is_none())
    {
        Some(name) => schema.with("x-rust-type", name),
        None => schema.clone(),
    }
}
