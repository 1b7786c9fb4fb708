//! Rebuilds an input schema in the subset that a provider's strict mode takes.

use std::collections::HashSet;
use std::rc::Rc;

use toolc_build::__private::model::{Limit, Model, SchemaId, Tool};
use toolc_build::__private::{Entry, Kinds, Node};

use super::{described, has_look_around};
use crate::output::note;

#[derive(Clone, Copy, PartialEq)]
pub enum Provider {
    Anthropic,
    OpenAi,
}

const FORMATS: &[&str] =
    &["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];
const ONLY_DESCRIBED: &[&str] = &[
    "not",
    "if",
    "then",
    "else",
    "contains",
    "minContains",
    "maxContains",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "propertyNames",
];

/// The schema, or why strict mode cannot express it.
type Rewritten = Result<Node, &'static str>;

pub fn rewrite(model: &Model, tool: &Tool, provider: Provider) -> Rewritten {
    if model.reachable(tool.input).into_iter().any(|id| model[id].is_recursive) {
        return Err("its input is recursive");
    }
    let mut rewriter = Rewriter { model, provider, properties: 0, enum_values: 0, steps: 0 };
    let root =
        Site { parts: vec![tool.input], kinds: Kinds::OBJECT, chosen: Vec::new(), depth: 0, is_alone: true };
    let schema = rewriter.schema(&root)?;
    match (provider, rewriter.properties, rewriter.enum_values) {
        _ if schema.get("anyOf").is_some() => Err("its input is a union"),
        (Provider::OpenAi, 5001.., _) | (Provider::OpenAi, _, 1001..) => {
            Err("it has more than 5,000 properties or 1,000 enum values")
        }
        _ => Ok(schema),
    }
}

/// The values of certain kinds that satisfy all of some schemas.
#[derive(Clone)]
struct Site {
    parts: Vec<SchemaId>,
    kinds: Kinds,
    chosen: Vec<(SchemaId, usize)>,
    depth: usize,
    /// Whether no alternative beside it takes a string.
    is_alone: bool,
}

impl Site {
    fn inside(&self, parts: Vec<SchemaId>) -> Self {
        Self { parts, kinds: Kinds::ALL, chosen: Vec::new(), depth: self.depth + 1, is_alone: true }
    }
}

struct Rewriter<'a> {
    model: &'a Model,
    provider: Provider,
    properties: usize,
    enum_values: usize,
    steps: usize,
}

fn any_of(mut alternatives: Vec<Node>) -> Node {
    let mut seen = HashSet::new();
    alternatives.retain(|alternative| seen.insert(alternative.to_string()));
    if alternatives.len() == 1 {
        return alternatives.remove(0);
    }
    let flat = alternatives.iter().flat_map(|each| {
        each.get("anyOf")
            .filter(|_| each.entries().len() == 1)
            .map_or(std::slice::from_ref(each), Node::items)
    });
    Node::object([("anyOf", Node::list(flat.cloned()))])
}

impl Rewriter<'_> {
    fn kinds(&self, site: &Site) -> Kinds {
        site.parts.iter().fold(site.kinds, |kinds, &part| kinds & self.model[part].kinds)
    }

    /// With its description.
    fn schema(&mut self, site: &Site) -> Rewritten {
        let (model, schema) = (self.model, self.shape(site)?);
        let default = model
            .annotation(&site.parts, "default")
            .filter(|default| !default.is_null())
            .map(|default| format!("Default: {default}."));
        let texts = [
            model.annotation(&site.parts, "description").and_then(Node::as_str),
            default.as_deref(),
            schema.str("description"),
        ];
        let description = texts.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Ok(if description.is_empty() { schema } else { schema.with("description", description.as_str()) })
    }

    fn shape(&mut self, site: &Site) -> Rewritten {
        let (model, kinds) = (self.model, self.kinds(site));
        self.steps += 1;
        if self.steps > 100_000 || self.provider == Provider::OpenAi && site.depth > 10 {
            return Err("it is too large or nested too deeply");
        }
        let all = model.conjuncts(&site.parts);
        let site = &Site { kinds, is_alone: site.is_alone && !kinds.overlaps(Kinds::STRING), ..site.clone() };
        let mut unions = all
            .iter()
            .flat_map(|&part| (0..model[part].unions.len()).map(move |at| (part, at)))
            .filter(|union| !site.chosen.contains(union));
        if let Some((holder, at)) = unions.next() {
            let mut alternatives = Vec::new();
            for &branch in model[holder].unions[at]
                .branches
                .iter()
                .filter(|&&branch| kinds.overlaps(model[branch].kinds))
            {
                let narrowed = Site {
                    parts: [&site.parts[..], &[branch]].concat(),
                    chosen: [&site.chosen[..], &[(holder, at)]].concat(),
                    ..site.clone()
                };
                let (alternative, own) = (self.shape(&narrowed)?, model[branch].source.str("description"));
                let text =
                    own.into_iter().chain(alternative.str("description")).collect::<Vec<_>>().join(" ");
                alternatives.push(if text.is_empty() {
                    alternative
                } else {
                    alternative.with("description", text.as_str())
                });
            }
            return if alternatives.is_empty() {
                Err("a part of it takes no value")
            } else {
                Ok(any_of(alternatives))
            };
        }
        if kinds == Kinds::NONE || kinds.contains(Kinds::ALL - Kinds::NULL) {
            return Err("a parameter takes any value, or none");
        }
        kinds
            .split()
            .map(|(kind, name)| self.of_kind(site, &all, kind, name))
            .collect::<Result<_, _>>()
            .map(any_of)
    }

    fn of_kind(&mut self, site: &Site, all: &[SchemaId], kind: Kinds, name: &str) -> Rewritten {
        let model = self.model;
        let mut schema = match kind {
            Kinds::OBJECT => self.object(site, all)?,
            Kinds::ARRAY if all.iter().any(|&part| !model[part].prefix_items.is_empty()) => {
                self.as_json_text(site, all, "array")?
            }
            Kinds::ARRAY => Node::object([
                ("type", name.into()),
                (
                    "items",
                    self.schema(&site.inside(all.iter().filter_map(|&part| model[part].items).collect()))?,
                ),
            ]),
            _ => Node::object([("type", name.into())]),
        };
        if schema.str("type") != Some(name) || kind == Kinds::NULL {
            return Ok(schema);
        }
        let mut moved = Vec::new();
        if let Some(values) = all.iter().find_map(|&part| model[part].values.as_ref()) {
            let is_allowed = |value: &&Node| {
                kind.overlaps(Kinds::of(value)) && site.parts.iter().all(|&part| model.accepts(part, value))
            };
            let values = Node::list(values.iter().filter(is_allowed).cloned());
            self.enum_values += values.items().len();
            if values.depth() == 1 {
                schema = schema.with("enum", values)
            } else {
                moved.push(Entry::new("enum", values))
            }
        }
        for limit in
            all.iter().flat_map(|&part| &model[part].limits).filter(|limit| limit.applies_to().overlaps(kind))
        {
            let (keyword, value) = limit.keyword();
            if self.takes(limit) && schema.get(keyword).is_none() {
                schema = schema.with(keyword, value)
            } else {
                moved.push(Entry::new(keyword, value))
            }
        }
        if let Some(format) =
            model.annotation(&site.parts, "format").and_then(Node::as_str).filter(|_| kind == Kinds::STRING)
        {
            if FORMATS.contains(&format) || format == "uri" && self.provider == Provider::Anthropic {
                schema = schema.with("format", format)
            } else {
                moved.push(Entry::new("format", format))
            }
        }
        for source in all.iter().map(|&part| &model[part].source) {
            let is_unusable_pattern = |entry: &Entry| {
                &*entry.key == "pattern"
                    && kind == Kinds::STRING
                    && entry.node.as_str().is_some_and(needs_backtracking)
            };
            moved.extend(
                source
                    .entries()
                    .iter()
                    .filter(|entry| ONLY_DESCRIBED.contains(&&*entry.key) || is_unusable_pattern(entry))
                    .cloned(),
            );
        }
        Ok(described(schema, moved))
    }

    fn takes(&self, limit: &Limit) -> bool {
        match (limit, self.provider) {
            (Limit::Pattern(pattern), _) => {
                !pattern.source.contains("\\b") && !pattern.source.contains("\\B")
            }
            (Limit::MinItems(least), Provider::Anthropic) => *least <= 1,
            (_, Provider::Anthropic) => false,
            (limit, Provider::OpenAi) => {
                limit.applies_to() == Kinds::NUMBER
                    || matches!(limit, Limit::MinItems(_) | Limit::MaxItems(_))
            }
        }
    }

    /// Strict mode has no maps and no tuples, but the server repairs JSON that is sent as text.
    fn as_json_text(&self, site: &Site, all: &[SchemaId], what: &str) -> Rewritten {
        if !self.model.server.repair || !site.is_alone || site.depth == 0 {
            return Err("it takes a tuple, or an object with free keys");
        }
        let keywords = all.iter().flat_map(|&part| self.model[part].source.entries());
        let shape = keywords.filter(|entry| {
            toolc_build::__private::keywords::is_assertion(&entry.key)
                && !matches!(&*entry.key, "type" | "$ref" | "anyOf" | "oneOf" | "allOf")
        });
        let text = Node::object([
            ("type", "string".into()),
            ("description", format!("A JSON {what}, written as text.").as_str().into()),
        ]);
        Ok(described(text, shape.cloned().collect()))
    }

    fn object(&mut self, site: &Site, all: &[SchemaId]) -> Rewritten {
        let model = self.model;
        let parts = || all.iter().map(|&part| &model[part]);
        let mut seen = HashSet::new();
        let names = parts()
            .flat_map(|part| part.properties.iter().map(|property| &property.name).chain(&part.required));
        let names: Vec<&Rc<str>> = names.filter(|name| seen.insert(*name)).collect();
        let is_closed = parts().any(|part| {
            part.additional.is_some_and(|rest| model[rest].kinds == Kinds::NONE)
                && part.pattern_properties.is_empty()
        });
        if names.is_empty()
            && !is_closed
            && (site.depth > 0
                || parts().any(|part| part.additional.is_some() && part.source.get("properties").is_none()))
        {
            return self.as_json_text(site, all, "object");
        }
        let (mut properties, mut required) = (Vec::new(), Vec::new());
        for name in names {
            let member = site.inside(parts().flat_map(|part| part.member_schemas(name)).collect());
            let is_required = parts().any(|part| part.requires(name));
            if !is_required && self.kinds(&member) == Kinds::NONE {
                continue;
            }
            let is_forced = !is_required && self.provider == Provider::OpenAi;
            let schema = self.schema(&member)?;
            properties
                .push(Entry::new(name, if is_forced { self.or_null(schema, &member)? } else { schema }));
            required.extend((is_required || is_forced).then(|| Node::from(&**name)));
        }
        self.properties += properties.len();
        Ok(Node::object([
            ("type", "object".into()),
            ("properties", Node::map(properties)),
            ("required", Node::list(required)),
            ("additionalProperties", false.into()),
        ]))
    }

    /// OpenAI requires every property, and null stands for "left out".
    fn or_null(&self, schema: Node, member: &Site) -> Rewritten {
        let model = self.model;
        if self.kinds(member).contains(Kinds::NULL) {
            let is_patch = member.parts.iter().any(|&part| model[model[part].document].is_from_fields)
                && model.annotation(&member.parts, "default").is_none();
            return if is_patch { Err("a parameter tells null from absent") } else { Ok(schema) };
        } else if !model.server.repair {
            return Err("null for an optional parameter needs `repair`");
        }
        let nullable =
            any_of(vec![schema.without(&["description"]), Node::object([("type", "null".into())])]);
        Ok(schema
            .get("description")
            .map_or(nullable.clone(), |text| nullable.with("description", text.clone())))
    }
}

fn needs_backtracking(pattern: &str) -> bool {
    has_look_around(pattern)
        || pattern
            .replace("\\\\", "")
            .split('\\')
            .skip(1)
            .any(|escaped| escaped.starts_with(|c| matches!(c, '1'..='9' | 'k')))
}

/// These limits are for one request, so only the caller can keep to them.
pub fn check_anthropic_totals(tools: &[Node]) {
    fn count(schema: &Node, optional: &mut usize, unions: &mut usize) {
        let properties = schema.get("properties").map_or(&[][..], Node::entries);
        *optional += properties
            .len()
            .saturating_sub(schema.get("required").map_or(0, |required| required.items().len()));
        *unions += usize::from(schema.get("anyOf").is_some());
        let inner = properties
            .iter()
            .map(|property| &property.node)
            .chain(schema.get("items"))
            .chain(schema.get("anyOf").map_or(&[][..], Node::items));
        inner.for_each(|inner| count(inner, optional, unions));
    }
    let schemas: Vec<_> = tools
        .iter()
        .filter(|tool| tool.get("strict").and_then(Node::as_bool) == Some(true))
        .filter_map(|tool| tool.get("input_schema"))
        .collect();
    let (mut optional, mut unions) = (0, 0);
    schemas.iter().for_each(|schema| count(schema, &mut optional, &mut unions));
    for (what, total, most) in [
        ("strict tools", schemas.len(), 20),
        ("optional parameters", optional, 24),
        ("union parameters", unions, 16),
    ] {
        if total > most {
            note(format_args!(
                "warning: one request takes at most {most} {what}, and these are {total}; send some of the tools at a time"
            ));
        }
    }
}
