//! What surrounds every result, in each era of the protocol.

use super::client::Client;
use crate::Server;
use crate::json::{Object, escape_line_ends};

/// Where a result goes.
#[derive(Clone, Copy)]
pub(super) struct Reply<'a> {
    pub server: &'a Server,
    pub client: Client,
    /// The request's id, as JSON text.
    pub id: &'a str,
}

impl Reply<'_> {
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
        let start = out.len();
        Object::write(out, |reply| {
            reply.json("jsonrpc", r#""2.0""#);
            reply.json("id", self.id);
            reply.object("result", |result| {
                members(result);
                if self.client.is_modern() {
                    self.modern_members(result_type, result);
                }
            });
        });
        escape_line_ends(out, start);
    }

    fn modern_members(self, result_type: &str, result: &mut Object<'_>) {
        result.string("resultType", result_type);
        result.object("_meta", |meta| {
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
            let is_public = self.server.policy().is_same_for_all() && !self.client.is_remote;
            result.integer("ttlMs", 0);
            result.string("cacheScope", if is_public { "public" } else { "private" });
        }
    }
}
