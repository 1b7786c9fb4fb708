//! How a client learns what the server is.

use crate::json::{Node, Object};
use crate::protocol::client::{Client, log_level};
use crate::protocol::error::RpcError;
use crate::protocol::listen::{LISTS, list_may_change};
use crate::protocol::reply::Responder;
use crate::protocol::router::{Exchange, Routed};
use crate::protocol::tasks;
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
        describe_server(reply, result);
    })?;
    Ok(Routed::Agreed(client))
}

pub(super) fn discover(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let reply = exchange.reply();
    exchange.answer(|result| {
        result.strings("supportedVersions", Version::names());
        describe_server(reply, result);
        reply.cache_hints(result);
    })
}

/// Some clients send this whatever the capabilities say, so every server takes it.
pub(super) fn set_log_level(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let log_level = exchange.request.param("level").map(log_level).transpose()?;
    let client = Client {
        log_level,
        ..exchange.client
    };
    exchange.answer(|_| {})?;
    Ok(Routed::Agreed(client))
}

fn describe_server(reply: Responder<'_>, result: &mut Object<'_>) {
    let server = reply.server;
    result.object("capabilities", |capabilities| {
        for (list, _) in LISTS
            .iter()
            .filter(|list| list.0 == "tools" || list_may_change(server, list.0))
        {
            capabilities.object(list, |can| {
                if list_may_change(server, list) {
                    can.flag("listChanged", true);
                }
                if *list == "resources" {
                    can.flag("subscribe", true);
                }
            });
        }
        if list_may_change(server, "prompts") || list_may_change(server, "resources") {
            capabilities.object("completions", |_| {});
        }
        if server.identity().has_logging {
            capabilities.object("logging", |_| {});
        }
        if reply.client.is_modern() && server.parts().get::<tasks::Tasks>().is_some() {
            capabilities.object("extensions", |all| all.object(tasks::EXTENSION, |_| {}));
        }
    });
    result.optional("instructions", server.identity().instructions.as_deref());
}
