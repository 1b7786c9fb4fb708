//! What the server knows of the client of one request.

use super::error::{MISSING_CAPABILITY, RpcError};
use crate::json::kinds::{OBJECT, STRING};
use crate::json::{Node, Object};
use crate::questions::capabilities::Capabilities;
use crate::version::Version;
use crate::{Limits, LogLevel};

pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
pub(super) const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";
const LOG_LEVEL_KEY: &str = "io.modelcontextprotocol/logLevel";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Clone, Copy)]
pub(crate) struct Client {
    pub version: Version,
    pub capabilities: Capabilities,
    /// The least severe log level that the client wants, or `None` if it wants no log messages.
    pub log_level: Option<LogLevel>,
    /// Whether a cache may lie in between, behind checks that the server cannot see.
    pub is_remote: bool,
}

impl Client {
    /// A client that has said nothing of itself yet.
    pub const UNKNOWN: Self = Self {
        version: Version::DEFAULT,
        capabilities: Capabilities(0),
        log_level: Some(LogLevel::Info),
        is_remote: false,
    };

    #[cfg(feature = "http")]
    pub fn remote(version: Version) -> Self {
        Self {
            version,
            is_remote: true,
            ..Self::UNKNOWN
        }
    }

    pub fn is_modern(self) -> bool {
        self.version.is_modern()
    }

    /// Whether an array of messages is a batch that is served. Only 2025-03-26 has them.
    pub fn takes_batch(self, array: Node<'_>, limits: &Limits) -> bool {
        self.version == Version::V2025_03_26
            && (1..=limits.calls_in_flight).contains(&array.items().count())
    }

    /// The client as a request's `_meta` describes it. A legacy client whose `_meta` describes nothing stays as it was.
    pub fn described_by(self, meta: Node<'_>) -> Result<Self, RpcError> {
        if !meta.is(OBJECT) {
            return Err(RpcError::invalid_params("_meta must be an object").malformed());
        }
        let capabilities = meta.get(CAPABILITIES_KEY);
        let Some(named) = meta.get(VERSION_KEY) else {
            let is_legacy = capabilities.is_none() && !self.is_modern();
            return if is_legacy {
                Ok(self)
            } else {
                Err(lacks(VERSION_KEY))
            };
        };
        if !named.is(STRING) {
            return Err(
                RpcError::invalid_params(&format!("{VERSION_KEY} must be a string")).malformed(),
            );
        }
        let version = Version::parse(named.text().as_bytes())
            .ok_or_else(|| RpcError::unsupported_version(&named.excerpt()))?;
        if version.is_modern() && !capabilities.is_some_and(|value| value.is(OBJECT)) {
            return Err(lacks(CAPABILITIES_KEY));
        }
        if !version.is_modern() {
            return Ok(Self { version, ..self });
        }
        let log_level = meta.get(LOG_LEVEL_KEY).map(log_level).transpose()?;
        Ok(Self {
            log_level,
            ..self.declaring(version, capabilities)
        })
    }

    /// The client that has named this revision and these capabilities.
    pub fn declaring(self, version: Version, capabilities: Option<Node<'_>>) -> Self {
        let declared = |key| capabilities?.get(key).filter(|value| value.is(OBJECT));
        let elicitation = declared("elicitation").filter(|_| version >= Version::V2025_06_18);
        let has_mode = |mode| elicitation.is_some_and(|modes| modes.get(mode).is_some());
        let has_forms = has_mode("form") || elicitation.is_some() && !has_mode("url");
        let is_recent = version >= Version::V2025_11_25;
        let known = [
            (Capabilities::FORMS, has_forms),
            (Capabilities::LISTS, has_forms && is_recent),
            (Capabilities::URLS, has_mode("url") && is_recent),
            (Capabilities::SAMPLING, declared("sampling").is_some()),
            (
                Capabilities::SAMPLING_WITH_TOOLS,
                declared("sampling").is_some_and(|sampling| sampling.get("tools").is_some()),
            ),
            (Capabilities::ROOTS, declared("roots").is_some()),
            (
                Capabilities::TASKS,
                version.is_modern()
                    && declared("extensions").is_some_and(|all| all.get(TASKS_EXTENSION).is_some()),
            ),
        ];
        let held = known
            .iter()
            .filter(|capability| capability.1)
            .map(|capability| capability.0);
        Self {
            version,
            capabilities: Capabilities(held.sum()),
            ..self
        }
    }
}

pub(super) fn log_level(name: Node<'_>) -> Result<LogLevel, RpcError> {
    let level = name.as_str().and_then(|name| LogLevel::parse(&name));
    level.ok_or_else(|| RpcError::invalid_params(&format!("{} is no log level", name.excerpt())))
}

pub(super) fn lacks(key: &str) -> RpcError {
    RpcError::invalid_params(&format!("_meta must have {key}")).malformed()
}

pub(super) fn missing_capability(lacking: u8) -> RpcError {
    let lacking = Capabilities(lacking);
    let flags = |object: &mut Object<'_>, members: &[(u8, &'static str)]| {
        for (_, key) in members.iter().filter(|member| lacking.has(member.0)) {
            object.object(key, |_| {});
        }
    };
    let error = RpcError::new(
        MISSING_CAPABILITY,
        "The client lacks a capability that this request needs",
    );
    error.malformed().with_data(|data| {
        data.object("requiredCapabilities", |required| {
            if lacking.has(Capabilities::FORMS) || lacking.has(Capabilities::URLS) {
                required.object("elicitation", |modes| {
                    flags(
                        modes,
                        &[(Capabilities::FORMS, "form"), (Capabilities::URLS, "url")],
                    )
                });
            }
            if lacking.has(Capabilities::SAMPLING) {
                required.object("sampling", |sampling| {
                    flags(sampling, &[(Capabilities::SAMPLING_WITH_TOOLS, "tools")])
                });
            }
            flags(required, &[(Capabilities::ROOTS, "roots")]);
            if lacking.has(Capabilities::TASKS) {
                required.object("extensions", |all| all.object(TASKS_EXTENSION, |_| {}));
            }
        });
    })
}
