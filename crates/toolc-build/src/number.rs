//! Numbers in a manifest, kept as they were written.

use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

#[derive(Debug, Clone)]
pub struct Number {
    typed: Rc<str>,
    json: Rc<str>,
}

impl Number {
    /// Reads a number of YAML 1.2's core schema that JSON can hold.
    pub fn parse(typed: &str) -> Option<Self> {
        let radix = |prefix, radix| {
            typed
                .strip_prefix(prefix)
                .filter(|digits| !digits.starts_with('+'))
                .and_then(|digits| u64::from_str_radix(digits, radix).ok())
        };
        let json = match radix("0x", 16).or_else(|| radix("0o", 8)) {
            Some(whole) => whole.to_string(),
            None => decimal_json(typed)?,
        };
        Some(Self {
            typed: typed.into(),
            json: json.into(),
        })
    }

    pub fn typed(&self) -> &str {
        &self.typed
    }

    /// Whether it was typed as JSON would have it, unlike `007` or `0x1F`.
    pub fn is_plain(&self) -> bool {
        self.typed == self.json
    }

    pub fn as_f64(&self) -> f64 {
        self.json.parse().unwrap_or(f64::NAN)
    }

    /// The significant digits, and the power of ten that scales them.
    pub fn decimal(&self) -> Option<(i128, i32)> {
        let (mantissa, exponent) = self
            .json
            .split_once(['e', 'E'])
            .unwrap_or((&self.json, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{whole}{fraction}");
        let significant = digits.trim_end_matches('0');
        if matches!(significant, "" | "-") {
            return Some((0, 0));
        }
        let shift = i32::try_from(digits.len() - significant.len()).ok()?
            - i32::try_from(fraction.len()).ok()?;
        Some((
            significant.parse().ok()?,
            exponent.parse::<i32>().ok()?.checked_add(shift)?,
        ))
    }

    pub fn as_i128(&self) -> Option<i128> {
        let (digits, exponent) = self.decimal()?;
        digits.checked_mul(10i128.checked_pow(exponent.try_into().ok()?)?)
    }

    pub fn is_integer(&self) -> bool {
        self.decimal().map_or_else(
            || self.as_f64().fract() == 0.0,
            |(_, exponent)| exponent >= 0,
        )
    }

    pub fn is_multiple_of(&self, step: &Self) -> bool {
        let (Some((digits, exponent)), Some((step, step_exponent))) =
            (self.decimal(), step.decimal())
        else {
            return false;
        };
        let shift = i64::from(exponent) - i64::from(step_exponent);
        let rest =
            (0..shift.min(128)).try_fold(digits, |rest, _| rest.checked_rem(step)?.checked_mul(10));
        digits == 0 || shift >= 0 && rest.and_then(|rest| rest.checked_rem(step)) == Some(0)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        match (self.as_i128(), other.as_i128()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => self
                .as_f64()
                .partial_cmp(&other.as_f64())
                .unwrap_or(Ordering::Equal),
        }
    }
}

fn decimal_json(typed: &str) -> Option<String> {
    let unsigned = typed.strip_prefix(['-', '+']).unwrap_or(typed);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        || typed.parse::<f64>().is_err()
    {
        return None;
    }
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let whole = whole.trim_start_matches('0');
    let sign = if typed.starts_with('-') { "-" } else { "" };
    let point = if fraction.is_empty() { "" } else { "." };
    Some(format!(
        "{sign}{}{point}{fraction}{exponent}",
        if whole.is_empty() { "0" } else { whole }
    ))
}

impl From<i128> for Number {
    fn from(whole: i128) -> Self {
        let json: Rc<str> = whole.to_string().into();
        Self {
            typed: Rc::clone(&json),
            json,
        }
    }
}

/// As JSON.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.json)
    }
}
