//! The requests that are answered at once: every method but `tools/call`.

use super::Session;
use super::outbox::Batch;
use crate::json::Node;
use crate::protocol::jsonrpc::{
    INVALID_PARAMS, METHOD_NOT_FOUND, Message, RpcError, UNKNOWN_CURSOR,
};
use crate::protocol::methods;
use crate::version::Version;

impl Session {
    pub(super) fn request(
        &mut self,
        request: &Message<'_>,
        id: &str,
        batch: Batch,
    ) -> Result<(), RpcError> {
        let meta = request.meta;
        let requested = methods::requested_version(request)?;
        let version = requested.unwrap_or(self.version);
        let has_handshake = version < Version::V2026_07_28;
        match &*request.method.text() {
            "initialize" if has_handshake => {
                let asked = request.param("protocolVersion").and_then(Node::as_str);
                let asked = asked.ok_or_else(|| {
                    request.refuse(
                        INVALID_PARAMS,
                        "Invalid params: protocolVersion must be a string",
                    )
                })?;
                self.version = Version::parse(&asked)
                    .unwrap_or(Version::DEFAULT)
                    .min(Version::DEFAULT);
                self.outbox
                    .send(batch, |out| self.methods.initialize(id, self.version, out));
            }
            "ping" if has_handshake => self
                .outbox
                .send(batch, |out| self.methods.ping(id, version, out)),
            "server/discover" if requested.is_none() => {
                return Err(methods::missing_version(request));
            }
            "server/discover" => self
                .outbox
                .send(batch, |out| self.methods.discover(id, out)),
            "tools/list"
                if request
                    .param("cursor")
                    .is_some_and(|cursor| !cursor.equals("\"\"")) =>
            {
                return Err(request.refuse(INVALID_PARAMS, UNKNOWN_CURSOR));
            }
            "tools/list" => {
                let cx = self.context(meta);
                self.outbox
                    .send(batch, |out| self.methods.list(id, version, &cx, out));
            }
            _ => {
                return Err(request.refuse(
                    METHOD_NOT_FOUND,
                    format!("Method not found: {}", request.method.excerpt()),
                ));
            }
        }
        Ok(())
    }
}
