//! Makes the runtime's checks from the statics that a build would compile, so that arguments are judged as a server judges them.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use quote::ToTokens;
use syn::{Expr, Item, Lit};
use toolc::__private::judge::{Form, Member, Rule, nesting};
use toolc::__private::rules::{self, Branch, NOTHING, Pattern, Schema, ToolSpec};
use toolc_build::__private::model::{BuiltIn, Model, Repair};
use toolc_build::__private::{Kinds, emit};

type Rules = &'static [Rule];

/// The checks of each tool. They are static, so they last until the command ends.
pub fn specs(model: &Model) -> Result<Vec<&'static ToolSpec>> {
    let (names, statics) = emit::input_rules(model);
    let file: syn::File = syn::parse2(statics)?;
    let statics = file.items.iter().filter_map(|item| match item {
        Item::Static(item) => Some((item.ident.to_string(), &*item.expr)),
        _ => None,
    });
    let mut reader = Reader {
        statics: statics.collect(),
        schemas: HashMap::new(),
        patterns: HashMap::new(),
    };
    let mut specs = Vec::new();
    for (tool, name) in model.tools().iter().zip(names) {
        let ignored = model
            .ignored_arguments(tool)
            .into_iter()
            .map(|key| &*key.to_owned().leak());
        let spec = ToolSpec::new(
            tool.name.clone().leak(),
            reader.schema(name, nesting())?,
            "{}",
        )
        .ignoring(Vec::from_iter(ignored).leak());
        specs.push(leak(match model.server.repair {
            Repair::Off => spec.no_repair(),
            Repair::Lossless => spec,
            Repair::Loose => spec.loose(),
        }));
    }
    Ok(specs)
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

/// The name and operands of `Name(a, b)`, `Name`, `&NAME`, `(a, b)` or `&[a, b]`.
fn split(expr: &Expr) -> (String, Vec<&Expr>) {
    match expr {
        Expr::Reference(reference) => split(&reference.expr),
        Expr::Call(call) => (split(&call.func).0, call.args.iter().collect()),
        Expr::Array(array) => (String::new(), array.elems.iter().collect()),
        Expr::Tuple(tuple) => (String::new(), tuple.elems.iter().collect()),
        other => (
            other.to_token_stream().to_string().replace(' ', ""),
            Vec::new(),
        ),
    }
}

fn each<T>(list: &Expr, read: impl FnMut(&Expr) -> Result<T>) -> Result<&'static [T]> {
    Ok(split(list)
        .1
        .into_iter()
        .map(read)
        .collect::<Result<Vec<_>>>()?
        .leak())
}

fn pair(expr: &Expr) -> Result<[&Expr; 2]> {
    split(expr).1.try_into().ok().context("a rule has no pair")
}

fn text(expr: &Expr) -> Result<&'static str> {
    match syn::parse2(expr.to_token_stream())? {
        Lit::Str(text) => Ok(text.value().leak()),
        _ => bail!("a rule has no text"),
    }
}

fn optional_text(expr: &Expr) -> Result<Option<&'static str>> {
    split(expr).1.first().map(|inner| text(inner)).transpose()
}

fn number<T: std::str::FromStr>(expr: &Expr) -> Result<T> {
    split(expr).0.parse().ok().context("a rule has no number")
}

fn kinds(expr: &Expr) -> u8 {
    let bits = |name: &str| match name {
        "FRACTION" => Kinds::FRACTION,
        _ => Kinds::from_name(&name.to_lowercase()).unwrap_or(Kinds::NONE),
    };
    split(expr)
        .0
        .split('|')
        .fold(0, |all, name| all | bits(name).bits())
}

/// The check of a built-in type. It is the compiler's own, since the runtime's would bring in the type's crate.
fn form(name: &str) -> Result<&'static Form> {
    static FORMS: [Form; BuiltIn::ALL.len()] = [
        Form::new(|text| BuiltIn::Uuid.allows(text), "a UUID"),
        Form::new(|text| BuiltIn::Date.allows(text), "a date"),
        Form::new(
            |text| BuiltIn::DateTime.allows(text),
            "a time with its offset",
        ),
        Form::new(
            |text| BuiltIn::Duration.allows(text),
            "a duration with no months or years",
        ),
        Form::new(|text| BuiltIn::Url.allows(text), "a URL"),
        Form::new(
            |text| BuiltIn::Decimal.allows(text),
            "a decimal number of up to 28 digits",
        ),
    ];
    let place = BuiltIn::ALL
        .iter()
        .position(|form| form.name().eq_ignore_ascii_case(name));
    Ok(&FORMS[place.context("a rule has an unknown form")?])
}

struct Reader<'a> {
    statics: HashMap<String, &'a Expr>,
    /// Safe Rust cannot tie a cycle of references while it runs, so a schema is made for each depth at which it is met.
    schemas: HashMap<(String, usize), &'static Schema>,
    patterns: HashMap<String, &'static Pattern>,
}

impl<'a> Reader<'a> {
    fn operands(&self, name: &str) -> Result<Vec<&'a Expr>> {
        Ok(split(self.statics.get(name).context("a rule names nothing")?).1)
    }

    fn schema(&mut self, name: String, depth_left: usize) -> Result<&'static Schema> {
        let key = (name, depth_left);
        if let Some(known) = self.schemas.get(&key) {
            return Ok(known);
        }
        let rules = *self
            .operands(&key.0)?
            .first()
            .context("a schema has no rules")?;
        let schema = leak(Schema(self.rules(rules, depth_left)?));
        self.schemas.insert(key, schema);
        Ok(schema)
    }

    fn pattern(&mut self, reference: &Expr) -> Result<&'static Pattern> {
        let name = split(reference).0;
        if let Some(known) = self.patterns.get(&name) {
            return Ok(known);
        }
        let character = |expr: &Expr| {
            syn::parse2(expr.to_token_stream()).map(|literal: syn::LitChar| literal.value())
        };
        let fold =
            |fold: &Expr| pair(fold).and_then(|[from, to]| Ok((character(from)?, character(to)?)));
        let pattern = leak(match self.operands(&name)?[..] {
            // A table is only a quicker form of the translated pattern.
            [source, translated] | [source, translated, _, _] => {
                Pattern::new(text(source)?, text(translated)?)
            }
            [source, translated, folds] => {
                Pattern::folded(text(source)?, text(translated)?, each(folds, fold)?)
            }
            _ => bail!("a pattern has no text"),
        });
        self.patterns.insert(name, pattern);
        Ok(pattern)
    }

    fn rules(&mut self, list: &Expr, depth_left: usize) -> Result<Rules> {
        match split(list).0 == "NOTHING" {
            true => Ok(NOTHING),
            false => each(list, |rule| self.rule(rule, depth_left)),
        }
    }

    /// The rules of a nested value. Past the depth limit there are none, since the parser refuses such a value.
    fn inner(&mut self, list: &Expr, depth_left: usize) -> Result<Rules> {
        depth_left
            .checked_sub(1)
            .map_or(Ok(&[]), |less| self.rules(list, less))
    }

    fn rule(&mut self, rule: &Expr, depth: usize) -> Result<Rule> {
        let bound = |expr: &Expr| match split(expr) {
            (kind, inner) if kind == "Int" && inner.len() == 1 => number(inner[0]).map(rules::Int),
            (_, inner) => number(inner.first().context("a bound has no number")?).map(rules::Float),
        };
        let (name, operands) = split(rule);
        Ok(match (&*name, &operands[..]) {
            ("Is", [allowed]) => Rule::Is(kinds(allowed)),
            ("Strings", [values]) => Rule::Strings(each(values, text)?),
            ("Values", [values]) => Rule::Values(each(values, text)?),
            ("Minimum", [limit]) => Rule::Minimum(bound(limit)?),
            ("ExclusiveMinimum", [limit]) => Rule::ExclusiveMinimum(bound(limit)?),
            ("Maximum", [limit]) => Rule::Maximum(bound(limit)?),
            ("ExclusiveMaximum", [limit]) => Rule::ExclusiveMaximum(bound(limit)?),
            ("MultipleOf", [digits, exponent]) => {
                Rule::MultipleOf(number(digits)?, number(exponent)?)
            }
            ("MinLength", [count]) => Rule::MinLength(number(count)?),
            ("MaxLength", [count]) => Rule::MaxLength(number(count)?),
            ("MinItems", [count]) => Rule::MinItems(number(count)?),
            ("MaxItems", [count]) => Rule::MaxItems(number(count)?),
            ("MinProperties", [count]) => Rule::MinProperties(number(count)?),
            ("MaxProperties", [count]) => Rule::MaxProperties(number(count)?),
            ("UniqueItems", []) => Rule::UniqueItems,
            ("Numeral", []) => Rule::Numeral,
            ("Matches", [pattern]) => Rule::Matches(self.pattern(pattern)?),
            ("Has", [name]) => Rule::Has(form(&split(name).0)?),
            ("Requires", [key]) => Rule::Requires(text(key)?),
            ("Aliases", [pairs]) => Rule::Aliases(each(pairs, |names| {
                pair(names).and_then(|[old, new]| Ok((text(old)?, text(new)?)))
            })?),
            ("Items", [first, rest]) => Rule::Items(
                each(first, |item| self.inner(item, depth))?,
                self.inner(rest, depth)?,
            ),
            ("Members", [named, by_pattern, rest]) => Rule::Members(
                each(named, |member| self.member(member, depth))?,
                each(by_pattern, |entry| {
                    pair(entry).and_then(|[pattern, rules]| {
                        Ok((self.pattern(pattern)?, self.inner(rules, depth)?))
                    })
                })?,
                self.inner(rest, depth)?,
            ),
            ("PropertyNames", [rules]) => Rule::PropertyNames(self.inner(rules, depth)?),
            ("Dependent", [key, rules]) => Rule::Dependent(text(key)?, self.rules(rules, depth)?),
            ("Ref", [target]) => Rule::Ref(self.schema(split(target).0, depth)?),
            ("Shared", [target]) => Rule::Shared(self.schema(split(target).0, depth)?),
            ("AnyOf", [tag, branches]) => Rule::AnyOf(
                optional_text(tag)?,
                each(branches, |branch| self.branch(branch, depth))?,
            ),
            ("OneOf", [tag, branches]) => Rule::OneOf(
                optional_text(tag)?,
                each(branches, |branch| self.branch(branch, depth))?,
            ),
            // `Claims` and `Sources` assert nothing, and `Full` needs the jsonschema crate,
            // which the command does without.
            ("Claims" | "Sources" | "Full", _) => Rule::Ref(&Schema(&[])),
            _ => bail!("the rule `{name}` is unknown"),
        })
    }

    fn member(&mut self, member: &Expr, depth: usize) -> Result<Member> {
        let make = if split(member).0 == "Required" {
            Member::Required
        } else {
            Member::Optional
        };
        let [name, rules] = pair(member)?;
        Ok(make(text(name)?, self.inner(rules, depth)?))
    }

    fn branch(&mut self, branch: &Expr, depth: usize) -> Result<Branch> {
        let [allowed, tag, rules] = split(branch).1[..] else {
            bail!("a branch lacks a part")
        };
        Ok(Branch(
            kinds(allowed),
            optional_text(tag)?,
            self.rules(rules, depth)?,
        ))
    }
}
