//! What surrounds every result, in each era of the protocol.

use super::client::Client;
use crate::json::{Object, escape_line_ends};
use crate::tool::Operation;
use crate::tool::spec::Kind;
use crate::{Outcome, Server};

/// Writes the replies to one request.
#[derive(Clone, Copy)]
pub(super) struct Responder<'a> {
    pub server: &'a Server,
    pub client: Client,
    /// The request's id, as JSON text.
    pub id: &'a str,
}

/// What a result's `_meta` has, beside the protocol's own.
#[derive(Clone, Copy)]
pub(super) enum Meta<'a> {
    /// The request's id, under this key.
    IdUnder(&'static str),
    Of(&'a Outcome),
}

/// An owned `Responder`, for a request that has outlived its message.
pub(super) struct OwnedResponder {
    pub server: Server,
    pub client: Client,
    id: String,
}

impl OwnedResponder {
    pub fn borrow(&self) -> Responder<'_> {
        Responder {
            server: &self.server,
            client: self.client,
            id: &self.id,
        }
    }
}

impl Responder<'_> {
    pub fn for_later(self) -> OwnedResponder {
        OwnedResponder {
            server: self.server.clone(),
            client: self.client,
            id: self.id.to_owned(),
        }
    }

    /// Appends a reply whose result has these members.
    #[inline]
    pub fn write(self, out: &mut String, members: impl FnOnce(&mut Object<'_>)) {
        self.write_as("complete", out, members);
    }

    #[inline]
    pub fn write_as(
        self,
        result_type: &str,
        out: &mut String,
        members: impl FnOnce(&mut Object<'_>),
    ) {
        self.write_with_meta(result_type, None, out, members);
    }

    #[inline]
    pub fn write_with_meta(
        self,
        result_type: &str,
        own: Option<Meta<'_>>,
        out: &mut String,
        members: impl FnOnce(&mut Object<'_>),
    ) {
        let start = out.len();
        // Every reply has this envelope, so it is written in as few pieces as can be.
        out.push_str(r#"{"jsonrpc":"2.0","id":"#);
        out.push_str(self.id);
        out.push_str(r#","result":"#);
        Object::write(out, |result| {
            members(result);
            if self.client.is_modern() || own.is_some() {
                self.last_members(result_type, own, result);
            }
        });
        out.push('}');
        escape_line_ends(out, start);
    }

    fn last_members(self, result_type: &str, own: Option<Meta<'_>>, result: &mut Object<'_>) {
        let is_modern = self.client.is_modern();
        result.optional("resultType", is_modern.then_some(result_type));
        result.object("_meta", |meta| {
            match own {
                Some(Meta::IdUnder(key)) => meta.json(key, self.id),
                Some(Meta::Of(outcome)) => outcome.write_meta(meta),
                None => {}
            }
            if is_modern {
                meta.object("io.modelcontextprotocol/serverInfo", |info| {
                    self.server_info(info)
                });
            }
        });
    }

    pub fn server_info(self, info: &mut Object<'_>) {
        let identity = self.server.identity();
        info.string("name", &identity.name);
        info.string("version", &identity.version);
        info.optional("title", identity.title.as_deref());
    }

    /// Writes the cache hints of a list's result.
    pub fn cache_hints(self, result: &mut Object<'_>) {
        if self.client.is_modern() {
            let is_personal = |operation: &Operation| {
                operation.spec.kind == Kind::Lister || !operation.spec.roles.is_empty()
            };
            self.cache_hints_as(
                !self
                    .server
                    .registry()
                    .all()
                    .chain(&self.server.registry().resources)
                    .any(is_personal),
                result,
            );
        }
    }

    /// Writes `ttlMs` and `cacheScope`. `may_be_public` says whether, guards aside, every caller would get this result.
    pub fn cache_hints_as(self, may_be_public: bool, result: &mut Object<'_>) {
        if self.client.is_modern() {
            let policy = self.server.policy();
            let is_fixed = may_be_public && policy.is_same_for_all();
            let is_public = is_fixed && !self.client.is_remote;
            let ttl = policy
                .cache_ttl
                .filter(|_| is_fixed && !self.server.tools_may_change());
            result.integer(
                "ttlMs",
                ttl.unwrap_or_default().as_millis().min(u32::MAX.into()),
            );
            result.string("cacheScope", if is_public { "public" } else { "private" });
        }
    }
}
