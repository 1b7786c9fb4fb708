//! What the manifest says of an API and of each call to it, as generated code writes it.

use crate::tool::binding::Source;
use crate::tool::settings::Settings;
use crate::tool::spec::ToolSpec;
use crate::tool::text::Part;

/// Text that may name variables of the environment.
pub type Setting = &'static [Term];

pub enum Term {
    Literal(&'static str),
    Variable(&'static str),
    /// If this one is not set, the whole setting is left out.
    OptionalVariable(&'static str),
    /// The caller's subject or a claim, and whether it is optional: if so, its absence leaves the whole setting out.
    Caller(Source, bool),
}

/// What the server shows an issuer to get a token.
#[derive(Clone, Copy, PartialEq)]
pub enum Grant {
    ClientCredentials,
    /// The caller's token, by RFC 8693.
    Exchange,
    /// The caller's token, as Microsoft Entra takes it.
    OnBehalfOf,
}

#[derive(Clone, Copy)]
pub(super) struct OAuth {
    pub url: Setting,
    pub client_id: Setting,
    pub client_secret: Setting,
    pub scopes: &'static str,
}

pub struct Api {
    pub(super) url: Setting,
    pub(super) headers: &'static [(&'static str, Setting)],
    pub(super) query: &'static [(&'static str, Setting)],
    pub(super) basic: Option<[Setting; 2]>,
    pub(super) oauth: Option<OAuth>,
    pub(super) token_params: &'static [(&'static str, Setting)],
    pub(super) sends_secret_in_body: bool,
    pub(super) grant: Grant,
    pub(super) settings: Option<&'static Settings>,
    /// The headers and query keys whose variables are not redacted.
    pub(super) not_secret: &'static [(Place, &'static str)],
    pub(super) redirects: &'static [Setting],
}

// `Api` has been unwind safe since the first release. Its settings mutate only to compile a pattern once.
impl std::panic::UnwindSafe for Api {}
impl std::panic::RefUnwindSafe for Api {}

impl Api {
    pub const fn new(url: Setting) -> Self {
        Self {
            url,
            headers: &[],
            query: &[],
            basic: None,
            oauth: None,
            token_params: &[],
            sends_secret_in_body: false,
            grant: Grant::ClientCredentials,
            settings: None,
            not_secret: &[],
            redirects: &[],
        }
    }

    pub const fn headers(self, headers: &'static [(&'static str, Setting)]) -> Self {
        Self { headers, ..self }
    }

    pub const fn query(self, query: &'static [(&'static str, Setting)]) -> Self {
        Self { query, ..self }
    }

    pub const fn not_secret(self, not_secret: &'static [(Place, &'static str)]) -> Self {
        Self { not_secret, ..self }
    }

    pub const fn redirects(self, redirects: &'static [Setting]) -> Self {
        Self { redirects, ..self }
    }

    pub const fn token_params(self, token_params: &'static [(&'static str, Setting)]) -> Self {
        Self {
            token_params,
            ..self
        }
    }

    pub const fn secret_in_body(self) -> Self {
        Self {
            sends_secret_in_body: true,
            ..self
        }
    }

    pub const fn grant(self, grant: Grant) -> Self {
        Self { grant, ..self }
    }

    pub const fn settings(self, settings: &'static Settings) -> Self {
        Self {
            settings: Some(settings),
            ..self
        }
    }

    pub const fn basic(self, user: Setting, password: Setting) -> Self {
        Self {
            basic: Some([user, password]),
            ..self
        }
    }

    pub const fn oauth(
        self,
        url: Setting,
        client_id: Setting,
        client_secret: Setting,
        scopes: &'static str,
    ) -> Self {
        Self {
            oauth: Some(OAuth {
                url,
                client_id,
                client_secret,
                scopes,
            }),
            ..self
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Path,
    Query,
    Header,
    Cookie,
    Body,
}

/// How a value is serialized: OpenAPI's `style`s, and the encodings that OpenAPI expresses by other means.
#[derive(Clone, Copy, PartialEq)]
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
    /// Base64, sent as a file in a multipart body.
    File,
    /// A cookie's value, with nothing escaped.
    Cookie,
    /// Text, sent in base64.
    Base64,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub(super) place: Place,
    /// Its name on the wire.
    pub(super) name: &'static str,
    /// The argument that it takes, or its text if it is fixed.
    pub(super) source: &'static str,
    pub(super) is_fixed: bool,
    pub(super) style: Style,
    pub(super) explodes: bool,
    pub(super) allows_reserved: bool,
    pub(super) allows_empty: bool,
    /// What is sent if the argument is absent, as JSON text.
    pub(super) default: Option<&'static str>,
    /// The argument that names a file.
    pub(super) filename: Option<&'static str>,
    pub(super) media_type: Option<&'static str>,
}

impl Place {
    pub const fn field(self, name: &'static str) -> Parameter {
        let is_form = !matches!(self, Self::Path | Self::Header);
        Parameter {
            place: self,
            name,
            source: name,
            is_fixed: false,
            style: if is_form { Style::Form } else { Style::Simple },
            explodes: is_form,
            allows_reserved: false,
            allows_empty: false,
            default: None,
            filename: None,
            media_type: None,
        }
    }
}

impl Parameter {
    pub const fn from(self, argument: &'static str) -> Self {
        Self {
            source: argument,
            ..self
        }
    }

    pub const fn fixed(self, text: &'static str) -> Self {
        Self {
            source: text,
            is_fixed: true,
            ..self
        }
    }

    pub const fn style(self, style: Style, explodes: bool) -> Self {
        Self {
            style,
            explodes,
            ..self
        }
    }

    pub const fn allow_reserved(self) -> Self {
        Self {
            allows_reserved: true,
            ..self
        }
    }

    pub const fn allow_empty(self) -> Self {
        Self {
            allows_empty: true,
            ..self
        }
    }

    pub const fn default(self, json: &'static str) -> Self {
        Self {
            default: Some(json),
            ..self
        }
    }

    pub const fn filename(self, argument: &'static str) -> Self {
        Self {
            filename: Some(argument),
            ..self
        }
    }

    pub const fn media_type(self, media_type: &'static str) -> Self {
        Self {
            media_type: Some(media_type),
            ..self
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Json,
    Form,
    Multipart,
    Text,
    Binary,
}

#[derive(Clone, Copy)]
pub(super) struct Body {
    pub encoding: Encoding,
    pub media_type: &'static str,
    /// Whether it is sent when no argument goes into it.
    pub is_required: bool,
}

/// How an API tells of its next page.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    /// A URL at this place in the reply.
    Link(&'static str),
    /// A token at this place.
    Token(&'static str),
    /// Pages count from this number.
    Number(u64),
    Offset,
}

/// Where a reply has its items and its next page. Each string is a path in the reply's body, or `header:NAME`. The
/// parameter that takes `cursor` gets the token or the number.
#[derive(Clone, Copy)]
pub struct Paging {
    pub(super) way: Way,
    pub(super) items: &'static str,
    pub(super) total: Option<&'static str>,
    pub(super) more: Option<&'static str>,
}

impl Paging {
    const fn new(way: Way) -> Self {
        Self {
            way,
            items: "",
            total: None,
            more: None,
        }
    }

    pub const fn link(at: &'static str) -> Self {
        Self::new(Way::Link(at))
    }

    pub const fn token(at: &'static str) -> Self {
        Self::new(Way::Token(at))
    }

    pub const fn number(first: u64) -> Self {
        Self::new(Way::Number(first))
    }

    pub const fn offset() -> Self {
        Self::new(Way::Offset)
    }

    pub const fn items(self, items: &'static str) -> Self {
        Self { items, ..self }
    }

    pub const fn total(self, at: &'static str) -> Self {
        Self {
            total: Some(at),
            ..self
        }
    }

    pub const fn more(self, at: &'static str) -> Self {
        Self {
            more: Some(at),
            ..self
        }
    }
}

pub struct Route {
    pub(super) tool: &'static ToolSpec,
    pub(super) upstream: &'static Api,
    pub(super) method: &'static str,
    pub(super) path: &'static [Part],
    pub(super) parameters: &'static [Parameter],
    pub(super) body: Option<Body>,
    /// The argument that is the whole body.
    pub(super) whole_body: Option<Parameter>,
    /// How the arguments that the input allows and does not name are sent.
    pub(super) rest: Option<Parameter>,
    pub(super) url: Option<&'static str>,
    pub(super) accept: Option<&'static str>,
    pub(super) has_credentials: bool,
    /// Whether the reply is the `result` of the tool's output.
    pub(super) is_wrapped: bool,
    pub(super) paging: Option<&'static Paging>,
    /// The headers of a reply that are shown, beside the usual ones.
    pub(super) reply_headers: &'static [&'static str],
}

impl Route {
    pub const fn new(
        tool: &'static ToolSpec,
        upstream: &'static Api,
        method: &'static str,
        path: &'static [Part],
        parameters: &'static [Parameter],
    ) -> Self {
        Self {
            tool,
            upstream,
            method,
            path,
            parameters,
            body: None,
            whole_body: None,
            rest: None,
            url: None,
            accept: None,
            has_credentials: true,
            is_wrapped: false,
            paging: None,
            reply_headers: &[],
        }
    }

    pub const fn body(
        self,
        encoding: Encoding,
        media_type: &'static str,
        is_required: bool,
    ) -> Self {
        Self {
            body: Some(Body {
                encoding,
                media_type,
                is_required,
            }),
            ..self
        }
    }

    pub const fn whole_body(self, argument: Parameter) -> Self {
        Self {
            whole_body: Some(argument),
            ..self
        }
    }

    pub const fn rest(self, how: Parameter) -> Self {
        Self {
            rest: Some(how),
            ..self
        }
    }

    pub const fn url(self, url: &'static str) -> Self {
        Self {
            url: Some(url),
            ..self
        }
    }

    pub const fn accept(self, media_types: &'static str) -> Self {
        Self {
            accept: Some(media_types),
            ..self
        }
    }

    pub const fn no_credentials(self) -> Self {
        Self {
            has_credentials: false,
            ..self
        }
    }

    pub const fn paging(self, paging: &'static Paging) -> Self {
        Self {
            paging: Some(paging),
            ..self
        }
    }

    pub const fn reply_headers(self, reply_headers: &'static [&'static str]) -> Self {
        Self {
            reply_headers,
            ..self
        }
    }

    pub const fn wrapped(self) -> Self {
        Self {
            is_wrapped: true,
            ..self
        }
    }
}
