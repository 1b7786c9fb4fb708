//! How a client learns what the server is.

use crate::Server;
use crate::json::{Node, Object};
use crate::protocol::error::RpcError;
use crate::protocol::router::{Exchange, Routed};
use crate::version::Version;

pub(super) fn initialize(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let asked = exchange
        .request
        .param("protocolVersion")
        .and_then(Node::as_str);
    let asked =
        asked.ok_or_else(|| RpcError::invalid_params("protocolVersion must be a string"))?;
    let version = Version::parse(asked.as_bytes())
        .map_or(Version::DEFAULT, |asked| asked.min(Version::DEFAULT));
    let client = exchange
        .client
        .declaring(version, exchange.request.param("capabilities"));
    let reply = exchange.reply();
    exchange.answer(|result| {
        result.string("protocolVersion", version.name());
        result.object("serverInfo", |info| reply.server_info(info));
        abilities(reply.server, result);
    })?;
    Ok(Routed::Agreed(client))
}

pub(super) fn discover(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let reply = exchange.reply();
    exchange.answer(|result| {
        result.strings("supportedVersions", Version::names());
        abilities(reply.server, result);
        reply.cache_hints(result);
    })
}

fn abilities(server: &Server, result: &mut Object<'_>) {
    result.object("capabilities", |capabilities| {
        capabilities.object("tools", |_| {})
    });
    result.optional("instructions", server.identity().instructions.as_deref());
}
