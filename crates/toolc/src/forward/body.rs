//! The body of a request.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use reqwest::multipart::{Form, Part};

use super::style::{self, escape, refusal};
use super::tables::{Encoding, Parameter, Route, Style};
use crate::json::kinds::{ARRAY, NULL, OBJECT};
use crate::json::{Decoded, Document, Node, Object};

pub(super) enum Payload {
    Bytes(String, Vec<u8>),
    Multipart(Form),
}

/// A value, with its name on the wire and how it is sent.
pub(super) struct Member<'a> {
    pub how: &'a Parameter,
    pub name: Cow<'a, str>,
    pub value: Node<'a>,
}

pub(super) fn payload(
    route: &Route,
    members: &[Member<'_>],
    arguments: Node<'_>,
) -> Decoded<Option<Payload>> {
    let Some(body) = route.body else {
        return Ok(None);
    };
    let bytes = |bytes| Ok(Some(Payload::Bytes(body.media_type.to_owned(), bytes)));
    let default;
    let of_whole: Vec<_>;
    let members = match &route.whole_body {
        None if members.is_empty() && !body.is_required => return Ok(None),
        None => members,
        Some(how) => {
            default = how.default.and_then(|json| Document::parse_own(json).ok());
            let Some(whole) = arguments
                .get(how.source)
                .or(default.as_ref().map(Document::root))
            else {
                return Ok(None);
            };
            match body.encoding {
                Encoding::Json => return bytes(style::json(whole).into()),
                Encoding::Text => return bytes(style::text(whole).as_bytes().into()),
                Encoding::Binary => return bytes(decode(whole)?),
                Encoding::Form | Encoding::Multipart => {}
            }
            of_whole = whole
                .members()
                .map(|(key, value)| Member {
                    how,
                    name: key.text(),
                    value,
                })
                .collect();
            &of_whole
        }
    };
    match body.encoding {
        Encoding::Multipart => Ok(Some(Payload::Multipart(multipart(members, arguments)?))),
        Encoding::Form => {
            let mut pairs = Vec::new();
            for Member { how, name, value } in members {
                style::add_pairs(how, name, *value, escape, &mut pairs);
            }
            bytes(style::join_pairs(&pairs, "&").into())
        }
        _ => bytes(
            Object::text(|object| {
                for member in members {
                    object.named(&member.name, &style::json(member.value));
                }
            })
            .into(),
        ),
    }
}

fn decode(value: Node<'_>) -> Decoded<Vec<u8>> {
    let text = style::text(value).replace(['\r', '\n'], "");
    STANDARD_NO_PAD
        .decode(text.trim_end_matches('='))
        .map_err(|_| refusal(value, "must be the content in base64"))
}

fn multipart(members: &[Member<'_>], arguments: Node<'_>) -> Decoded<Form> {
    let mut form = Form::new().percent_encode_noop();
    for Member { how, name, value } in members {
        if name.contains(['"', '\r', '\n']) {
            return Err(refusal(*value, "has a quote or a line break in its name"));
        }
        let is_spread =
            value.is(ARRAY) && how.explodes && matches!(how.style, Style::Form | Style::File);
        let values = if is_spread {
            value.items().collect()
        } else {
            vec![*value]
        };
        for value in values.into_iter().filter(|value| !value.is(NULL)) {
            let (part, media_type) = match how.style {
                Style::File => file(how, name, value, arguments)?,
                Style::Json => (Part::text(style::json(value)), Some("application/json")),
                Style::Form if value.is(OBJECT) => {
                    (Part::text(style::json(value)), Some("application/json"))
                }
                _ => {
                    let mut pairs = Vec::new();
                    style::add_pairs(how, name, value, str::to_owned, &mut pairs);
                    for (name, text) in pairs {
                        let part = typed(Part::text(text), how.media_type, value)?;
                        form = form.part(name.replace(['"', '\r', '\n'], "_"), part);
                    }
                    continue;
                }
            };
            form = form.part(
                name.to_string(),
                typed(part, how.media_type.or(media_type), value)?,
            );
        }
    }
    Ok(form)
}

fn typed(part: Part, media_type: Option<&str>, value: Node<'_>) -> Decoded<Part> {
    match media_type {
        Some(media_type) => part.mime_str(media_type).map_err(|_| value.unfit()),
        None => Ok(part),
    }
}

fn file(
    how: &Parameter,
    name: &str,
    content: Node<'_>,
    arguments: Node<'_>,
) -> Decoded<(Part, Option<&'static str>)> {
    let given = how.filename.and_then(|argument| arguments.get(argument));
    let filename = given.and_then(Node::as_str).unwrap_or(name.into());
    if filename.contains(char::is_control) {
        return Err(refusal(
            given.unwrap_or(content),
            "names a file, so it cannot hold a control character",
        ));
    }
    let media_type = mime_guess::from_path(&*filename).first_raw();
    let part = Part::bytes(decode(content)?).file_name(filename.into_owned());
    Ok((part, media_type.or(Some("application/octet-stream"))))
}
