//! JSON numbers, read as the decimals that they are.

use std::cmp::Ordering;
use std::fmt;

/// A number: exact when it is an integer within `i128`, else the nearest float.
#[derive(Debug, Clone, Copy)]
pub enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    /// Reads a scanned number. It is `complex` if it has a fraction or an exponent.
    #[inline]
    pub(super) fn parse(text: &str, complex: bool) -> Self {
        if !complex && let Ok(small) = text.parse::<i64>() {
            return Self::Int(small.into());
        }
        let float = short_decimal(text).unwrap_or_else(|| text.parse().unwrap_or(f64::NAN));
        // Rounding can hide a fraction, but never makes one.
        let has_fraction = float.abs() < 1e15 && float != (float as i64) as f64;
        let whole = if has_fraction {
            None
        } else {
            Decimal::new(text).to_integer()
        };
        whole.map_or(Self::Float(float), Self::Int)
    }

    pub(crate) fn compare(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(&b),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b).unwrap_or(Ordering::Equal),
            // Rounding can make a tie that the integers break.
            (Self::Int(a), Self::Float(b)) => Self::Float(a as f64)
                .compare(other)
                .then(a.cmp(&(b as i128))),
            (Self::Float(_), Self::Int(_)) => other.compare(self).reverse(),
        }
    }
}

/// A price or a ratio. Up to 15 digits and their power of ten are both exact floats, so one division rounds as a full parse does.
#[inline]
pub(crate) fn short_decimal(text: &str) -> Option<f64> {
    let (mut digits, mut scale) = (0i64, 0i64);
    for byte in Some(text).filter(|text| text.len() <= 15)?.bytes() {
        match byte {
            b'0'..=b'9' => (digits, scale) = (digits * 10 + i64::from(byte - b'0'), scale * 10),
            b'.' => scale = 1,
            _ => return None,
        }
    }
    Some(digits as f64 / scale.max(1) as f64)
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(whole) => write!(f, "{whole}"),
            Self::Float(float) => write!(f, "{float:?}"),
        }
    }
}

/// The digits of `whole` then `fraction`, times ten to the `exponent`. The last digit is not 0.
struct Decimal<'a> {
    negative: bool,
    whole: &'a str,
    fraction: &'a str,
    exponent: i64,
}

impl<'a> Decimal<'a> {
    fn new(text: &'a str) -> Self {
        let unsigned = text.trim_start_matches('-');
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let far = if exponent.starts_with('-') {
            i32::MIN
        } else {
            i32::MAX
        };
        let mut exponent = i64::from(exponent.parse().unwrap_or(far));
        let (mut whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let fraction = fraction.trim_end_matches('0');
        exponent -= fraction.len() as i64;
        if fraction.is_empty() {
            let trimmed = whole.trim_end_matches('0');
            exponent += (whole.len() - trimmed.len()) as i64;
            whole = trimmed;
        }
        Self {
            negative: text.starts_with('-'),
            whole,
            fraction,
            exponent,
        }
    }

    fn is_zero(&self) -> bool {
        self.whole.is_empty() && self.fraction.is_empty()
    }

    fn digits(&self) -> impl Iterator<Item = u8> {
        self.whole
            .bytes()
            .chain(self.fraction.bytes())
            .map(|digit| digit - b'0')
    }

    fn to_integer(&self) -> Option<i128> {
        if self.is_zero() {
            return Some(0);
        }
        let scale = 10i128.checked_pow(u32::try_from(self.exponent).ok()?)?;
        let sign = if self.negative { -1 } else { 1 };
        self.digits()
            .try_fold(0i128, |sum, digit| {
                sum.checked_mul(10)?.checked_add(sign * i128::from(digit))
            })?
            .checked_mul(scale)
    }
}

/// One spelling for all the ways to write a number. A plain integer is its own.
pub(crate) fn canonical(text: &str) -> String {
    let decimal = Decimal::new(text);
    if let Some(whole) = decimal.to_integer() {
        return whole.to_string();
    }
    let sign = if decimal.negative { "-" } else { "" };
    let digits = [decimal.whole, decimal.fraction].concat();
    format!(
        "{sign}{}e{}",
        digits.trim_start_matches('0'),
        decimal.exponent
    )
}

pub(super) fn is_integer(text: &str) -> bool {
    let decimal = Decimal::new(text);
    decimal.is_zero() || decimal.exponent >= 0
}

/// Whether a number is a multiple of `digits` times ten to the `exponent`, in exact arithmetic.
pub(crate) fn is_multiple(text: &str, digits: u64, exponent: i32) -> bool {
    let decimal = Decimal::new(text);
    let Ok(shift) = u64::try_from(decimal.exponent - i64::from(exponent)) else {
        return decimal.is_zero();
    };
    // A u64 has at most 64 factors of 2 or 5, so further zeros change nothing.
    let zeros = std::iter::repeat_n(0, shift.min(64) as usize);
    let divisor = u128::from(digits.max(1));
    decimal
        .digits()
        .chain(zeros)
        .fold(0, |rest, digit| (rest * 10 + u128::from(digit)) % divisor)
        == 0
}
