//! Rebuilds an input schema in the subset that a provider's strict mode takes.

use std::collections::HashSet;

use super::described;
use crate::kinds::Kinds;
use crate::model::{Case, Limit, Member, Model, Operation, Repair, SchemaId};
use crate::node::{Entry, Node};
use crate::pattern::{Backtracking, Spelling};

#[derive(Clone, Copy, PartialEq)]
pub enum Provider {
    Anthropic,
    OpenAi,
}

const FORMATS: &[&str] = &[
    "date-time",
    "time",
    "date",
    "duration",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "uuid",
];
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

pub fn rewrite(model: &Model, tool: &Operation, provider: Provider) -> Rewritten {
    if model
        .reachable(tool.input)
        .into_iter()
        .any(|id| model[id].is_recursive)
    {
        return Err("its input is recursive");
    }
    let mut rewriter = Rewriter {
        model,
        provider,
        properties: 0,
        enum_values: 0,
        steps: 0,
    };
    let root = Site {
        case: Case::of([tool.input]).with_kinds(Kinds::OBJECT),
        depth: 0,
        is_alone: true,
    };
    let schema = rewriter.schema(&root)?;
    match (provider, rewriter.properties, rewriter.enum_values) {
        _ if schema.get("anyOf").is_some() => Err("its input is a union"),
        (Provider::OpenAi, 5001.., _) | (Provider::OpenAi, _, 1001..) => {
            Err("it has more than 5,000 properties or 1,000 enum values")
        }
        _ => Ok(schema),
    }
}

/// A case, and where it stands in the input.
struct Site {
    case: Case,
    depth: usize,
    /// Whether none of the site's sibling alternatives takes a string.
    is_alone: bool,
}

impl Site {
    fn inside(&self, case: Case) -> Self {
        Self {
            case,
            depth: self.depth + 1,
            is_alone: true,
        }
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
    /// The strict schema of a site, with its description and its default in prose.
    fn schema(&mut self, site: &Site) -> Rewritten {
        let model = self.model;
        let schema = self.shape(site)?;
        let default = model
            .annotation(&site.case.parts, "default")
            .filter(|default| !default.is_null())
            .map(|default| format!("Default: {default}."));
        let texts = [
            model
                .annotation(&site.case.parts, "description")
                .and_then(Node::as_str),
            default.as_deref(),
            schema.str("description"),
        ];
        let description = texts.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Ok(if description.is_empty() {
            schema
        } else {
            schema.with("description", description.as_str())
        })
    }

    fn shape(&mut self, site: &Site) -> Rewritten {
        let mut alternatives = Vec::new();
        self.add_alternatives(site, &mut alternatives)?;
        Ok(any_of(alternatives))
    }

    /// Adds a site's alternatives to the list, flattening nested unions.
    fn add_alternatives(
        &mut self,
        site: &Site,
        alternatives: &mut Vec<Node>,
    ) -> Result<(), &'static str> {
        let model = self.model;
        let kinds = self.model.kinds(&site.case);
        self.steps += 1;
        if self.steps > 100_000 || self.provider == Provider::OpenAi && site.depth > 10 {
            return Err("it is too large or nested too deeply");
        }
        let all = model.conjuncts(&site.case.parts);
        let is_alone = site.is_alone && !kinds.overlaps(Kinds::STRING);
        let site = &Site {
            case: site.case.with_kinds(kinds),
            is_alone,
            ..*site
        };
        if let Some(union) = model.open_unions(&site.case, &all).next() {
            let before = alternatives.len();
            for &branch in &model[union].branches {
                let narrowed = Site {
                    case: model.narrow(&site.case, union, branch),
                    ..*site
                };
                match model[branch].source.str("description") {
                    _ if !kinds.overlaps(model[branch].kinds) => {}
                    None | Some("") => self.add_alternatives(&narrowed, alternatives)?,
                    Some(own) => {
                        let alternative = self.shape(&narrowed)?;
                        let texts =
                            Vec::from_iter([own].into_iter().chain(alternative.str("description")));
                        alternatives
                            .push(alternative.with("description", texts.join(" ").as_str()));
                    }
                }
            }
            let is_met = alternatives.len() > before;
            return is_met.then_some(()).ok_or("a part of it takes no value");
        }
        if kinds == Kinds::NONE || kinds.contains(Kinds::ALL - Kinds::NULL) {
            return Err("a parameter takes any value, or none");
        }
        for (kind, name) in kinds.split() {
            alternatives.push(self.of_kind(site, &all, kind, name)?);
        }
        Ok(())
    }

    fn of_kind(&mut self, site: &Site, all: &[SchemaId], kind: Kinds, name: &str) -> Rewritten {
        let model = self.model;
        let mut schema = match kind {
            Kinds::OBJECT => self.object(site, all)?,
            Kinds::ARRAY if model.prefix_length(all) > 0 => {
                self.as_json_text(site, all, "array")?
            }
            Kinds::ARRAY => Node::object([
                ("type", name.into()),
                ("items", self.schema(&site.inside(model.item(all, 0)))?),
            ]),
            _ => Node::object([("type", name.into())]),
        };
        if schema.str("type") != Some(name) || kind == Kinds::NULL {
            return Ok(schema);
        }
        let mut moved = Vec::new();
        if let Some(values) = model.listed_values(all) {
            let is_allowed = |value: &&Node| {
                kind.overlaps(Kinds::of(value))
                    && site
                        .case
                        .parts
                        .iter()
                        .all(|&part| model.accepts(part, value))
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
            Limit::strictest(model.limits(all).filter(|limit| {
                limit.applies_to().overlaps(kind) && !matches!(limit, Limit::Form(_))
            }))
        {
            let (keyword, value) = limit.keyword();
            if self.takes(limit) && schema.get(keyword).is_none() {
                schema = schema.with(keyword, value)
            } else {
                moved.push(Entry::new(keyword, value))
            }
        }
        if let Some(format) = model
            .annotation(&site.case.parts, "format")
            .and_then(Node::as_str)
            .filter(|_| kind == Kinds::STRING)
        {
            if FORMATS.contains(&format) || format == "uri" && self.provider == Provider::Anthropic
            {
                schema = schema.with("format", format)
            } else {
                moved.push(Entry::new("format", format))
            }
        }
        for source in all.iter().map(|&part| &model[part].source) {
            let is_unusable_pattern = |entry: &Entry| {
                &*entry.key == "pattern"
                    && kind == Kinds::STRING
                    && entry.node.as_str().and_then(Backtracking::of).is_some()
            };
            moved.extend(
                source
                    .entries()
                    .iter()
                    .filter(|entry| {
                        ONLY_DESCRIBED.contains(&&*entry.key) || is_unusable_pattern(entry)
                    })
                    .cloned(),
            );
        }
        Ok(described(schema, moved))
    }

    fn takes(&self, limit: &Limit) -> bool {
        match (limit, self.provider) {
            (Limit::Pattern(pattern), _) => {
                let is_refused =
                    self.provider == Provider::OpenAi && Spelling::of(&pattern.source).has_property;
                !is_refused && !pattern.source.contains("\\b") && !pattern.source.contains("\\B")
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
        if self.model.server.repair == Repair::Off || !site.is_alone || site.depth == 0 {
            return Err("it takes a tuple, or an object with free keys");
        }
        let keywords = all
            .iter()
            .flat_map(|&part| self.model[part].source.entries());
        let shape = keywords.filter(|entry| {
            crate::keywords::is_assertion(&entry.key)
                && !matches!(&*entry.key, "type" | "$ref" | "anyOf" | "oneOf" | "allOf")
        });
        let text = Node::object([
            ("type", "string".into()),
            (
                "description",
                format!("A JSON {what}, written as text.").as_str().into(),
            ),
        ]);
        Ok(described(text, shape.cloned().collect()))
    }

    fn object(&mut self, site: &Site, all: &[SchemaId]) -> Rewritten {
        let model = self.model;
        let parts = || all.iter().map(|&part| &model[part]);
        let members = model.members(all);
        if members.is_empty()
            && !model.is_closed(all)
            && (site.depth > 0
                || parts().any(|part| {
                    part.additional.is_some() && part.source.get("properties").is_none()
                }))
        {
            return self.as_json_text(site, all, "object");
        }
        let mut properties = Vec::new();
        let mut required = Vec::new();
        for Member {
            key: name,
            schemas,
            is_required,
            ..
        } in members
        {
            let member = site.inside(Case::of(schemas));
            if !is_required && self.model.kinds(&member.case) == Kinds::NONE {
                continue;
            }
            let is_forced = !is_required && self.provider == Provider::OpenAi;
            let schema = self.schema(&member)?;
            properties.push(Entry::new(
                &name,
                if is_forced {
                    self.or_null(schema, &member)?
                } else {
                    schema
                },
            ));
            required.extend((is_required || is_forced).then(|| Node::from(&*name)));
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
        if self.model.kinds(&member.case).contains(Kinds::NULL) {
            let is_patch = member
                .case
                .parts
                .iter()
                .any(|&part| model[model[part].document].is_from_fields)
                && model.annotation(&member.case.parts, "default").is_none();
            return if is_patch {
                Err("a parameter tells null from absent")
            } else {
                Ok(schema)
            };
        } else if model.server.repair == Repair::Off {
            return Err("null for an optional parameter needs `repair`");
        }
        let nullable = any_of(vec![
            schema.without(&["description"]),
            Node::object([("type", "null".into())]),
        ]);
        Ok(schema.get("description").map_or(nullable.clone(), |text| {
            nullable.with("description", text.clone())
        }))
    }
}
