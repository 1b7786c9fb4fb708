//! The built-in types that are strings of a form. One parser serves each one's check and its decoder.

use super::{Codec, Decoded, Writer};
use crate::json::Node;
use crate::schema::Form;

macro_rules! form {
    ($feature:literal, $name:ident, $ty:ty, $description:literal, $parse:path, $print:path) => {
        #[cfg(feature = $feature)]
        pub static $name: Form = Form {
            fits: |text| $parse(text).is_some(),
            description: $description,
        };

        #[cfg(feature = $feature)]
        impl Codec for $ty {
            type Value = Self;

            fn decode(node: Node<'_>) -> Decoded<Self> {
                $parse(&node.text()).ok_or_else(|| node.unfit())
            }

            fn encode(value: &Self, out: &mut Writer) {
                out.string(&$print(value));
            }
        }
    };
}

form!(
    "uuid",
    UUID,
    uuid::Uuid,
    "a UUID such as \"123e4567-e89b-12d3-a456-426614174000\"",
    uuid,
    ToString::to_string
);
form!(
    "url",
    URL,
    url::Url,
    "a URL such as \"https://example.com/page\"",
    url,
    uri
);
form!(
    "jiff",
    DATE,
    jiff::civil::Date,
    "a date such as \"2026-01-31\"",
    date,
    ToString::to_string
);
form!(
    "jiff",
    DATETIME,
    jiff::Timestamp,
    "a time with its offset, such as \"2026-01-31T09:30:00Z\"",
    datetime,
    ToString::to_string
);
form!(
    "jiff",
    DURATION,
    std::time::Duration,
    "a duration such as \"PT90S\", \"PT1H30M\" or \"P2D\", with no months or years",
    duration,
    iso_duration
);

form!(
    "decimal",
    DECIMAL,
    rust_decimal::Decimal,
    "a decimal number of up to 28 digits, such as \"19.90\"",
    decimal,
    ToString::to_string
);

// Each library takes more spellings than JSON Schema's format does.

#[cfg(feature = "decimal")]
fn decimal(text: &str) -> Option<rust_decimal::Decimal> {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_plain = text
        .strip_prefix('-')
        .unwrap_or(text)
        .splitn(2, '.')
        .all(is_digits);
    // Databases pad a quotient with zeros, past what the type holds.
    let unpadded = || {
        text.contains('.')
            .then(|| text.trim_end_matches('0').trim_end_matches('.'))
    };
    let exact = |text| rust_decimal::Decimal::from_str_exact(text).ok();
    is_plain.then(|| exact(text).or_else(|| exact(unpadded()?)))?
}

#[cfg(feature = "uuid")]
fn uuid(text: &str) -> Option<uuid::Uuid> {
    text.parse().ok().map(uuid::fmt::Hyphenated::into_uuid)
}

#[cfg(feature = "url")]
fn url(text: &str) -> Option<url::Url> {
    text.parse()
        .ok()
        .filter(|_| !text.contains(char::is_whitespace))
}

/// Browsers leave some characters bare that the format does not, and clients refuse those.
#[cfg(feature = "url")]
fn uri(url: &url::Url) -> String {
    let mut text = url[..url::Position::BeforePath].to_owned();
    let rest = &url[url::Position::BeforePath..];
    let fragment = rest.find('#');
    for (at, c) in rest.char_indices() {
        let is_hex = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let is_fine = match c {
            '%' => rest.get(at + 1..at + 3).is_some_and(is_hex),
            '#' => Some(at) == fragment,
            _ => !"[]{}|^`\\\"<> ".contains(c),
        };
        if is_fine {
            text.push(c);
        } else {
            text.push_str(percent_encoding::percent_encode_byte(c as u8));
        }
    }
    text
}

#[cfg(feature = "jiff")]
fn date(text: &str) -> Option<jiff::civil::Date> {
    text.parse()
        .ok()
        .filter(|_| text.len() == 10 && text.as_bytes()[4] == b'-')
}

#[cfg(feature = "jiff")]
fn datetime(text: &str) -> Option<jiff::Timestamp> {
    let bytes = text.as_bytes();
    let has_seconds = bytes.len() > 19 && bytes[4] == b'-' && bytes[16] == b':';
    let is_plain = has_seconds
        && bytes[10].eq_ignore_ascii_case(&b'T')
        && !text.contains(['[', ','])
        && matches!(
            bytes,
            [.., b'Z' | b'z'] | [.., b'+' | b'-', _, _, b':', _, _]
        );
    text.parse().ok().filter(|_| is_plain)
}

#[cfg(feature = "jiff")]
fn duration(text: &str) -> Option<std::time::Duration> {
    let units = text.strip_prefix('P')?;
    units
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"WDTHMS".contains(&byte))
        .then_some(())?;
    let span: jiff::Span = text.parse().ok()?;
    span.to_duration(jiff::SpanRelativeTo::days_are_24_hours())
        .ok()?
        .try_into()
        .ok()
}

/// The format has no fractions, and no gap between its units. Clients refuse both.
#[cfg(feature = "jiff")]
fn iso_duration(duration: &std::time::Duration) -> String {
    let seconds = duration.as_secs().try_into().unwrap_or(i64::MAX);
    let text = jiff::SignedDuration::from_secs(seconds).to_string();
    match text.split_once('H') {
        Some((hours, rest)) if rest.ends_with('S') && !rest.contains('M') => {
            format!("{hours}H0M{rest}")
        }
        _ => text,
    }
}
