//! Schemas as the static tables that the runtime checks values against.

use std::collections::{HashMap, HashSet, VecDeque};

use heck::ToShoutySnakeCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::ident;
use super::text::{json, literal};
use crate::kinds::Kinds;
use crate::model::{
    BuiltIn, DocumentId, Limit, Model, Schema, SchemaId, TypeDef, Union, format_pattern,
};
use crate::number::Number;
use crate::pattern::{Pattern, Table};

/// What still needs a static of its own.
enum Pending {
    Schema(Ident, SchemaId),
    Item(TokenStream),
}

pub struct Rules<'a> {
    model: &'a Model,
    schemas: HashMap<SchemaId, Ident>,
    patterns: HashMap<String, Ident>,
    documents: HashMap<DocumentId, Ident>,
    /// The schemas that some tool's output reaches.
    in_outputs: HashSet<SchemaId>,
    taken: HashSet<String>,
    counts: HashMap<String, usize>,
    pending: VecDeque<Pending>,
}

pub fn kinds(kinds: Kinds, prefix: &TokenStream) -> TokenStream {
    let names: Vec<_> = kinds
        .split()
        .map(|(kind, name)| {
            ident(&if kinds.contains(kind) {
                name.to_uppercase()
            } else {
                "FRACTION".to_owned()
            })
        })
        .collect();
    if names.is_empty() {
        quote!(0)
    } else {
        quote!(#(#prefix #names)|*)
    }
}

/// A `format` that clients check and the server does not, with its pattern.
pub fn claimed_format(schema: &Schema) -> Option<(&str, String)> {
    let format = schema
        .source
        .str("format")
        .filter(|_| schema.built_in().is_none())?;
    Some((format, format_pattern(format)?))
}

fn number(number: &Number) -> TokenStream {
    match number.as_i128() {
        Some(whole) => {
            let whole = Literal::i128_unsuffixed(whole);
            quote!(Int(#whole))
        }
        None => {
            let float = Literal::f64_unsuffixed(number.as_f64());
            quote!(Float(#float))
        }
    }
}

impl<'a> Rules<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (schemas, patterns, documents, taken, counts, pending) = Default::default();
        let outputs = model
            .tools()
            .iter()
            .filter_map(|tool| Some(tool.output.as_ref()?.schema));
        Self {
            model,
            in_outputs: model
                .reachable_where(outputs, |_| true)
                .into_iter()
                .collect(),
            schemas,
            patterns,
            documents,
            taken,
            counts,
            pending,
        }
    }

    fn fresh(&mut self, hint: &str, kind: &str) -> Ident {
        let stem = if hint.is_empty() {
            kind.to_owned()
        } else {
            format!("{}_{kind}", hint.to_shouty_snake_case())
        };
        loop {
            let count = self.counts.entry(stem.clone()).or_default();
            *count += 1;
            let name = if *count == 1 {
                stem.clone()
            } else {
                format!("{stem}_{count}")
            };
            if self.taken.insert(name.clone()) {
                return ident(&name);
            }
        }
    }

    pub fn named(&mut self, id: SchemaId, hint: &str) -> Ident {
        if let Some(name) = self.schemas.get(&id) {
            return name.clone();
        }
        let name = self.fresh(hint, "SCHEMA");
        self.schemas.insert(id, name.clone());
        self.pending.push_back(Pending::Schema(name.clone(), id));
        name
    }

    /// The schema that `Deserialize` holds a type to.
    pub fn of_type(&mut self, definition: &TypeDef) -> Ident {
        if let [only] = definition.schemas[..]
            && self.model[only].kinds == definition.kinds
        {
            return self.named(only, &definition.name);
        }
        let name = self.fresh(&definition.name, "SCHEMA");
        let allowed = kinds(definition.kinds, &quote!());
        let parts: Vec<_> = definition
            .schemas
            .iter()
            .map(|&part| self.named(part, &format!("{}Part", definition.name)))
            .collect();
        self.pending.push_back(Pending::Item(
            quote!(pub static #name: Schema = Schema(&[Is(#allowed), #(Ref(&#parts)),*]);),
        ));
        name
    }

    /// The next static that something has asked for, until there are no more.
    pub fn next_item(&mut self) -> Option<TokenStream> {
        Some(match self.pending.pop_front()? {
            Pending::Item(item) => item,
            Pending::Schema(name, id) => {
                let rules = self.rules(id);
                quote!(pub static #name: Schema = Schema(&[#(#rules),*]);)
            }
        })
    }

    fn subschema(&mut self, id: impl Into<Option<SchemaId>>) -> TokenStream {
        let rules = match id.into() {
            None => Vec::new(),
            Some(id) if self.model[id].declared == Kinds::NONE => return quote!(NOTHING),
            Some(id) if self.schemas.contains_key(&id) => vec![self.reference(id, false)],
            Some(id) => self.rules(id),
        };
        quote!(&[#(#rules),*])
    }

    fn reference(&mut self, target: SchemaId, is_shared: bool) -> TokenStream {
        let schema = &self.model[target];
        let name = self.named(target, "Shared");
        // Only a schema that several branches can reach is ever checked twice on one value.
        if is_shared && (schema.is_recursive || schema.in_place().nth(1).is_some()) {
            quote!(Shared(&#name))
        } else {
            quote!(Ref(&#name))
        }
    }

    fn rules(&mut self, id: SchemaId) -> Vec<TokenStream> {
        let schema = &self.model[id];
        let mut rules =
            Vec::from_iter((schema.built_in() == Some(BuiltIn::Decimal)).then(|| quote!(Numeral)));
        if schema.declared != Kinds::ALL {
            let allowed = kinds(schema.declared, &quote!());
            rules.push(quote!(Is(#allowed)));
        }
        rules.extend(schema.values.as_ref().map(|values| {
            match values
                .iter()
                .map(|value| value.as_str())
                .collect::<Option<Vec<_>>>()
            {
                Some(texts) => quote!(Strings(&[#(#texts),*])),
                None => {
                    let texts = values.iter().map(json);
                    quote!(Values(&[#(#texts),*]))
                }
            }
        }));
        if schema.items.is_some() || !schema.prefix_items.is_empty() {
            let first: Vec<_> = schema
                .prefix_items
                .iter()
                .map(|&item| self.subschema(item))
                .collect();
            let rest = self.subschema(schema.items);
            rules.push(quote!(Items(&[#(#first),*], #rest)));
        }
        self.object_rules(schema, &mut rules);
        rules.extend(schema.reference.map(|target| self.reference(target, true)));
        for &part in schema.all_of.iter() {
            rules.extend(self.rules(part));
        }
        rules.extend(schema.unions.iter().map(|union| self.union(union)));
        // Bounds come after the rules that repair can act on.
        rules.extend(schema.limits.iter().map(|limit| self.limit(limit)));
        rules.extend(schema.full.as_ref().map(|_| self.full(id)));
        if let Some((format, regex)) =
            claimed_format(schema).filter(|_| self.in_outputs.contains(&id))
        {
            let pattern = self.pattern(&Pattern::of_format(format, regex));
            rules.push(quote!(Claims(&#pattern)));
        }
        rules
    }

    fn object_rules(&mut self, schema: &Schema, rules: &mut Vec<TokenStream>) {
        let model = self.model;
        let aliases = schema.properties.iter().flat_map(|property| {
            let name = &*property.name;
            model[property.schema]
                .aliases
                .iter()
                .map(|alias| &**alias)
                .map(move |alias| quote!((#alias, #name)))
        });
        let aliases: Vec<_> = aliases.collect();
        rules.extend((!aliases.is_empty()).then(|| quote!(Aliases(&[#(#aliases),*]))));
        let sources = schema.properties.iter().filter_map(|property| {
            let (name, (path, _)) = (&*property.name, model.reply_path(property.schema)?);
            Some(quote!((#name, #path)))
        });
        let sources: Vec<_> = sources.collect();
        rules.extend((!sources.is_empty()).then(|| quote!(Sources(&[#(#sources),*]))));
        let required: HashSet<_> = schema.required.iter().collect();
        if !schema.properties.is_empty()
            || !schema.pattern_properties.is_empty()
            || schema.additional.is_some()
        {
            let mut members = Vec::new();
            for property in &schema.properties {
                let name = &*property.name;
                let inner = self.subschema(property.schema);
                members.push(if required.contains(&property.name) {
                    quote!(Required(#name, #inner))
                } else {
                    quote!(Optional(#name, #inner))
                });
            }
            let (patterns, by_pattern): (Vec<_>, Vec<_>) = schema
                .pattern_properties
                .iter()
                .map(|(pattern, inner)| (self.pattern(pattern), self.subschema(*inner)))
                .unzip();
            let rest = self.subschema(schema.additional);
            rules.push(quote!(Members(&[#(#members),*], &[#((&#patterns, #by_pattern)),*], #rest)));
        }
        let declared: HashSet<_> = schema
            .properties
            .iter()
            .map(|property| &property.name)
            .collect();
        rules.extend(
            schema
                .required
                .iter()
                .filter(|name| !declared.contains(name))
                .map(|name| &**name)
                .map(|name| quote!(Requires(#name))),
        );
        if let Some(names) = schema.property_names {
            let names = self.subschema(names);
            rules.push(quote!(PropertyNames(#names)));
        }
        for dependent in &schema.dependents {
            let key = &*dependent.key;
            let required = dependent.required.iter().map(|name| &**name);
            let inner = dependent
                .schema
                .map(|inner| self.rules(inner))
                .unwrap_or_default();
            rules.push(quote!(Dependent(#key, &[#(Requires(#required),)* #(#inner),*])));
        }
    }

    fn union(&mut self, union: &Union) -> TokenStream {
        let optional =
            |text: Option<Literal>| text.map_or(quote!(None), |text| quote!(Some(#text)));
        let branches = union.branches.iter().enumerate().map(|(at, &branch)| {
            let tag = optional(
                union
                    .tag
                    .as_ref()
                    .and_then(|(_, values)| values[at].as_ref())
                    .map(json),
            );
            let allowed = kinds(self.model[branch].kinds, &quote!());
            let rules = self.subschema(branch);
            quote!(Branch(#allowed, #tag, #rules))
        });
        let rule = if union.is_exclusive {
            quote!(OneOf)
        } else {
            quote!(AnyOf)
        };
        let tag = optional(union.tag.as_ref().map(|(key, _)| literal(key)));
        quote!(#rule(#tag, &[#(#branches),*]))
    }

    fn limit(&mut self, limit: &Limit) -> TokenStream {
        let rule = ident(&crate::names::pascal(limit.keyword().0));
        match limit {
            Limit::Form(form) => {
                let form = ident(&form.name().to_uppercase());
                quote!(Has(&#form))
            }
            Limit::Minimum(bound)
            | Limit::ExclusiveMinimum(bound)
            | Limit::Maximum(bound)
            | Limit::ExclusiveMaximum(bound) => {
                let bound = number(bound);
                quote!(#rule(#bound))
            }
            Limit::MultipleOf(step) => {
                let (digits, exponent) = step.decimal().unwrap_or((1, 0));
                let digits = Literal::i128_unsuffixed(digits);
                let exponent = Literal::i32_unsuffixed(exponent);
                quote!(MultipleOf(#digits, #exponent))
            }
            Limit::MinLength(count)
            | Limit::MaxLength(count)
            | Limit::MinItems(count)
            | Limit::MaxItems(count)
            | Limit::MinProperties(count)
            | Limit::MaxProperties(count) => {
                let count = Literal::u64_unsuffixed(*count);
                quote!(#rule(#count))
            }
            Limit::Pattern(pattern) => {
                let pattern = self.pattern(pattern);
                quote!(Matches(&#pattern))
            }
            Limit::UniqueItems => quote!(UniqueItems),
        }
    }

    fn pattern(&mut self, pattern: &Pattern) -> Ident {
        let key = format!("{} {}", pattern.source, pattern.translated);
        if !self.patterns.contains_key(&key) {
            let name = self.fresh("", "PATTERN");
            let source = literal(&pattern.source);
            let translated = literal(&pattern.translated);
            let folds = pattern
                .folds
                .iter()
                .map(|(start, stand_in)| quote!((#start, #stand_in)));
            let pattern = if !pattern.folds.is_empty() {
                quote!(Pattern::folded(#source, #translated, &[#(#folds),*]))
            } else if let Some(table) = Table::of(&pattern.translated) {
                let columns = Literal::byte_string(&table.columns);
                let steps = Literal::byte_string(&table.steps);
                quote!(Pattern::table(#source, #translated, #columns, #steps))
            } else {
                quote!(Pattern::new(#source, #translated))
            };
            self.pending
                .push_back(Pending::Item(quote!(static #name: Pattern = #pattern;)));
            self.patterns.insert(key.clone(), name);
        }
        self.patterns[&key].clone()
    }

    fn full(&mut self, id: SchemaId) -> TokenStream {
        let document = self.model[id].document;
        if !self.documents.contains_key(&document) {
            let name = self.fresh("", "DOCUMENT");
            let text = literal(self.model[document].full_json.as_deref().unwrap_or("false"));
            self.pending.push_back(Pending::Item(
                quote!(static #name: FullSchema = FullSchema::new(#text);),
            ));
            self.documents.insert(document, name);
        }
        let name = &self.documents[&document];
        let pointer = self.model.full_pointer(id);
        quote!(Full(&#name, #pointer))
    }
}
