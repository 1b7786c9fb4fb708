//! An HTTP API, and how a tool's arguments become a request to it.

use super::{Source, Text};
use crate::source::Span;

/// Text that may name variables of the environment.
pub type Setting = Vec<Term>;

#[derive(Clone, PartialEq)]
pub enum Term {
    Literal(String),
    Variable(String),
    OptionalVariable(String),
    /// The caller's subject or a claim, and whether it may be missing.
    Caller(Source, bool),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Grant {
    #[default]
    ClientCredentials,
    Exchange,
    OnBehalfOf,
}

#[derive(PartialEq)]
pub struct OAuth {
    /// The token's URL, and the client's id and secret.
    pub client: [Setting; 3],
    pub scopes: String,
    pub params: Vec<(String, Setting)>,
    pub sends_secret_in_body: bool,
    pub grant: Grant,
}

impl Upstream {
    /// What its requests take from the caller.
    pub fn caller_sources(&self) -> impl Iterator<Item = &Source> {
        let terms = self
            .headers
            .iter()
            .chain(&self.query)
            .flat_map(|(_, setting)| setting);
        terms.filter_map(|term| match term {
            Term::Caller(source, _) => Some(source),
            _ => None,
        })
    }
}

#[derive(Default, PartialEq)]
pub struct Upstream {
    pub url: Setting,
    pub headers: Vec<(String, Setting)>,
    pub query: Vec<(String, Setting)>,
    pub basic: Option<[Setting; 2]>,
    pub oauth: Option<OAuth>,
    /// The headers and query keys with `secret: false`.
    pub not_secret: Vec<(Place, String)>,
    /// The other origins that a download may be redirected to.
    pub redirects: Vec<Setting>,
    /// Whether defaults are sent, for the routes that do not say.
    pub sends_defaults: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Path,
    Query,
    Header,
    Cookie,
    Body,
}

impl Place {
    pub fn noun(self) -> &'static str {
        ["path", "query", "header", "cookie", "body"][self as usize]
    }

    pub fn default_style(self) -> Style {
        match self {
            Self::Path | Self::Header => Style::Simple,
            _ => Style::Form,
        }
    }

    pub fn styles(self) -> &'static [Style] {
        use Style::*;
        match self {
            Self::Path => &[
                Simple,
                Label,
                Matrix,
                SpaceDelimited,
                PipeDelimited,
                TabDelimited,
                Json,
            ],
            Self::Header => &[
                Simple,
                SpaceDelimited,
                PipeDelimited,
                TabDelimited,
                Json,
                Base64,
            ],
            Self::Cookie => &[Form, Cookie, Json],
            Self::Query => &[
                Form,
                SpaceDelimited,
                PipeDelimited,
                TabDelimited,
                DeepObject,
                Json,
                Base64,
            ],
            Self::Body => &[
                Form,
                SpaceDelimited,
                PipeDelimited,
                TabDelimited,
                DeepObject,
                Json,
                Base64,
                File,
            ],
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Style {
    Form,
    Simple,
    Label,
    Matrix,
    SpaceDelimited,
    PipeDelimited,
    TabDelimited,
    DeepObject,
    Json,
    Base64,
    File,
    Cookie,
}

impl Style {
    pub const ALL: &[(Self, &str)] = &[
        (Self::Form, "form"),
        (Self::Simple, "simple"),
        (Self::Label, "label"),
        (Self::Matrix, "matrix"),
        (Self::SpaceDelimited, "spaceDelimited"),
        (Self::PipeDelimited, "pipeDelimited"),
        (Self::TabDelimited, "tabDelimited"),
        (Self::DeepObject, "deepObject"),
        (Self::Json, "json"),
        (Self::File, "file"),
        (Self::Cookie, "cookie"),
        (Self::Base64, "base64"),
    ];

    pub fn explodes_by_default(self) -> bool {
        matches!(self, Self::Form | Self::File | Self::Cookie)
    }
}

#[derive(Clone)]
pub struct Parameter {
    pub span: Span,
    pub place: Place,
    /// Its name on the wire.
    pub name: String,
    /// The field that it takes, or its text if it is fixed.
    pub source: String,
    pub is_fixed: bool,
    pub style: Style,
    pub explodes: bool,
    pub allows_reserved: bool,
    /// Whether a `{+field}` of the path may be empty.
    pub allows_empty: bool,
    /// The field that names a file.
    pub filename: Option<String>,
    pub media_type: Option<String>,
}

impl Parameter {
    pub fn new(place: Place, name: &str, span: Span) -> Self {
        let style = place.default_style();
        Self {
            span,
            place,
            style,
            name: name.to_owned(),
            source: name.to_owned(),
            is_fixed: false,
            explodes: style.explodes_by_default(),
            allows_reserved: false,
            allows_empty: false,
            filename: None,
            media_type: None,
        }
    }

    /// The fields that it takes.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        (!self.is_fixed)
            .then_some(&*self.source)
            .into_iter()
            .chain(self.filename.as_deref())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Encoding {
    Json,
    Form,
    Multipart,
    Text,
    Binary,
}

impl Encoding {
    pub fn of(media_type: &str) -> Self {
        let essence = media_type
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_ascii_lowercase();
        let subtype = essence.rsplit(['/', '+']).next().unwrap_or_default();
        let subtype = subtype.strip_prefix("x-").unwrap_or(subtype);
        match &*essence {
            _ if subtype == "json" => Self::Json,
            "application/x-www-form-urlencoded" => Self::Form,
            "multipart/form-data" => Self::Multipart,
            _ if essence.starts_with("text/") => Self::Text,
            _ if [
                "xml",
                "yaml",
                "toml",
                "ndjson",
                "jsonl",
                "graphql",
                "javascript",
                "sql",
                "jwt",
            ]
            .contains(&subtype) =>
            {
                Self::Text
            }
            _ => Self::Binary,
        }
    }
}

#[derive(Clone)]
pub struct RequestBody {
    pub media_type: String,
    pub is_required: bool,
    /// The field that is the whole body.
    pub whole: Option<Parameter>,
    /// The style of the fields that name none.
    pub style: Style,
}

impl Default for RequestBody {
    fn default() -> Self {
        Self {
            media_type: "application/json".to_owned(),
            is_required: true,
            whole: None,
            style: Style::Form,
        }
    }
}

impl RequestBody {
    pub fn member(&self, name: &str, span: Span) -> Parameter {
        Parameter {
            style: self.style,
            explodes: self.style.explodes_by_default(),
            ..Parameter::new(Place::Body, name, span)
        }
    }
}

pub struct Route {
    pub method: String,
    pub path: Text,
    /// Linking adds one for each field that the manifest gives no place.
    pub parameters: Vec<Parameter>,
    pub body: Option<RequestBody>,
    /// How the keys that the input allows and does not name are sent.
    pub rest: Option<Parameter>,
    pub url: Option<String>,
    pub accept: Option<String>,
    pub has_credentials: bool,
    /// Whether a field that is left out is sent as its `default`, if the manifest says.
    pub sends_defaults: Option<bool>,
    pub reply_headers: Vec<String>,
}

impl Route {
    /// As in `GET /issues/{index}`.
    pub fn line(&self) -> String {
        format!("{} {}", self.method, self.path.written)
    }

    /// Whether fields with no place of their own go to the query, if there is no `body`.
    pub fn prefers_query(method: &str) -> bool {
        matches!(method, "GET" | "HEAD" | "DELETE" | "OPTIONS" | "TRACE")
    }

    pub fn path_fields(&self) -> impl Iterator<Item = &str> {
        self.path
            .fields()
            .map(|name| name.strip_prefix('+').unwrap_or(name))
    }

    /// The parameters, and the parameter that is the whole body, if any.
    pub fn all_parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters
            .iter()
            .chain(self.body.iter().flat_map(|body| &body.whole))
    }
}

/// Whether the text can be a method, or the name of a header.
pub fn is_token(text: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
}

/// Whether the header says where a request goes, who sends it, or how it is framed. No argument may set one.
pub fn is_reserved_header(name: &str) -> bool {
    const RESERVED: &[&str] = &[
        "host",
        "authorization",
        "proxy-authorization",
        "cookie",
        "content-type",
        "content-length",
        "content-encoding",
        "accept-encoding",
        "transfer-encoding",
        "connection",
        "upgrade",
        "te",
        "trailer",
        "expect",
    ];
    RESERVED
        .iter()
        .any(|known| name.eq_ignore_ascii_case(known))
}
