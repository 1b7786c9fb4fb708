//! Calls with a tool's own types.

use std::fmt;

use crate::codec::{Codec, Writer};
use crate::json::{Document, Node, Object};
use crate::{Context, Outcome, Server, Status};

/// A tool that takes `A` and gives `O`. Generated code has one for each tool, in `calls`.
///
/// For a tool with no declared output, `O` is the [`Outcome`].
#[non_exhaustive]
pub struct Typed<A, O> {
    name: &'static str,
    write: fn(&A, &mut Writer),
    read: fn(&Outcome) -> Option<O>,
}

impl<A, O> Typed<A, O> {
    /// Calls it as [`Server::call`] does, through every check and hook.
    ///
    /// A bound field takes the value in `arguments` only if the caller or the settings give it none.
    ///
    /// # Errors
    ///
    /// The outcome of a call that did not succeed. A tool that this caller cannot see gives [`Status::Hidden`].
    pub async fn call(&self, server: &Server, arguments: A, cx: &Context) -> Result<O, Outcome> {
        let json = Writer::encode(&|out| (self.write)(&arguments, out));
        let json =
            json.map_err(|fault| Outcome::invalid_arguments(self.name, &format!("\n- {fault}")))?;
        let mut cx = cx.clone();
        let sent = without_bound(server, self.name, &json);
        if sent.is_some() {
            cx.links_mut().stand_ins = Some(json.as_str().into());
        }
        let called = server.call(self.name, sent.unwrap_or(json), &cx).await;
        let outcome = called.map_err(|unknown| Outcome::new(Status::Hidden, unknown.0))?;
        if outcome.is_error() {
            return Err(outcome);
        }
        (self.read)(&outcome).ok_or(outcome)
    }
}

/// What a client would send, if the tool has bound fields.
fn without_bound(server: &Server, name: &str, arguments: &str) -> Option<String> {
    let bindings = server.tool(name)?.operation.spec.bindings?;
    let document = Document::parse_own(arguments).ok()?;
    let sent = document
        .root()
        .members()
        .filter(|(key, _)| !bindings.binds(*key));
    Some(Object::text(|object| {
        sent.for_each(|(key, value)| object.named(&key.text(), value.raw()))
    }))
}

impl<A, O> fmt::Debug for Typed<A, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Typed").field(&self.name).finish()
    }
}

#[doc(hidden)]
pub const fn typed_tool<C: Codec, O>(
    name: &'static str,
    read: fn(&Outcome) -> Option<O>,
) -> Typed<C::Value, O> {
    Typed {
        name,
        write: C::encode,
        read,
    }
}

#[doc(hidden)]
pub fn read_outcome(outcome: &Outcome) -> Option<Outcome> {
    Some(outcome.clone())
}

#[doc(hidden)]
pub fn read_typed<C: Codec>(outcome: &Outcome) -> Option<C::Value> {
    read::<C>(outcome, |root| Some(root))
}

#[doc(hidden)]
pub fn read_wrapped<C: Codec>(outcome: &Outcome) -> Option<C::Value> {
    read::<C>(outcome, |root| root.get("result"))
}

fn read<C: Codec>(outcome: &Outcome, inner: fn(Node<'_>) -> Option<Node<'_>>) -> Option<C::Value> {
    let document = Document::parse_own(outcome.structured_json()?).ok()?;
    C::decode(inner(document.root())?).ok()
}
