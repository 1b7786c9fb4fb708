//! Schemas as the static tables that the compiler emits, and the passes over them.
//!
//! One small interpreter serves every tool, so generated code stays short and the
//! meaning of each keyword is written once.

mod check;
mod claims;
mod explain;
mod fault;
mod full;
mod pattern;
mod phrases;
mod repair;
mod select;
mod trim;

pub use full::FullSchema;
pub use pattern::Pattern;
pub(crate) use phrases::suggestion;
pub(crate) use repair::{Level, Repair};

use crate::json::kinds::STRING;
use crate::json::{Document, Node, Number, Unfit};

/// Rules that must all hold. The empty list accepts every value.
pub type Rules = &'static [Rule];

/// Rules with an address, so that they can be shared and can be recursive.
pub struct Schema(pub Rules);

/// One assertion. A rule about one kind of value accepts the other kinds.
pub enum Rule {
    Is(u8),
    /// An `enum` of strings.
    Strings(&'static [&'static str]),
    /// Any other `enum`, as JSON texts.
    Values(&'static [&'static str]),
    Minimum(Number),
    ExclusiveMinimum(Number),
    Maximum(Number),
    ExclusiveMaximum(Number),
    /// Digits and a power of ten.
    MultipleOf(u64, i32),
    MinLength(u64),
    MaxLength(u64),
    Matches(&'static Pattern),
    /// The first items, and the rest.
    Items(&'static [Rules], Rules),
    MinItems(u64),
    MaxItems(u64),
    UniqueItems,
    /// Named members, members by pattern, and the rest.
    Members(
        &'static [Member],
        &'static [(&'static Pattern, Rules)],
        Rules,
    ),
    Requires(&'static str),
    PropertyNames(Rules),
    MinProperties(u64),
    MaxProperties(u64),
    /// Rules for an object that has this key.
    Dependent(&'static str, Rules),
    Ref(&'static Schema),
    /// A reference whose verdicts are remembered, so that nested unions take linear time.
    Shared(&'static Schema),
    /// The key that tells the branches apart, if there is one, and the branches.
    AnyOf(Option<&'static str>, &'static [Branch]),
    OneOf(Option<&'static str>, &'static [Branch]),
    /// The subschema at a JSON pointer, for the `jsonschema` crate.
    Full(&'static FullSchema, &'static str),
    Has(&'static Form),
    /// A number is accepted for the string of its digits. Repair converts it, at every repair level.
    Numeral,
    /// Other names for an object's keys. Repair renames them, so no alias is left in a value that passes.
    Aliases(&'static [(&'static str, &'static str)]),
    /// A `format` in an output. It is no assertion, and a mismatch is only logged.
    Claims(&'static Pattern),
    /// The fields that are read from another path of an API's reply. It is no assertion.
    Sources(&'static [(&'static str, &'static str)]),
}

/// The strings of a built-in type.
pub struct Form {
    pub(crate) fits: fn(&str) -> bool,
    pub(crate) description: &'static str,
}

impl Form {
    pub const fn new(fits: fn(&str) -> bool, description: &'static str) -> Self {
        Self { fits, description }
    }
}

/// The schema `false`.
pub const NOTHING: Rules = &[Rule::Is(0)];

pub enum Member {
    Required(&'static str, Rules),
    Optional(&'static str, Rules),
}

impl Member {
    fn name(&self) -> &'static str {
        let (Self::Required(name, _) | Self::Optional(name, _)) = self;
        name
    }

    fn rules(&self) -> Rules {
        let (Self::Required(_, rules) | Self::Optional(_, rules)) = self;
        rules
    }

    fn is_required(&self) -> bool {
        matches!(self, Self::Required(..))
    }
}

/// A union's branch: the kinds that it can accept, its tag as JSON text, and its rules.
pub struct Branch(pub u8, pub Option<&'static str>, pub Rules);

impl Schema {
    /// Whether the member's declared type plainly rules out a string. This is cheaper than finding out by repair.
    pub(crate) fn wants_no_string(&self, name: &str) -> bool {
        let refuses_strings = |rule: &Rule| matches!(rule, Rule::Is(kinds) if kinds & STRING == 0);
        let is_it = |member: &Member| {
            let (Member::Required(key, rules) | Member::Optional(key, rules)) = member;
            *key == name
                && rules.iter().any(|rule| match rule {
                    Rule::Ref(named) => named.0.iter().any(refuses_strings),
                    rule => refuses_strings(rule),
                })
        };
        let has_it =
            |rule: &Rule| matches!(rule, Rule::Members(members, ..) if members.iter().any(is_it));
        self.0.iter().any(has_it)
    }

    /// Converts a setting or a claim to JSON text that passes the schema: `"5"` becomes `5` for an integer, and `5`
    /// becomes `"5"` for a string.
    pub(crate) fn coerce(&self, json: &str) -> Result<String, String> {
        let repair = Repair {
            max_depth: crate::json::DEEPEST,
            level: Level::Loose,
        };
        let document =
            Document::parse(json, repair.max_depth).map_err(|error| error.to_string())?;
        self.admit(document.root(), Some(repair), |value| {
            Ok(value.raw().to_owned())
        })
    }

    /// Checks a value, repairs it if it fails and `repair` is set, and decodes it.
    ///
    /// `decode` only ever sees a value that has passed the check as it stands. On
    /// failure, the result lists the faults, one a line.
    pub(crate) fn admit<T>(
        &self,
        value: Node<'_>,
        repair: Option<Repair>,
        decode: impl FnOnce(Node<'_>) -> Result<T, Unfit>,
    ) -> Result<T, String> {
        let ambiguous = |value| fault::ambiguity(value).map(|found| fault::render(value, &[found]));
        if let Some(fault) = ambiguous(value) {
            return Err(fault);
        }
        let (text, document);
        let mut value = value;
        if !check::accepts(self.0, value) {
            text = repair.and_then(|how| repair::repair(self.0, value, how));
            document = text.as_deref().zip(repair).and_then(|(text, how)| {
                Some(
                    Document::parse(text, how.max_depth)
                        .ok()?
                        .in_place_of(value),
                )
            });
            let Some(repaired) = &document else {
                return Err(explain::explain(self.0, value));
            };
            value = repaired.root();
            if let Some(fault) = ambiguous(value) {
                return Err(fault);
            }
            if !check::accepts(self.0, value) {
                return Err(explain::explain(self.0, value));
            }
        }
        decode(value).map_err(|unfit| fault::render(value, &[*unfit.0]))
    }
}

impl Node<'_> {
    /// Whether the value satisfies the schema.
    pub fn matches(self, schema: &Schema) -> bool {
        check::accepts(schema.0, self)
    }
}
