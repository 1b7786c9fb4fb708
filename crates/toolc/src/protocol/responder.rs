//! What surrounds every result, in each era of the protocol.

use super::client::Client;
use crate::Server;
use crate::json::{Object, escape_line_ends};
use crate::tool::Operation;
use crate::tool::spec::Kind;

/// Writes the replies to one request.
#[derive(Clone, Copy)]
pub(super) struct Responder<'a> {
    pub server: &'a Server,
    pub client: Client,
    /// The request's id, as JSON text.
    pub id: &'a str,
}

/// The same, for a request that has outlived its message.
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

    /// `id_key` is a key of `_meta` that repeats the request's id.
    #[inline]
    pub fn write_with_meta(
        self,
        result_type: &str,
        id_key: Option<&'static str>,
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
            if self.client.is_modern() {
                self.modern_members(result_type, id_key, result);
            }
        });
        out.push('}');
        escape_line_ends(out, start);
    }

    fn modern_members(
        self,
        result_type: &str,
        id_key: Option<&'static str>,
        result: &mut Object<'_>,
    ) {
        result.string("resultType", result_type);
        result.object("_meta", |meta| {
            if let Some(key) = id_key {
                meta.json(key, self.id);
            }
            meta.object("io.modelcontextprotocol/serverInfo", |info| {
                self.server_info(info)
            });
        });
    }

    pub fn server_info(self, info: &mut Object<'_>) {
        let identity = self.server.identity();
        info.string("name", &identity.name);
        info.string("version", &identity.version);
        info.optional("title", identity.title.as_deref());
    }

    /// A new build can change a list at any time, so nothing is promised to stay fresh.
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

    /// `may_be_public` says whether the answer would be the same for all, were there no guards.
    pub fn cache_hints_as(self, may_be_public: bool, result: &mut Object<'_>) {
        if self.client.is_modern() {
            let is_public =
                may_be_public && self.server.policy().is_same_for_all() && !self.client.is_remote;
            result.integer("ttlMs", 0);
            result.string("cacheScope", if is_public { "public" } else { "private" });
        }
    }
}
