//! One JSON Schema, with its keywords typed and its references resolved. Both dialects end up here.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::{BuiltIn, Derive, DocumentId, Limit};
use crate::kinds::Kinds;
use crate::node::Node;
use crate::pattern::{Backtracking, Pattern};
use crate::source::Span;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SchemaId(pub usize);

#[derive(Default)]
pub struct Schema {
    pub source: Node,
    pub document: DocumentId,
    /// Its JSON pointer in the document.
    pub pointer: Rc<str>,
    /// Every subschema in `source`, in order, definitions included.
    pub children: Vec<SchemaId>,

    /// What `type` allows.
    pub declared: Kinds,
    /// What may pass, going by `type`, `enum` and the subschemas.
    pub kinds: Kinds,
    pub values: Option<Vec<Node>>,
    /// Whether its one value is a `const` or a union's tag, and so needs no Rust field.
    pub is_constant: bool,
    pub limits: Vec<Limit>,

    pub prefix_items: Vec<SchemaId>,
    pub items: Option<SchemaId>,

    pub properties: Vec<Property>,
    pub required: Vec<Rc<str>>,
    pub pattern_properties: Vec<(Rc<Pattern>, SchemaId)>,
    pub additional: Option<SchemaId>,
    pub property_names: Option<SchemaId>,
    pub dependents: Vec<Dependent>,
    /// The types that `extends` names.
    pub bases: Vec<SchemaId>,

    pub reference: Option<SchemaId>,
    pub all_of: Vec<SchemaId>,
    pub unions: Vec<Union>,

    /// The first thing here that only the `jsonschema` crate checks.
    pub full: Option<(String, Span)>,
    /// The patterns that need backtracking, which only the `jsonschema` crate checks.
    pub backtracking: Vec<(Backtracking, Span)>,
    /// The subschemas of keywords that only `jsonschema` checks: here those that apply to the value itself, and in the
    /// next field those that apply inside it.
    pub full_in_place: Vec<SchemaId>,
    pub full_inside: Vec<SchemaId>,

    pub is_recursive: bool,
    /// Its `default`, unless that breaks the schema.
    pub default: Option<Node>,
    pub rust_name: Option<(String, Span)>,
    pub rust_type: Option<String>,
    pub is_newtype: bool,
    pub derives: Vec<(Derive, Span)>,
    /// The derives from other crates, such as `sqlx::FromRow`.
    pub derive_paths: Vec<(String, Span)>,
    /// For a field, the other names that it is accepted under.
    pub aliases: Vec<Rc<str>>,
    /// Whether logs must leave its values out.
    pub is_secret: bool,
    /// Its `from`, as it is written.
    pub from: Option<(String, Span)>,
    pub index: OnceCell<Box<Index>>,
}

/// Makes lookups in a large schema quick.
pub struct Index {
    properties: HashMap<Rc<str>, SchemaId>,
    required: HashSet<Rc<str>>,
    values: HashSet<Node>,
}

/// A list this short is searched as it is.
const SHORT: usize = 16;

pub struct Property {
    pub name: Rc<str>,
    pub span: Span,
    pub schema: SchemaId,
}

/// What an object needs once it has `key`.
pub struct Dependent {
    pub key: Rc<str>,
    pub required: Vec<Rc<str>>,
    pub schema: Option<SchemaId>,
}

pub struct Union {
    /// `oneOf` rather than `anyOf`.
    pub is_exclusive: bool,
    pub branches: Vec<SchemaId>,
    /// The key that tells the object branches apart, and each branch's value for it.
    pub tag: Option<(Rc<str>, Vec<Option<Node>>)>,
    /// The branches, by each value that they list. Branches that list no values are under `None`.
    pub by_value: OnceCell<HashMap<Option<Node>, Vec<SchemaId>>>,
}

impl Schema {
    pub fn built_in(&self) -> Option<BuiltIn> {
        self.limits.iter().find_map(|limit| match limit {
            Limit::Form(form) => Some(*form),
            _ => None,
        })
    }

    /// Whether the schema has a Rust type of its own: an `x-rust-type`, a newtype or a built-in type.
    pub fn has_own_type(&self) -> bool {
        self.rust_type.is_some() || self.is_newtype || self.built_in().is_some()
    }

    /// Whether these keywords are all that bears on its values.
    pub fn asks_only(&self, keywords: &[&str]) -> bool {
        let asks = |key: &str| key == "format" || crate::keywords::is_assertion(key);
        let mut keys = self.source.entries().iter().map(|entry| &*entry.key);
        self.rust_type.is_none() && keys.all(|key| keywords.contains(&key) || !asks(key))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            Box::new(Index {
                properties: self
                    .properties
                    .iter()
                    .map(|each| (Rc::clone(&each.name), each.schema))
                    .collect(),
                required: self.required.iter().cloned().collect(),
                values: self.values.iter().flatten().cloned().collect(),
            })
        })
    }

    /// Whether its `enum` or `const`, if it has one, has this value.
    pub fn lists(&self, value: &Node) -> bool {
        self.values.as_ref().is_none_or(|values| {
            if values.len() > SHORT {
                self.index().values.contains(value)
            } else {
                values.contains(value)
            }
        })
    }

    pub fn property(&self, name: &str) -> Option<SchemaId> {
        if self.properties.len() > SHORT {
            return self.index().properties.get(name).copied();
        }
        self.properties
            .iter()
            .find(|property| *property.name == *name)
            .map(|property| property.schema)
    }

    pub fn requires(&self, name: &str) -> bool {
        if self.required.len() > SHORT {
            return self.index().required.contains(name);
        }
        self.required.iter().any(|required| **required == *name)
    }

    /// The schemas that a member with this name must satisfy.
    pub fn member_schemas(&self, name: &str) -> Vec<SchemaId> {
        let by_pattern = self
            .pattern_properties
            .iter()
            .filter(|(pattern, _)| pattern.is_match(name))
            .map(|(_, schema)| *schema);
        let schemas: Vec<_> = self.property(name).into_iter().chain(by_pattern).collect();
        if schemas.is_empty() {
            self.additional.into_iter().collect()
        } else {
            schemas
        }
    }

    /// The schema that the item at this position must satisfy.
    pub fn item_schema(&self, position: usize) -> Option<SchemaId> {
        self.prefix_items.get(position).copied().or(self.items)
    }

    /// The subschemas that always apply to the same value.
    pub fn conjuncts(&self) -> impl DoubleEndedIterator<Item = SchemaId> {
        self.reference.iter().chain(&self.all_of).copied()
    }

    /// The subschemas that may apply to the same value.
    pub fn in_place(&self) -> impl Iterator<Item = SchemaId> {
        self.in_place_through(|_| true)
    }

    /// As `in_place`, with the branches of only those unions whose positions `is_entered` accepts.
    pub fn in_place_through(
        &self,
        is_entered: impl Fn(usize) -> bool,
    ) -> impl Iterator<Item = SchemaId> {
        let unions = self.unions.iter().enumerate();
        let entered = unions.filter(move |(position, _)| is_entered(*position));
        let branches = entered.flat_map(|(_, union)| &union.branches);
        let dependents = self
            .dependents
            .iter()
            .filter_map(|dependent| dependent.schema);
        self.conjuncts()
            .chain(branches.chain(&self.full_in_place).copied())
            .chain(dependents)
    }

    /// The subschemas that apply to the value or to anything in it.
    pub fn applied(&self) -> impl Iterator<Item = SchemaId> {
        let lists = self.prefix_items.iter().chain(&self.full_inside).copied();
        let members = self
            .properties
            .iter()
            .map(|property| property.schema)
            .chain(self.pattern_properties.iter().map(|(_, schema)| *schema));
        self.in_place().chain(lists).chain(members).chain(
            [self.items, self.additional, self.property_names]
                .into_iter()
                .flatten(),
        )
    }
}
