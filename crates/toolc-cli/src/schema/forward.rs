//! `upstream` and `http`, for editors.

use std::collections::BTreeMap;

use schemars::JsonSchema;

use super::{Several, Text, both_spellings};

/// A base URL, or a map that says more. `${NAME}` is a variable of the environment, and `${NAME?}` may be unset.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Upstream {
    Url(String),
    Map(Box<UpstreamMap>),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, rename_all = "camelCase", transform = both_spellings)]
pub struct UpstreamMap {
    /// Whether a field that is left out is sent as its `default`.
    send_defaults: Option<bool>,
    /// The base URL. `--upstream` replaces it.
    url: Option<String>,
    /// Headers for every request.
    headers: Option<BTreeMap<String, Sent>>,
    /// Query keys for every request.
    query: Option<BTreeMap<String, Sent>>,
    basic: Option<Basic>,
    oauth: Option<OAuth>,
    /// The other origins that a download may be redirected to, with no credentials.
    redirects: Option<Several<Text>>,
}

#[derive(JsonSchema)]
#[schemars(untagged, deny_unknown_fields)]
enum Sent {
    Value(Text),
    Map {
        value: Text,
        /// Whether its variables are redacted where a reply echoes them. The default is true.
        secret: Option<bool>,
    },
}

/// Basic authentication.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Basic {
    user: Text,
    password: Option<Text>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "kebab-case")]
enum Grant {
    ClientCredentials,
    Exchange,
    OnBehalfOf,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "kebab-case")]
enum ClientAuth {
    Basic,
    Post,
}

/// How the server gets the API's access tokens.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, rename_all = "camelCase", transform = both_spellings)]
struct OAuth {
    token_url: Option<String>,
    client_id: Option<Text>,
    client_secret: Option<Text>,
    /// More fields of the token request, such as `audience`.
    params: Option<BTreeMap<String, Text>>,
    /// Whether the id and the secret go in a header, which is the default, or in the form.
    client_auth: Option<ClientAuth>,
    /// `exchange` and `on-behalf-of` trade each caller's own token.
    grant: Option<Grant>,
    scopes: Option<Several<Text>>,
}

/// A request such as `GET /issues/{id}`, or a map that says more.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Http {
    Request(String),
    Map(Box<HttpMap>),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, rename_all = "camelCase", transform = both_spellings)]
pub struct HttpMap {
    /// A method and a path. `{field}` is one segment of it, and `{+field}` several.
    request: String,
    /// The styles of the path's fields.
    path: Option<Parameters>,
    query: Option<Parameters>,
    headers: Option<Parameters>,
    cookies: Option<Parameters>,
    body: Option<Body>,
    /// The `Accept` header. By default it asks for JSON first.
    accept: Option<String>,
    /// A base URL of its own. `--upstream` replaces this too.
    url: Option<String>,
    /// Whether the upstream's credentials are sent. The default is true.
    credentials: Option<bool>,
    /// In place of the upstream's.
    send_defaults: Option<bool>,
    /// The headers of a reply that the model is shown, beside the usual ones.
    reply_headers: Option<Several<Text>>,
}

/// Adds `cursor`, and gives `{items, next_cursor}`. It is `link` for the `Link` header, `true` for a handler, or a map.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub enum Page {
    Handler(bool),
    Short(ShortPage),
    Map(Box<PageMap>),
    Key(super::sql::PageKey),
}

#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
pub enum ShortPage {
    Link,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
enum PagePlace {
    Query,
    Header,
    Body,
}

/// A place in a reply is a path in its body, or `header:NAME`.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct PageMap {
    /// Where the reply has the URL of the next page.
    link: Option<String>,
    /// The parameter that takes a token.
    token: Option<String>,
    /// Where the reply has the next token.
    next: Option<String>,
    /// The parameter that takes a page's number.
    number: Option<String>,
    /// The number of the first page. The default is 1.
    first: Option<u64>,
    /// The parameter that takes how many items to skip.
    offset: Option<String>,
    /// Where the parameter goes. The default is the query.
    r#in: Option<PagePlace>,
    /// Where the reply has the list, if it is in an envelope.
    items: Option<String>,
    /// Where the reply has the number of all items.
    total: Option<String>,
    /// Where the reply says whether there is more.
    more: Option<String>,
}

/// Fields, or a map from names on the wire to a field or to more.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum Parameters {
    Fields(Several<Text>),
    Map(BTreeMap<String, Option<Parameter>>),
}

#[derive(JsonSchema)]
#[schemars(untagged)]
enum Parameter {
    Field(Text),
    Map(ParameterMap),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, rename_all = "camelCase", transform = both_spellings)]
struct ParameterMap {
    /// The field that it takes. By default that has its name.
    field: Option<Text>,
    /// A fixed value, in place of a field.
    value: Option<serde_json::Value>,
    style: Option<Style>,
    /// Whether each item of a list or map is sent by itself.
    explode: Option<bool>,
    /// Whether characters such as `/` and `:` stay unescaped.
    allow_reserved: Option<bool>,
    /// Whether a `{+field}` of the path may be empty.
    allow_empty: Option<bool>,
    /// The field that names the file.
    filename: Option<String>,
    /// The media type of this part of a multipart body.
    r#type: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
enum Style {
    Form,
    Simple,
    Label,
    Matrix,
    SpaceDelimited,
    PipeDelimited,
    TabDelimited,
    DeepObject,
    Json,
    File,
    Cookie,
    Base64,
}

/// `json`, `form`, `multipart`, a media type, or a map that says more.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum Body {
    Type(String),
    Map(BodyMap),
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct BodyMap {
    /// `json`, `form`, `multipart`, `text`, `binary`, or a media type.
    r#type: Option<String>,
    /// The field that is the whole body.
    field: Option<String>,
    fields: Option<Parameters>,
    /// The style of a form's fields.
    style: Option<Style>,
    /// Whether it is sent when no argument goes into it. The default is true.
    required: Option<bool>,
}
