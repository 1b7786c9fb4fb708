//! The keywords that bound a value.

use std::rc::Rc;

use super::BuiltIn;
use crate::kinds::Kinds;
use crate::node::{Node, Value};
use crate::number::Number;
use crate::pattern::Pattern;

/// A keyword that bounds a value and has no subschema.
#[derive(Clone)]
pub enum Limit {
    Minimum(Number),
    ExclusiveMinimum(Number),
    Maximum(Number),
    ExclusiveMaximum(Number),
    MultipleOf(Number),
    MinLength(u64),
    MaxLength(u64),
    Pattern(Rc<Pattern>),
    /// A built-in type's `format`, which is the only kind of `format` that is enforced.
    Form(BuiltIn),
    MinItems(u64),
    MaxItems(u64),
    UniqueItems,
    MinProperties(u64),
    MaxProperties(u64),
}

impl Limit {
    /// The kinds of value that it bounds.
    pub fn applies_to(&self) -> Kinds {
        match self {
            Self::Form(_) => Kinds::STRING,
            _ => crate::keywords::applies_to(self.keyword().0),
        }
    }

    /// Its keyword and value in JSON Schema.
    pub fn keyword(&self) -> (&'static str, Node) {
        let number = |number: &Number| Node::from(Value::Number(number.clone()));
        let count = |count: &u64| Node::from(i128::from(*count));
        match self {
            Self::Minimum(limit) => ("minimum", number(limit)),
            Self::ExclusiveMinimum(limit) => ("exclusiveMinimum", number(limit)),
            Self::Maximum(limit) => ("maximum", number(limit)),
            Self::ExclusiveMaximum(limit) => ("exclusiveMaximum", number(limit)),
            Self::MultipleOf(step) => ("multipleOf", number(step)),
            Self::MinLength(limit) => ("minLength", count(limit)),
            Self::MaxLength(limit) => ("maxLength", count(limit)),
            Self::Pattern(pattern) => ("pattern", pattern.source.as_str().into()),
            Self::Form(form) => ("format", form.format().into()),
            Self::MinItems(limit) => ("minItems", count(limit)),
            Self::MaxItems(limit) => ("maxItems", count(limit)),
            Self::UniqueItems => ("uniqueItems", true.into()),
            Self::MinProperties(limit) => ("minProperties", count(limit)),
            Self::MaxProperties(limit) => ("maxProperties", count(limit)),
        }
    }

    /// Whether every value that this allows, `wanted` allows too.
    pub fn implies(&self, wanted: &Self, is_integer: bool) -> bool {
        use Limit::*;
        let next_to = |a: &Number, b: &Number| {
            is_integer
                && a.as_i128()
                    .zip(b.as_i128())
                    .is_some_and(|(a, b)| a.checked_add(1) == Some(b))
        };
        match (self, wanted) {
            (Minimum(own) | ExclusiveMinimum(own), Minimum(wanted))
                if own.compare(wanted).is_ge() =>
            {
                true
            }
            (Maximum(own) | ExclusiveMaximum(own), Maximum(wanted))
                if own.compare(wanted).is_le() =>
            {
                true
            }
            (ExclusiveMinimum(low), Minimum(high)) | (ExclusiveMaximum(high), Maximum(low)) => {
                next_to(low, high)
            }
            (Minimum(high), ExclusiveMinimum(low)) | (Maximum(low), ExclusiveMaximum(high)) => {
                low.compare(high).is_lt()
            }
            (ExclusiveMinimum(high), ExclusiveMinimum(low))
            | (ExclusiveMaximum(low), ExclusiveMaximum(high)) => low.compare(high).is_le(),
            (MultipleOf(own), MultipleOf(wanted)) => own.is_multiple_of(wanted),
            (MinLength(own), MinLength(wanted))
            | (MinItems(own), MinItems(wanted))
            | (MinProperties(own), MinProperties(wanted)) => own >= wanted,
            (MaxLength(own), MaxLength(wanted))
            | (MaxItems(own), MaxItems(wanted))
            | (MaxProperties(own), MaxProperties(wanted)) => own <= wanted,
            (Pattern(own), Pattern(wanted)) => own.source == wanted.source,
            (Form(own), Form(wanted)) => own == wanted,
            (UniqueItems, UniqueItems) => true,
            _ => false,
        }
    }

    /// Leaves out each limit that another makes needless.
    pub fn strictest<'a>(limits: impl Iterator<Item = &'a Self>) -> Vec<&'a Self> {
        let mut kept: Vec<&Self> = Vec::new();
        for limit in limits {
            if !kept.iter().any(|other| other.implies(limit, false)) {
                kept.retain(|other| !limit.implies(other, false));
                kept.push(limit);
            }
        }
        kept
    }

    pub fn allows(&self, value: &Node) -> bool {
        if !self.applies_to().overlaps(Kinds::of(value)) {
            return true;
        }
        let text = value.as_str().unwrap_or_default();
        let items = value.items();
        let size = (text.chars().count() + items.len() + value.entries().len()) as u64;
        let order = |limit| {
            value
                .as_number()
                .map_or(std::cmp::Ordering::Equal, |number| number.compare(limit))
        };
        match self {
            Self::Minimum(limit) => order(limit).is_ge(),
            Self::ExclusiveMinimum(limit) => order(limit).is_gt(),
            Self::Maximum(limit) => order(limit).is_le(),
            Self::ExclusiveMaximum(limit) => order(limit).is_lt(),
            Self::MultipleOf(step) => value
                .as_number()
                .is_some_and(|number| number.is_multiple_of(step)),
            Self::MinLength(limit) | Self::MinItems(limit) | Self::MinProperties(limit) => {
                size >= *limit
            }
            Self::MaxLength(limit) | Self::MaxItems(limit) | Self::MaxProperties(limit) => {
                size <= *limit
            }
            Self::Pattern(pattern) => pattern.is_match(text),
            Self::Form(form) => form.allows(text),
            Self::UniqueItems => items
                .iter()
                .enumerate()
                .all(|(at, item)| !items[..at].contains(item)),
        }
    }
}
