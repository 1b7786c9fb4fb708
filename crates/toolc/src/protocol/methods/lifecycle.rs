//! How a client learns what the server is.

use crate::json::{Node, Object};
use crate::protocol::call::Tasks;
use crate::protocol::client::{Client, TASKS_EXTENSION, log_level};
use crate::protocol::error::RpcError;
use crate::protocol::exchange::{Exchange, Routed};
use crate::protocol::responder::Responder;
use crate::protocol::subscription::{LISTS, list_may_change};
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
    let responder = exchange.responder();
    exchange.answer(|result| {
        result.string("protocolVersion", version.name());
        result.object("serverInfo", |info| responder.server_info(info));
        describe_server(responder, result);
    })?;
    Ok(Routed::Agreed(client))
}

pub(super) fn discover(exchange: Exchange<'_>) -> Result<Routed, RpcError> {
    let responder = exchange.responder();
    exchange.answer(|result| {
        result.strings("supportedVersions", Version::names());
        describe_server(responder, result);
        responder.cache_hints(result);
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

fn describe_server(responder: Responder<'_>, result: &mut Object<'_>) {
    let server = responder.server;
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
        if responder.client.is_modern() && server.parts().get::<Tasks>().is_some() {
            capabilities.object("extensions", |all| all.object(TASKS_EXTENSION, |_| {}));
        }
    });
    result.optional("instructions", server.identity().instructions.as_deref());
}
