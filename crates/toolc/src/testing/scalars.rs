//! The numbers and the texts at which code tends to fail.

use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::{Value, json};

use super::generate::{Generator, Site};
use crate::json::Number;
use crate::schema::{Pattern, Rule};

const LONG: usize = 5000;
const INTEGERS: &[i128] = &[
    0,
    1,
    -1,
    2,
    7,
    100,
    256,
    65_536,
    1 << 31,
    -(1 << 31) - 1,
    1 << 32,
    i64::MAX as i128,
    i64::MIN as i128,
];
const FRACTIONS: &[f64] = &[0.5, -0.25, 19.99, 1e-300, f64::MAX, f64::MIN];
const TEXTS: &[&str] = &[
    "",
    "a",
    " ",
    "Some text",
    "é中😀",
    "0",
    "-1",
    "it's \"so\" \\ 100% {x} <b>",
    "one\ntwo\t\0",
    "../a/b",
];
/// Sample strings for the built-in types, and for text that a handler parses.
const FORMS: &[&str] = &[
    "2024-02-29",
    "0001-01-01",
    "9999-12-31",
    "2026-01-31T09:30:00Z",
    "1969-12-31T23:59:59.5-08:00",
    "9999-01-01T00:00:00Z",
    "0",
    "19.90",
    "-0.001",
    "12345678901234567890.12",
    "PT0S",
    "PT1H30M",
    "P400000D",
    "123e4567-e89b-12d3-a456-426614174000",
    "00000000-0000-0000-0000-000000000000",
    "https://example.invalid/a?b=c#d",
    "mailto:a@example.invalid",
    "a@example.invalid",
];

impl Generator {
    pub(super) fn number(&mut self, site: &Site, takes_fractions: bool) -> Option<Value> {
        let mut wholes = Vec::new();
        let mut bounds = Vec::new();
        let mut step = None;
        for rule in &site.rules {
            match **rule {
                Rule::Minimum(bound)
                | Rule::ExclusiveMinimum(bound)
                | Rule::Maximum(bound)
                | Rule::ExclusiveMaximum(bound) => {
                    let (whole, float) = match bound {
                        Number::Int(whole) => (whole, whole as f64),
                        Number::Float(float) => (float as i128, float),
                    };
                    wholes.extend([0, 1, -1].map(|offset| whole.saturating_add(offset)));
                    bounds.push(float);
                }
                Rule::MultipleOf(digits, exponent) => step = Some((i128::from(digits), exponent)),
                _ => {}
            }
        }
        let middle = bounds.iter().sum::<f64>() / bounds.len() as f64;
        wholes.extend(
            INTEGERS
                .iter()
                .copied()
                .chain([middle as i128, self.rng.i128(0..1000)]),
        );
        let mut numbers: Vec<_> = wholes
            .iter()
            .filter_map(|&whole| serde_json::Number::from_i128(whole).map(Value::Number))
            .collect();
        if takes_fractions {
            numbers.extend(
                bounds
                    .iter()
                    .chain([&middle])
                    .chain(FRACTIONS)
                    .filter(|float| float.is_finite())
                    .map(|float| json!(float)),
            );
        }
        if let Some((digits, exponent)) = step {
            let size = digits as f64 * 10f64.powi(exponent);
            let multiple = |near: &i128| {
                let float: f64 = format!(
                    "{}e{exponent}",
                    ((*near as f64 / size).ceil() as i128).checked_mul(digits)?
                )
                .parse()
                .ok()?;
                (float.abs() < 1e15).then(|| {
                    if float.fract() == 0.0 {
                        json!(float as i64)
                    } else {
                        json!(float)
                    }
                })
            };
            numbers = wholes.iter().filter_map(multiple).collect();
        }
        numbers.retain(|number| {
            site.rules
                .iter()
                .all(|rule| super::fits(&[std::slice::from_ref(rule)], number))
        });
        self.pick(site, 5, numbers)
    }

    pub(super) fn string(&mut self, site: &Site) -> Option<String> {
        let (least, most) = site.bounds(|rule| match *rule {
            Rule::MinLength(least) => (Some(least), None),
            Rule::MaxLength(most) => (None, Some(most)),
            _ => (None, None),
        });
        let longest = most.unwrap_or(LONG.max(least));
        for rule in &site.rules {
            match rule {
                Rule::Has(form) => {
                    return self
                        .pick(
                            site,
                            6,
                            FORMS.iter().filter(|text| (form.fits)(text)).collect(),
                        )
                        .map(|text| text.to_string());
                }
                Rule::Matches(pattern) if self.rng.u8(..8) > 0 => {
                    let repeats = self.pick(site, 7, vec![0, 1, 3, least, longest.min(200)])?;
                    return self.matching(pattern, repeats);
                }
                _ => {}
            }
        }
        let form = self.rng.choice(FORMS);
        let padded = |text: &&str| {
            text.chars()
                .chain(std::iter::repeat('a'))
                .take(text.chars().count().max(least).min(longest))
                .collect()
        };
        let mut texts: Vec<String> = TEXTS.iter().chain(form).map(padded).collect();
        texts.extend(["a".repeat(longest), "é".repeat(longest)]);
        self.pick(site, 8, texts)
    }

    /// A text that is likely to match. `repeats` is how often each repetition goes round, if it may.
    pub(super) fn matching(&mut self, pattern: &Pattern, repeats: usize) -> Option<String> {
        let mut text = String::new();
        self.spell(
            &regex_syntax::parse(pattern.translated).ok()?,
            repeats,
            &mut text,
        );
        Some(text)
    }

    fn spell(&mut self, hir: &Hir, repeats: usize, text: &mut String) {
        match hir.kind() {
            _ if text.len() > 10 * LONG => {}
            HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(Class::Unicode(class)) => {
                let range = self.rng.choice(class.ranges());
                text.extend(range.map(|range| {
                    self.rng
                        .char(range.start()..=range.end().min(range.start().max('~')))
                }));
            }
            HirKind::Repetition(repeat) => {
                let count = repeats
                    .min(repeat.max.map_or(usize::MAX, |most| most as usize))
                    .max(repeat.min as usize);
                for _ in 0..count {
                    self.spell(&repeat.sub, repeats.min(3), text);
                }
            }
            HirKind::Alternation(all) => {
                let at = self.rng.usize(..all.len());
                self.spell(&all[at], repeats, text);
            }
            kind => kind
                .subs()
                .iter()
                .for_each(|inner| self.spell(inner, repeats, text)),
        }
    }
}
