//! The manifest format as a JSON Schema, for editors. A test holds these types to the compiler's reader.
#![expect(dead_code, reason = "only the types' schemas are used")]

mod eval;
mod forward;
mod sql;

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};
use toolc_build::__private::field_keys::{self, Takes};
use toolc_build::__private::model::Derive;
use toolc_build::__private::{Lint, Target, names};

pub fn text() -> anyhow::Result<String> {
    let schema = SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<Manifest>();
    Ok(serde_json::to_string_pretty(&schema)? + "\n")
}

/// A toolc manifest.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, extend("patternProperties" = {"^x-": true}))]
struct Manifest {
    /// The version of the manifest format.
    #[schemars(range(min = 1, max = 1))]
    format: Option<u8>,
    /// The server. Only the main manifest has it.
    server: Option<Server>,
    /// More manifest files, relative to this one.
    include: Option<Several<String>>,
    /// The variables of the environment that the server reads, as fields.
    settings: Option<BTreeMap<String, Field>>,
    /// Named types, for fields to use.
    types: Option<BTreeMap<String, Field>>,
    /// The types that a handler can ask a person for.
    questions: Option<Several<String>>,
    /// The types that an agent can answer with.
    answers: Option<Several<String>>,
    /// The cases of `toolc eval`, by name.
    evals: Option<BTreeMap<String, eval::Eval>>,
    /// The resources, by name.
    resources: Option<BTreeMap<String, Resource>>,
    /// The prompts, by name.
    prompts: Option<BTreeMap<String, Option<Prompt>>>,
    /// The tools, by name.
    tools: Option<BTreeMap<String, Option<Tool>>>,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum Several<T> {
    List(Vec<T>),
    One(T),
}

/// Text. A number is taken as it was typed.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum Text {
    Text(String),
    Number(f64),
}

macro_rules! choice {
    ($name:ident, $known:expr) => {
        struct $name;

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"enum": $known.iter().map(|(_, name)| *name).collect::<Vec<_>>()})
            }
        }
    };
}
choice!(LintName, Lint::ALL);
choice!(WarnName, Lint::warn_choices());
choice!(TargetName, Target::ALL);
choice!(DeriveName, Derive::ALL);

/// One of toolc's, or another crate's by its path, such as `sqlx::FromRow`.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum OwnDerive {
    Name(DeriveName),
    Path(#[schemars(pattern("::"))] String),
}

#[derive(JsonSchema)]
#[schemars(extend("enum" = [true, false, "loose"]))]
struct Repair(Value);

/// `true`, or what to use instead.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum Deprecated {
    Flag(bool),
    Advice(String),
}

/// A number of calls in a second, a minute, an hour or a day, such as `60/m`.
#[derive(JsonSchema)]
struct Rate(#[schemars(pattern(r"^0*[1-9][0-9]* */ *[smhd]$"))] String);

/// The most characters of one result, or `none`.
#[derive(JsonSchema)]
#[schemars(extend("anyOf" = [{"type": "integer", "minimum": 1000}, {"const": "none"}]))]
struct Budget(Value);

/// A duration such as `500ms`, `30s` or `5m`, or `none`.
#[derive(JsonSchema)]
struct Timeout(#[schemars(pattern(r"^(none|[0-9.]+ *(ms|s|m|h))$"))] String);

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, transform = both_spellings)]
struct Server {
    /// The name that clients know the server by. It also names the handler trait.
    name: Text,
    /// The server's version. The default is 1.0.0.
    version: Option<Text>,
    /// A name for people.
    title: Option<Text>,
    /// Advice for the model on using the server.
    instructions: Option<Text>,
    /// What the server is for, in a package. The default is Cargo.toml's.
    description: Option<Text>,
    /// The server's home page, in a package. The default is Cargo.toml's `homepage`.
    #[schemars(rename = "websiteUrl")]
    website: Option<Text>,
    /// Pictures for a package, each a map with `src`.
    icons: Option<Vec<Value>>,
    /// Who made the server, in a package. The default is Cargo.toml's first author.
    author: Option<Text>,
    /// The server's licence, in a package. The default is Cargo.toml's.
    license: Option<Text>,
    /// The timeout of tools that set none.
    timeout: Option<Timeout>,
    /// How often each caller may call all tools together.
    rate: Option<Rate>,
    /// The budget of tools and resources that set none.
    budget: Option<Budget>,
    /// Whether an argument with exactly one lossless reading is repaired. The default is true. `loose` also takes
    /// a blank for an absent field, and a whole number for a string.
    repair: Option<Repair>,
    /// Keys that a client adds. They are dropped from arguments that do not declare them.
    ignore_arguments: Option<Several<Text>>,
    /// Whether handlers are plain fns, unless they say otherwise.
    blocking: Option<bool>,
    /// What each type derives, if it can.
    #[schemars(rename = "x-rust-derive")]
    derive: Option<Several<DeriveName>>,
    /// Whether `extends` gives fields of a struct's own, by default.
    #[schemars(rename = "x-rust-flat")]
    flat: Option<bool>,
    /// The clients to lint for. The default is claude-code.
    targets: Option<Several<TargetName>>,
    /// Each scope that gives others, with those others.
    #[schemars(rename = "impliedScopes")]
    implied_scopes: Option<BTreeMap<String, Several<Text>>>,
    /// Whether a confirmation has a box that must be ticked.
    #[schemars(rename = "confirmCheckbox")]
    confirm_checkbox: Option<bool>,
    /// Whether handlers send log messages to the client.
    logging: Option<bool>,
    /// The HTTP API that tools with `http` call.
    upstream: Option<forward::Upstream>,
    /// The database that tools with `sql` use.
    database: Option<sql::Database>,
    /// `search` lists four tools that search and call the others.
    catalog: Option<Catalog>,
    /// The APIs that `Server::definitions` can write for.
    exports: Option<Several<Export>>,
    /// The lints to turn on, and to count where warnings are denied. `all` is every lint that is on by default.
    warn: Option<Several<WarnName>>,
    /// The lints to silence.
    allow: Option<Several<LintName>>,
}

/// Lets each camelCase key be written in snake_case too.
fn both_spellings(schema: &mut Schema) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        let camel = properties
            .iter()
            .filter(|(key, _)| key.contains(char::is_uppercase));
        let snake: Vec<_> = camel
            .map(|(key, value)| (names::snake(key), value.clone()))
            .collect();
        properties.extend(snake);
    }
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, rename_all = "camelCase", transform = both_spellings)]
struct Tool {
    #[schemars(flatten)]
    common: Common,
    annotations: Option<Annotations>,
    /// The input, as plain JSON Schema.
    input_schema: Option<Map<String, Value>>,
    /// A map of fields, or a type.
    output: Option<Signature>,
    /// The output, as plain JSON Schema.
    output_schema: Option<Map<String, Value>>,
    /// Types whose fields are added to the input.
    extends: Option<Several<String>>,
    /// Published as written.
    execution: Option<Map<String, Value>>,
    /// Other names that can be called, and are not listed.
    aliases: Option<Several<Text>>,
    /// What a person must confirm before the handler runs. `{field}` shows an argument.
    confirm: Option<Text>,
    /// How often each caller may call it.
    rate: Option<Rate>,
    budget: Option<Budget>,
    page: Option<forward::Page>,
    /// What the model is told of a failure: by a status, or for SQL by `none` or a constraint. `{field}` shows an argument.
    errors: Option<BTreeMap<String, String>>,
    /// Whether a call is polled as a task, by clients that can.
    task: Option<Task>,
    /// The request that serves it, in place of a handler.
    http: Option<forward::Http>,
    /// The statements that serve it, in place of a handler, or their `.sql` files. `:field` is a parameter.
    sql: Option<Several<String>>,
    /// Whether it stays listed when the catalogue is searched.
    pinned: Option<bool>,
    /// Valid arguments, for docs, exports and tests.
    examples: Option<Vec<Map<String, Value>>>,
    /// Whether `extends` gives fields of this struct's own.
    #[schemars(rename = "x-rust-flat")]
    flat: Option<bool>,
    deprecated: Option<Deprecated>,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
enum Catalog {
    List,
    Search,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "kebab-case")]
enum Export {
    Anthropic,
    AnthropicStrict,
    Openai,
    OpenaiStrict,
    Gemini,
}

#[derive(JsonSchema)]
#[schemars(rename_all = "lowercase")]
enum Task {
    Optional,
    Required,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, rename_all = "camelCase", transform = both_spellings)]
struct Resource {
    #[schemars(flatten)]
    common: Common,
    /// Its URI. `{field}` is one segment of it, and `{+field}` several.
    uri: String,
    /// Its media type.
    mime_type: Option<String>,
    /// A file to embed, in place of a handler.
    file: Option<String>,
    /// Its text, in place of a handler.
    text: Option<Text>,
    /// A map of fields, or a type. It is served as JSON.
    output: Option<Signature>,
    budget: Option<Budget>,
    /// The variables that are no part of a path, and so may hold `/` or be `..`.
    verbatim: Option<Several<Text>>,
    /// Adds a method that lists the template's resources.
    list: Option<bool>,
    /// Published as written.
    annotations: Option<Map<String, Value>>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Prompt {
    #[schemars(flatten)]
    common: Common,
    /// Its one message, in place of a handler. `{field}` shows an argument.
    text: Option<Text>,
    /// A file with that text.
    file: Option<String>,
}

#[derive(JsonSchema)]
struct Common {
    /// What it does or holds, for the model.
    description: Option<Text>,
    /// A name for people.
    title: Option<Text>,
    /// A map of fields, or a type.
    input: Option<Signature>,
    /// Published as written.
    icons: Option<Vec<Map<String, Value>>>,
    /// Published as written.
    #[schemars(rename = "_meta")]
    meta: Option<Map<String, Value>>,
    /// An operator can choose by group. Tools of one group share a handler trait.
    group: Option<Text>,
    timeout: Option<Timeout>,
    /// Whether the handler is a plain fn, run off the async threads.
    blocking: Option<bool>,
    /// The scopes that a caller needs, all of them.
    scopes: Option<Several<Text>>,
    /// A caller needs one of these roles. Others do not see it.
    roles: Option<Several<Text>>,
    /// The lints to silence here.
    allow: Option<Several<LintName>>,
    /// The name of the handler method.
    #[schemars(rename = "x-rust-name")]
    rust_name: Option<String>,
}

/// Hints for clients.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, rename_all = "camelCase", transform = both_spellings)]
struct Annotations {
    /// A name for people.
    title: Option<Text>,
    /// The tool changes nothing. Its async handler may then be dropped on cancel.
    read_only_hint: Option<bool>,
    /// The tool may destroy data. The default is true.
    destructive_hint: Option<bool>,
    /// Calling it again has no further effect.
    idempotent_hint: Option<bool>,
    /// It reaches beyond a closed system. The default is true.
    open_world_hint: Option<bool>,
    /// The longest result that Claude Code shows whole.
    max_result_size_chars: Option<std::num::NonZeroU64>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
enum Signature {
    Type(String),
    Fields(BTreeMap<String, Field>),
}

/// A type such as `str`, `list[Order]`, `A | B` or `int?`, or a map that says more.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum Field {
    Type(String),
    Map(Box<FieldMap>),
}

/// Adds the JSON Schema keywords that a field passes through, unless they are described below.
fn with_keywords(schema: &mut Schema) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        for (takes, key) in field_keys::PASSED
            .iter()
            .flat_map(|(takes, keys)| keys.iter().map(move |key| (takes, key)))
        {
            properties.entry(*key).or_insert(match takes {
                Takes::Text => json!({"type": ["string", "number"]}),
                Takes::Number => json!({"type": "number"}),
                Takes::Count => json!({"type": "integer", "minimum": 0}),
                Takes::Flag => json!({"type": "boolean"}),
                Takes::List => json!({"type": "array"}),
                Takes::Schemas => json!({"type": ["object", "boolean"]}),
                Takes::Anything => json!({}),
            });
        }
    }
    both_spellings(schema);
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, transform = with_keywords)]
struct FieldMap {
    /// A type such as `str`, `list[Order]`, `A | B` or `int?`.
    r#type: Option<String>,
    /// The fields of a nested object.
    fields: Option<BTreeMap<String, Field>>,
    /// Plain JSON Schema.
    schema: Option<Value>,
    /// Types whose fields are added to these.
    extends: Option<Several<String>>,
    /// The items of `type: list`.
    items: Option<Field>,
    /// Whether the field may be left out.
    optional: Option<bool>,
    /// Adds a method that suggests values, for a field of a resource or a prompt.
    complete: Option<bool>,
    /// Whether the field may be null.
    nullable: Option<bool>,
    /// What the field means, for the model.
    description: Option<Text>,
    /// The allowed values.
    r#enum: Option<Vec<Value>>,
    /// The value when the field is left out.
    default: Option<Value>,
    /// The Rust name: snake_case for the field, PascalCase for its type.
    #[schemars(rename = "x-rust-name")]
    rust_name: Option<String>,
    /// Your own serde type, such as `uuid::Uuid`, or an integer type such as `u8`.
    #[schemars(rename = "x-rust-type")]
    rust_type: Option<String>,
    /// Other names that the field is accepted under.
    aliases: Option<Several<Text>>,
    /// In an input, `caller.subject`, `caller.claims.NAME` or `settings.NAME`. In an output, a path in the API's reply, or `header:NAME`.
    from: Option<String>,
    /// Whether logs leave its value out.
    secret: Option<bool>,
    /// What the type derives.
    #[schemars(rename = "x-rust-derive")]
    derive: Option<Several<OwnDerive>>,
    /// Whether `extends` gives fields of this struct's own.
    #[schemars(rename = "x-rust-flat")]
    flat: Option<bool>,
    deprecated: Option<Deprecated>,
}
