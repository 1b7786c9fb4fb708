//! Valid arguments, made from the tables that check them.
//!
//! A value is built from the rules that say what it holds, and then checked against all of them.
//! So a rule that building ignores costs another try, and never lets an invalid value out.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use serde_json::{Map, Value};

use super::fits;
use crate::Tool;
use crate::json::kinds::{ARRAY, BOOLEAN, FRACTION, NULL, NUMBER, OBJECT, STRING};
use crate::schema::{Member, Rule, Rules};

const TRIES: usize = 6;
/// How many values one set of arguments may try.
/// Past half of this, or past the depth limit, only what is required is made.
const FUEL: usize = 2000;
const DEEPEST_OPTIONAL: usize = 5;
const DEEPEST: usize = 40;

/// At most `count` distinct sets of arguments that the tool's schema accepts. The same seed gives the same sets.
///
/// The first are the tool's `examples` and the smallest valid arguments. Then come each branch, each bound, empty and
/// long text, absent and null, alone and mixed with the examples' values.
pub fn arguments(tool: &Tool, seed: u64, count: usize) -> Vec<Value> {
    let spec = tool.operation.spec;
    let input = [spec.input.0];
    let examples: Vec<Value> = spec
        .examples
        .iter()
        .filter_map(|json| serde_json::from_str(json).ok())
        .collect();
    let known = known_members(&examples, &tool.input_schema());
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        turns: HashMap::new(),
        fuel: 0,
    };
    let made = (0..count.saturating_mul(3)).filter_map(|case| {
        generator.fuel = if case == 0 { FUEL / 2 } else { FUEL };
        let made = generator.value(&input, OBJECT, 0)?;
        let mixed = (case % 2 == 1).then(|| generator.mix(&made, &known));
        Some(mixed.filter(|mixed| fits(&input, mixed)).unwrap_or(made))
    });
    let mut seen = HashSet::new();
    let all = examples
        .iter()
        .filter(|example| fits(&input, example))
        .cloned()
        .chain(made);
    all.filter(|case| seen.insert(case.to_string()))
        .take(count)
        .collect()
}

/// A value for each bound field, as a JSON object.
pub(super) fn stand_ins(tool: &Tool, seed: u64) -> Option<String> {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        turns: HashMap::new(),
        fuel: 0,
    };
    let values = tool
        .operation
        .spec
        .bindings?
        .1
        .iter()
        .filter_map(|binding| {
            generator.fuel = FUEL;
            let mut tries =
                (0..TRIES).filter_map(|_| generator.value(&[binding.schema.0], !NULL, 0));
            Some((binding.field.to_owned(), tries.find(|value| *value != "")?))
        });
    Some(Value::Object(values.collect()).to_string())
}

/// The values that the tool's examples, and those of its fields, give to each key.
fn known_members(examples: &[Value], schema: &Value) -> Vec<(String, Value)> {
    let whole = examples
        .iter()
        .chain(schema["examples"].as_array().into_iter().flatten());
    let whole = whole.filter_map(Value::as_object).flatten();
    let fields = schema["properties"].as_object().into_iter().flatten();
    let fields = fields.flat_map(|(key, field)| {
        field["examples"]
            .as_array()
            .into_iter()
            .flatten()
            .map(move |value| (key, value))
    });
    whole
        .chain(fields)
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

pub(super) struct Generator {
    pub rng: Rng,
    /// How often each choice has come up, by the address of its rules and a number of its own.
    turns: HashMap<(usize, u8), usize>,
    fuel: usize,
}

/// The rules of one value, with a branch chosen for each union.
pub(super) struct Site {
    pub rules: Vec<&'static Rule>,
    address: usize,
}

impl Site {
    /// The strictest of a pair of bounds on a size.
    pub fn bounds(
        &self,
        read: impl Fn(&Rule) -> (Option<u64>, Option<u64>),
    ) -> (usize, Option<usize>) {
        const LARGEST: u64 = 100_000;
        let least = self
            .rules
            .iter()
            .filter_map(|rule| read(rule).0)
            .max()
            .unwrap_or(0);
        let most = self.rules.iter().filter_map(|rule| read(rule).1).min();
        (
            least.min(LARGEST) as usize,
            most.map(|most| most.min(LARGEST) as usize),
        )
    }
}

impl Generator {
    /// The index of the next choice: each in turn at first, and then at random.
    fn turn(&mut self, place: (usize, u8), count: usize) -> usize {
        let turn = self.turns.entry(place).or_default();
        *turn += 1;
        if *turn <= count {
            *turn - 1
        } else {
            self.rng.usize(..count.max(1))
        }
    }

    /// `question` tells apart the choices that are made for one value.
    pub fn pick<T>(&mut self, site: &Site, question: u8, mut choices: Vec<T>) -> Option<T> {
        let at = self.turn((site.address, question), choices.len());
        (at < choices.len()).then(|| choices.swap_remove(at))
    }

    fn mix(&mut self, made: &Value, known: &[(String, Value)]) -> Value {
        let mut mixed = made.clone();
        for (key, value) in known.iter().filter(|_| self.rng.u8(..4) > 0) {
            mixed[key] = value.clone();
        }
        mixed
    }

    fn is_sparing(&self, depth: usize) -> bool {
        self.fuel <= FUEL / 2 || depth > DEEPEST_OPTIONAL
    }

    fn value(&mut self, schemas: &[Rules], kinds: u8, depth: usize) -> Option<Value> {
        for _ in 0..TRIES {
            self.fuel = self.fuel.checked_sub(1).filter(|_| depth < DEEPEST)?;
            let mut site = Site {
                rules: Vec::new(),
                address: schemas.first().map_or(0, |rules| rules.as_ptr().addr()),
            };
            let mut seen = HashSet::new();
            schemas
                .iter()
                .for_each(|rules| self.gather(rules, &mut site.rules, &mut seen));
            if let Some(value) = self
                .attempt(&site, kinds, depth)
                .filter(|value| fits(schemas, value))
            {
                return Some(value);
            }
        }
        None
    }

    fn gather(&mut self, rules: Rules, found: &mut Vec<&'static Rule>, seen: &mut HashSet<usize>) {
        for rule in rules.iter() {
            let address = std::ptr::from_ref(rule).addr();
            match rule {
                _ if !seen.insert(address) => {}
                Rule::Ref(schema) | Rule::Shared(schema) => self.gather(schema.0, found, seen),
                Rule::AnyOf(_, branches) | Rule::OneOf(_, branches) => {
                    let at = self.turn((address, u8::MAX), branches.len());
                    self.gather(branches.get(at).map_or(&[], |branch| branch.2), found, seen);
                }
                rule => found.push(rule),
            }
        }
    }

    fn attempt(&mut self, site: &Site, mut kinds: u8, depth: usize) -> Option<Value> {
        for rule in &site.rules {
            match rule {
                Rule::Is(allowed) => kinds &= allowed,
                Rule::Strings(texts) => return self.pick(site, 0, texts.to_vec()).map(Value::from),
                Rule::Values(texts) => {
                    return serde_json::from_str(self.pick(site, 0, texts.to_vec())?).ok();
                }
                _ => {}
            }
        }
        let open = [STRING, NUMBER, BOOLEAN, OBJECT, ARRAY, NULL]
            .into_iter()
            .filter(|kind| kinds & kind != 0);
        match self.pick(site, 1, open.collect())? {
            STRING => self.string(site).map(Value::from),
            NUMBER => self.number(site, kinds & FRACTION != 0),
            BOOLEAN => self.pick(site, 2, vec![false, true]).map(Value::from),
            OBJECT => self.object(site, depth).map(Value::Object),
            ARRAY => self.array(site, depth).map(Value::Array),
            _ => Some(Value::Null),
        }
    }

    fn array(&mut self, site: &Site, depth: usize) -> Option<Vec<Value>> {
        const MANY: usize = 100;
        let (least, most) = site.bounds(|rule| match *rule {
            Rule::MinItems(least) => (Some(least), None),
            Rule::MaxItems(most) => (None, Some(most)),
            _ => (None, None),
        });
        let mut lengths = vec![least, least + 1, least + 1, least + 2, least + 3];
        lengths.extend(most.filter(|most| *most <= MANY));
        lengths.retain(|length| most.is_none_or(|most| *length <= most));
        let length = if self.is_sparing(depth) {
            least
        } else {
            self.pick(site, 3, lengths)?
        };
        let is_unique = site
            .rules
            .iter()
            .any(|rule| matches!(rule, Rule::UniqueItems));
        let mut items = Vec::new();
        for _ in 0..length * 2 {
            let schemas = site.rules.iter().filter_map(|rule| match rule {
                Rule::Items(first, rest) => Some(*first.get(items.len()).unwrap_or(rest)),
                _ => None,
            });
            let schemas: Vec<_> = schemas.collect();
            let Some(item) = (items.len() < length)
                .then(|| self.value(&schemas, u8::MAX, depth + 1))
                .flatten()
            else {
                break;
            };
            if !is_unique || !items.contains(&item) {
                items.push(item);
            }
        }
        Some(items)
    }

    fn object(&mut self, site: &Site, depth: usize) -> Option<Map<String, Value>> {
        let keys = self.keys(site, depth);
        let mut members = Map::new();
        for (key, is_required) in keys {
            if members.contains_key(&key) {
                continue;
            }
            let schemas: Vec<_> = site
                .rules
                .iter()
                .flat_map(|rule| rule.for_member(&key))
                .collect();
            match self.value(&schemas, u8::MAX, depth + 1) {
                Some(value) => drop(members.insert(key, value)),
                None if is_required => return None,
                None => {}
            }
        }
        Some(members)
    }

    /// The keys to give, each with whether it is required.
    fn keys(&mut self, site: &Site, depth: usize) -> Vec<(String, bool)> {
        // The chance of an optional key, in eighths: all, none, and some between.
        let eighths = if self.is_sparing(depth) {
            0
        } else {
            self.pick(site, 4, vec![8, 0, 2, 4, 4, 6]).unwrap_or(0)
        };
        let mut keys = Vec::new();
        let mut is_map = true;
        for rule in &site.rules {
            match rule {
                Rule::Members(named, patterns, rest) => {
                    is_map &= named.is_empty() && patterns.is_empty()
                        || !matches!(rest, [] | [Rule::Is(0)]);
                    for member in *named {
                        match member {
                            Member::Required(key, _) => keys.push((key.to_string(), true)),
                            Member::Optional(key, _) if self.rng.u8(..8) < eighths => {
                                keys.push((key.to_string(), false))
                            }
                            Member::Optional(..) => {}
                        }
                    }
                    for (pattern, _) in patterns.iter().filter(|_| eighths > 0) {
                        keys.extend(self.matching(pattern, 3).map(|key| (key, false)));
                    }
                }
                Rule::Requires(key) => keys.push((key.to_string(), true)),
                _ => {}
            }
        }
        let names = site.rules.iter().filter_map(|rule| match rule {
            Rule::PropertyNames(rules) => Some(*rules),
            _ => None,
        });
        let names: Vec<_> = names.collect();
        let least = site
            .bounds(|rule| {
                (
                    if let Rule::MinProperties(least) = rule {
                        Some(*least)
                    } else {
                        None
                    },
                    None,
                )
            })
            .0;
        for _ in (0..least.max(usize::from(eighths / 4))).filter(|_| is_map) {
            let key = self.value(&names, STRING, depth + 1);
            keys.extend(
                key.as_ref()
                    .and_then(Value::as_str)
                    .map(|key| (key.to_owned(), false)),
            );
        }
        keys
    }
}
