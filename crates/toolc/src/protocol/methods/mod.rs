//! The results of each method, in each era of the protocol.

use crate::json::kinds::{OBJECT, STRING};
use crate::json::{Node, push_string, quoted};
use crate::protocol::jsonrpc::{INVALID_PARAMS, Message, RpcError, UNSUPPORTED_VERSION};
use crate::version::Version;
use crate::{Context, Outcome, Progress, Server};

const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

/// The version that a request names in its `_meta`, if it does.
#[inline]
pub(crate) fn requested_version(request: &Message<'_>) -> Result<Option<Version>, RpcError> {
    request
        .meta
        .map_or(Ok(None), |meta| version_in(meta, request))
}

fn version_in(meta: Node<'_>, request: &Message<'_>) -> Result<Option<Version>, RpcError> {
    let invalid =
        |problem: String| Err(request.refuse(INVALID_PARAMS, format!("Invalid params: {problem}")));

    if !meta.is(OBJECT) {
        return invalid("_meta must be an object".to_owned());
    }
    let Some(named) = meta.get(VERSION_KEY) else {
        return Ok(None);
    };
    if !named.is(STRING) {
        return invalid(format!("{VERSION_KEY} must be a string"));
    }
    let Some(version) = Version::parse(&named.text()) else {
        let mut refusal = request.refuse(UNSUPPORTED_VERSION, "Unsupported protocol version");
        refusal.data = Some(format!(
            r#"{{"supported":{},"requested":{}}}"#,
            Version::all_as_json(),
            named.excerpt()
        ));
        return Err(refusal);
    };
    if version >= Version::V2026_07_28
        && !meta
            .get(CAPABILITIES_KEY)
            .is_some_and(|value| value.is(OBJECT))
    {
        return invalid(format!("_meta must have {CAPABILITIES_KEY}"));
    }
    Ok(Some(version))
}

pub(crate) fn missing_version(request: &Message<'_>) -> RpcError {
    request.refuse(
        INVALID_PARAMS,
        format!("Invalid params: _meta must have {VERSION_KEY}"),
    )
}

/// Writes replies for one server.
pub(crate) struct Methods {
    server: Server,
    info: String,
}

impl Methods {
    pub fn new(server: &Server) -> Self {
        let inner = &server.0;
        let title = inner.title.as_ref().map_or_else(String::new, |title| {
            format!(r#","title":{}"#, quoted(title))
        });
        let info = format!(
            r#"{{"name":{},"version":{}{title}}}"#,
            quoted(&inner.name),
            quoted(&inner.version)
        );
        Self {
            server: server.clone(),
            info,
        }
    }

    fn result(
        &self,
        id: &str,
        version: Version,
        out: &mut String,
        members: impl FnOnce(&mut String),
    ) {
        out.push_str(r#"{"jsonrpc":"2.0","id":"#);
        out.push_str(id);
        out.push_str(r#","result":{"#);
        members(out);
        if version >= Version::V2026_07_28 {
            out.extend([
                r#","resultType":"complete","_meta":{"io.modelcontextprotocol/serverInfo":"#,
                &self.info,
                "}",
            ]);
        }
        out.push_str("}}");
    }

    fn abilities(&self, out: &mut String) {
        out.push_str(r#","capabilities":{"tools":{}}"#);
        if let Some(instructions) = &self.server.0.instructions {
            out.push_str(r#","instructions":"#);
            push_string(out, instructions);
        }
    }

    /// A new build can change the tools at any time, so nothing is promised to stay fresh.
    fn cache_hints(&self, out: &mut String) {
        let scope = if self.server.is_unfiltered() {
            "public"
        } else {
            "private"
        };
        out.extend([r#","ttlMs":0,"cacheScope":""#, scope, "\""]);
    }

    pub fn initialize(&self, id: &str, version: Version, out: &mut String) {
        self.result(id, version, out, |out| {
            out.extend([
                r#""protocolVersion":""#,
                version.name(),
                r#"","serverInfo":"#,
                &self.info,
            ]);
            self.abilities(out);
        });
    }

    pub fn discover(&self, id: &str, out: &mut String) {
        self.result(id, Version::V2026_07_28, out, |out| {
            out.extend([r#""supportedVersions":"#, &Version::all_as_json()]);
            self.abilities(out);
            self.cache_hints(out);
        });
    }

    pub fn ping(&self, id: &str, version: Version, out: &mut String) {
        self.result(id, version, out, |_| {});
    }

    pub fn list(&self, id: &str, version: Version, cx: &Context, out: &mut String) {
        self.result(id, version, out, |out| {
            self.server.write_tools(cx, out);
            if version >= Version::V2026_07_28 {
                self.cache_hints(out);
            }
        });
    }

    pub fn call(&self, id: &str, version: Version, tool: &str, outcome: Outcome, out: &mut String) {
        match outcome.for_caller(tool) {
            Ok(outcome) => self.result(id, version, out, |out| outcome.write_members(version, out)),
            Err(unknown) => RpcError::new(Some(id), INVALID_PARAMS, unknown.0).write(out),
        }
    }
}

pub(crate) fn progress_notification(token: &str, progress: &Progress) -> String {
    let mut out = format!(
        r#"{{"jsonrpc":"2.0","method":"notifications/progress","params":{{"progressToken":{token}"#
    );
    for (key, number) in [("progress", Some(progress.done)), ("total", progress.total)] {
        if let Some(number) = number.filter(|number| number.is_finite()) {
            out.extend([",\"", key, "\":", zmij::Buffer::new().format_finite(number)]);
        }
    }
    if let Some(message) = &progress.message {
        out.push_str(r#","message":"#);
        push_string(&mut out, message);
    }
    out + "}}"
}
