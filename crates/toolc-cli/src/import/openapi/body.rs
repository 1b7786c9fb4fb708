//! The body of an operation: its media type, and the arguments that it is made from.

use toolc_build::__private::model::{Encoding, Place};
use toolc_build::__private::{Entry, Node};

use super::arguments::{Arguments, described, is_plain, placement};
use super::defaults::with_sentence;
use super::description::{Located, Version};
use super::operations::Operation;
use super::parameters::{name_of, schema_of, settings};
use super::schema::{Schemas, Side};
use super::tidy::has_type;
use super::uploads::{as_files, declarations, has_file, is_file};
use super::{is_set, some};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";

/// What `body` says under `http`, if there is one. It is an empty map for plain JSON.
pub fn body(
    operation: &Operation,
    declared: &[Located],
    arguments: &mut Arguments,
    schemas: &mut Schemas<'_>,
) -> Result<Option<Node>, String> {
    let mut builder = Builder {
        arguments,
        schemas,
        fields: Vec::new(),
        is_patch: operation.method == "PATCH",
    };
    let description = builder.schemas.description;
    let in_place = |place| {
        declared
            .iter()
            .filter(move |each| each.node.str("in") == Some(place))
    };
    let root = description.root();
    let consumed = operation
        .own
        .node
        .get("consumes")
        .or(root.get("consumes"))
        .map_or(&[][..], Node::items);
    let consumed = || consumed.iter().filter_map(Node::as_str);
    if in_place("formData").next().is_some() {
        let has_file = in_place("formData").any(|each| has_type(&each.node, "file"));
        let is_multipart = has_file
            || consumed().any(|each| each == MULTIPART) && consumed().all(|each| each != FORM);
        for each in in_place("formData") {
            let schema = schema_of(each, builder.schemas);
            builder.member(
                name_of(each),
                schema,
                is_set(&each.node, "required"),
                settings(&each.node, Place::Body, Version::Swagger2),
                is_multipart,
            );
        }
        let is_required = in_place("formData").any(|each| is_set(&each.node, "required"));
        return Ok(Some(builder.finish(
            if is_multipart { MULTIPART } else { FORM },
            None,
            is_required,
        )));
    }
    let (holder, media_type, media) =
        match (in_place("body").next(), operation.own.get("requestBody")) {
            (Some(parameter), _) => (
                parameter.clone(),
                best(consumed()).unwrap_or(JSON).to_owned(),
                parameter.clone(),
            ),
            (None, Some(body)) => {
                let body = description.follow(body)?;
                // A multipart body with a file wins: Django REST framework also offers JSON,
                // which cannot hold the file.
                let multipart = body
                    .get("content")
                    .and_then(|content| content.get(MULTIPART)?.get("schema"));
                let upload = multipart
                    .filter(|schema| has_file(description, schema))
                    .map(|_| MULTIPART);
                let offered = body
                    .node
                    .entries_of("content")
                    .iter()
                    .map(|entry| &*entry.key);
                let Some(chosen) = upload.or(best(offered)) else {
                    return Ok(None);
                };
                let media = body
                    .get("content")
                    .and_then(|content| content.get(chosen))
                    .unwrap_or_default();
                (body.clone(), chosen.to_owned(), description.follow(media)?)
            }
            (None, None) => return Ok(None),
        };
    if operation.method == "HEAD" || operation.method == "GET" && !is_set(&holder.node, "required")
    {
        let schema = description
            .follow(media.get("schema").unwrap_or_default())
            .unwrap_or_default();
        let has_any = |key| schema.node.get(key).is_some();
        if !schema.node.entries_of("properties").is_empty()
            || has_any("type") && !has_type(&schema.node, "object")
            || ["allOf", "anyOf", "oneOf"].into_iter().any(has_any)
        {
            builder
                .schemas
                .loosen(format!("a {} is sent without its body", operation.method));
        }
        return Ok(None);
    }
    Ok(builder.build(&holder.node, concrete(&media_type), &media))
}

/// JSON if there is any, and then what a model writes most easily.
fn best<'a>(media_types: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    media_types.min_by_key(|each| (Encoding::of(concrete(each)), *each != JSON))
}

fn concrete(media_type: &str) -> &str {
    match media_type {
        "*/*" | "application/*" | "application/*+json" => JSON,
        "text/*" => "text/plain",
        _ if media_type.contains('*') || !media_type.contains('/') => "application/octet-stream",
        _ => media_type,
    }
}

fn as_base64(schema: &Node) -> Node {
    let lines: Vec<_> = schema
        .str("description")
        .into_iter()
        .chain(["The content, in base64."])
        .collect();
    Node::object([
        ("type", "string".into()),
        ("description", (&*lines.join("\n")).into()),
        ("contentEncoding", "base64".into()),
    ])
}

struct Builder<'a, 'b> {
    arguments: &'a mut Arguments,
    schemas: &'a mut Schemas<'b>,
    fields: Vec<Entry>,
    is_patch: bool,
}

impl Builder<'_, '_> {
    fn build(mut self, holder: &Node, media_type: &str, media: &Located) -> Option<Node> {
        let is_required = is_set(holder, "required");
        let encoding = Encoding::of(media_type);
        let at = media.get("schema").unwrap_or_default();
        let prose = described(Node::map([]), holder);
        let whole = match encoding {
            Encoding::Binary => as_base64(&prose),
            Encoding::Text => described(
                Node::object([
                    ("type", "string".into()),
                    (
                        "description",
                        format!("The body, as {media_type}.").as_str().into(),
                    ),
                ]),
                holder,
            ),
            _ => {
                let schema = self.schemas.inline(&at, Side::Request);
                let has_children = self
                    .schemas
                    .description
                    .follow(at.clone())
                    .is_ok_and(|target| target.node.get("discriminator").is_some());
                // Many descriptions omit `required` from a body that is required,
                // so without it only a PATCH's body is optional.
                let is_optional = holder
                    .get("required")
                    .and_then(Node::as_bool)
                    .map_or(self.is_patch, |is_required| !is_required);
                if !has_children && self.spread(&schema, encoding, media, is_optional) {
                    let is_empty = self.fields.is_empty() && self.arguments.others.is_none();
                    return (is_required || !is_empty)
                        .then(|| self.finish(media_type, None, is_required));
                }
                let shared = described(self.schemas.convert(&at, Side::Request), holder);
                if encoding == Encoding::Json {
                    shared
                } else {
                    if encoding == Encoding::Multipart {
                        self.schemas
                            .loosen("its parts are not known by name, so none is sent as a file");
                    }
                    super::merge::merge(&schema, &prose).with("type", "object")
                }
            }
        };
        let argument = self.arguments.add("body", Place::Body, whole, is_required);
        Some(self.finish(media_type, Some(&argument), true))
    }

    /// Makes each property of an object an argument, and says whether the schema allows that.
    fn spread(
        &mut self,
        schema: &Node,
        encoding: Encoding,
        media: &Located,
        is_optional: bool,
    ) -> bool {
        let properties = schema.entries_of("properties");
        let others = schema.get("additionalProperties");
        let is_closed = others.and_then(Node::as_bool) == Some(false);
        let is_declared = |entry: &Entry| properties.iter().any(|own| own.key == entry.key);
        let adds_nothing = |branch: &Node| {
            branch.get("$ref").or(branch.get("anyOf")).is_none()
                && branch.entries_of("properties").iter().all(is_declared)
        };
        let branches = || {
            schema
                .items_of("anyOf")
                .iter()
                .chain(schema.items_of("allOf"))
        };
        if !has_type(schema, "object")
            || properties.is_empty() && !is_closed
            || !branches().all(adds_nothing)
            || schema
                .get("patternProperties")
                .or(schema.get("$ref"))
                .is_some()
        {
            return false;
        }
        if branches().any(|branch| !has_type(branch, "null"))
            || ["dependentRequired", "minProperties", "maxProperties"]
                .iter()
                .any(|key| schema.get(key).is_some())
        {
            self.schemas
                .loosen("which of its arguments go together is not checked");
        }
        self.arguments.others = others.filter(|_| !is_closed).cloned();
        let required = schema.items_of("required");
        let undeclared = required
            .iter()
            .filter_map(|name| Some(Entry::new(name.as_str()?, Node::map([]))));
        let description = self.schemas.description;
        let raw = media.get("schema").unwrap_or_default();
        for entry in properties
            .iter()
            .cloned()
            .chain(undeclared.filter(|entry| !is_declared(entry)))
        {
            let how = media
                .node
                .get("encoding")
                .and_then(|all| all.get(&entry.key))
                .cloned()
                .unwrap_or_default();
            let declared = declarations(description, &raw, &entry.key);
            let source = declared.first().map_or(&entry.node, |at| &at.node);
            let is_multipart = encoding == Encoding::Multipart;
            let member = match as_files(description, &declared).filter(|_| is_multipart) {
                Some(files) => described(files, &entry.node),
                None => entry.node.clone(),
            };
            let style = if encoding == Encoding::Json {
                Node::map([])
            } else {
                member_settings(&how, source, is_multipart)
            };
            let is_needed =
                required.contains(&Node::from(&*entry.key)) && entry.node.get("default").is_none();
            let is_conditional = is_needed && is_optional && !self.is_patch;
            self.member(
                &entry.key,
                if is_conditional {
                    with_sentence(&member, "Needed if the body has any other field.")
                } else {
                    member
                },
                is_needed && !is_optional,
                style,
                is_multipart,
            );
        }
        true
    }

    fn member(
        &mut self,
        name: &str,
        mut schema: Node,
        is_required: bool,
        mut settings: Node,
        is_multipart: bool,
    ) {
        let items = schema
            .get("items")
            .filter(|items| is_file(items))
            .map(as_base64);
        let is_upload = is_multipart && (is_file(&schema) || items.is_some());
        if is_upload {
            schema = items.map_or_else(|| as_base64(&schema), |items| schema.with("items", items));
        }
        let argument = self.arguments.add(name, Place::Body, schema, is_required);
        if is_upload {
            let about = Node::object([
                ("type", "string".into()),
                (
                    "description",
                    format!("The file name of `{argument}`.").as_str().into(),
                ),
            ]);
            let filename =
                self.arguments
                    .add(&format!("{argument}_filename"), Place::Body, about, false);
            settings = settings
                .without(&["explode"])
                .with("style", "file")
                .with("filename", &*filename);
        }
        self.fields.push(placement(name, &argument, &settings));
    }

    fn finish(self, media_type: &str, whole: Option<&str>, is_required: bool) -> Node {
        let short = match media_type {
            FORM => "form",
            MULTIPART => "multipart",
            other => other,
        };
        let fields = Node::map(self.fields.into_iter().filter(|entry| !is_plain(entry)));
        some([
            ("type", (media_type != JSON).then(|| short.into())),
            ("field", whole.map(Node::from)),
            ("fields", (!fields.entries().is_empty()).then_some(fields)),
            ("required", (!is_required).then(|| false.into())),
        ])
    }
}

/// From a form's `encoding`. With no style there, an object is sent as JSON.
fn member_settings(how: &Node, schema: &Node, is_multipart: bool) -> Node {
    let media_type = how
        .str("contentType")
        .filter(|written| !written.contains(['*', ',']));
    let has_style = ["style", "explode", "allowReserved"]
        .iter()
        .any(|key| how.get(key).is_some());
    let is_json = media_type.map_or(has_type(schema, "object") && !is_multipart, |written| {
        Encoding::of(written) == Encoding::Json
    });
    if is_json && !has_style {
        return Node::object([("style", "json".into())]);
    }
    let settings = settings(how, Place::Body, Version::Later);
    media_type
        .filter(|_| is_multipart)
        .map_or(settings.clone(), |written| settings.with("type", written))
}
