//! The built-in types that are strings of a form, and the formats that clients check.

use std::sync::OnceLock;

use crate::pattern::Matcher;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BuiltIn {
    Uuid,
    Date,
    DateTime,
    Duration,
    Url,
    Decimal,
}

impl BuiltIn {
    pub const ALL: [Self; 6] = [
        Self::Uuid,
        Self::Date,
        Self::DateTime,
        Self::Duration,
        Self::Url,
        Self::Decimal,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|each| each.name() == name)
    }

    /// Its name in a manifest.
    pub fn name(self) -> &'static str {
        ["uuid", "date", "datetime", "duration", "url", "decimal"][self as usize]
    }

    /// Its `format` in JSON Schema.
    pub fn format(self) -> &'static str {
        ["uuid", "date", "date-time", "duration", "uri", "decimal"][self as usize]
    }

    /// The feature of toolc that it needs.
    pub fn feature(self) -> &'static str {
        ["uuid", "jiff", "jiff", "jiff", "url", "decimal"][self as usize]
    }

    pub fn rust_type(self) -> &'static str {
        match self {
            Self::Uuid => "::toolc::uuid::Uuid",
            Self::Date => "::toolc::jiff::civil::Date",
            Self::DateTime => "::toolc::jiff::Timestamp",
            Self::Duration => "::std::time::Duration",
            Self::Url => "::toolc::url::Url",
            Self::Decimal => "::toolc::rust_decimal::Decimal",
        }
    }

    /// Whether a value in the manifest is of this type.
    /// The runtime uses the type's own parser, on which the compiler does not depend.
    pub fn allows(self, text: &str) -> bool {
        if self == Self::Decimal {
            let parts = text.strip_prefix('-').unwrap_or(text).splitn(2, '.');
            let is_digits =
                |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
            return parts.clone().all(is_digits) && parts.map(str::len).sum::<usize>() <= 28;
        }
        static REGEXES: [OnceLock<Option<Matcher>>; 5] = [const { OnceLock::new() }; 5];
        let regex =
            REGEXES[self as usize].get_or_init(|| Matcher::new(&format_pattern(self.format())?));
        let date_part = text.split('T').next().unwrap_or(text);
        let has_no_length = self == Self::Duration && date_part.contains(['Y', 'M']);
        // jiff's last instant is 9999-12-30T22:00:00Z.
        let is_too_late = self == Self::DateTime && text >= "9999-12-30";
        let after_scheme = text.split_once(':').map_or("", |(_, rest)| rest);
        let has_no_host = self == Self::Url
            && (matches!(after_scheme, "" | "/" | "//") || has_bad_authority(text));
        !has_no_length
            && !text.contains(' ')
            && !is_too_late
            && !has_no_host
            && regex.as_ref().is_some_and(|regex| regex.is_match(text))
    }
}

/// Whether a URL's host or port is one that the runtime's parser refuses.
fn has_bad_authority(url: &str) -> bool {
    let Some((scheme, rest)) = url.split_once("://") else {
        return false;
    };
    let is_web = ["http", "https", "ws", "wss", "ftp"].contains(&&*scheme.to_ascii_lowercase());
    let rest = if is_web {
        rest.trim_start_matches('/')
    } else {
        rest
    };
    let authority = rest
        .split(['/', '?', '#'])
        .next()
        .and_then(|part| part.rsplit('@').next())
        .unwrap_or_default();
    let (host, port) = authority
        .rsplit_once(':')
        .filter(|(_, port)| !port.contains(']'))
        .unwrap_or((authority, ""));
    let is_port = port.is_empty() || !port.starts_with('+') && port.parse::<u16>().is_ok();
    let is_numeric =
        |label: &str| !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_digit());
    let is_host = match host
        .strip_prefix('[')
        .and_then(|host| host.strip_suffix(']'))
    {
        Some(address) => address.parse::<std::net::Ipv6Addr>().is_ok(),
        None if is_web && host.rsplit('.').next().is_some_and(is_numeric) => {
            host.parse::<std::net::Ipv4Addr>().is_ok()
        }
        None if is_web => !host.is_empty() && !host.contains(|c| "%:<>[\\]^|".contains(c)),
        None => {
            !host.contains(|c| ":<>[\\]^|".contains(c)) && (port.is_empty() || !host.is_empty())
        }
    };
    !is_port || !is_host
}

/// A pattern that every string of a `format` matches, and few others do.
pub fn format_pattern(format: &str) -> Option<String> {
    const LEAP_YEAR: &str = "[0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00";
    const DAY: &str =
        "(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31";
    const HOUR: &str = "([01][0-9]|2[0-3]):[0-5][0-9]";
    const BYTE: &str = "(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])";
    let date = format!("([0-9]{{4}}-({DAY})|({LEAP_YEAR})-02-29)");
    let time = format!(r"{HOUR}:([0-5][0-9]|60)(\.[0-9]+)?([Zz]|[+-]{HOUR})");
    let body = match format {
        "date" => date,
        "time" => time,
        "date-time" => format!("{date}[Tt ]{time}"),
        "duration" => {
            let clock = "T([0-9]+H([0-9]+M)?([0-9]+S)?|[0-9]+M([0-9]+S)?|[0-9]+S)";
            let days = "[0-9]+Y([0-9]+M)?([0-9]+D)?|[0-9]+M([0-9]+D)?|[0-9]+D";
            format!("P([0-9]+W|({days})({clock})?|{clock})")
        }
        "ipv4" => format!(r"({BYTE}\.){{3}}{BYTE}"),
        "ipv6" => "[0-9A-Fa-f]*:[0-9A-Fa-f:.]+".to_owned(),
        "uuid" => "[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}".to_owned(),
        "uri" => "[A-Za-z][A-Za-z0-9+.-]*:[!-~]*".to_owned(),
        "email" => r"[!-?A-~]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+".to_owned(),
        "hostname" => r"[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*\.?".to_owned(),
        _ => return None,
    };
    Some(format!("^({body})$"))
}
