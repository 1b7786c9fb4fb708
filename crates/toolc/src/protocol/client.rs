//! What the server knows of the client of one request.

use super::error::RpcError;
use crate::Limits;
use crate::json::Node;
use crate::json::kinds::{OBJECT, STRING};
use crate::version::Version;

pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Clone, Copy)]
pub(crate) struct Client {
    pub version: Version,
    /// Whether a cache may lie in between, behind checks that the server cannot see.
    pub is_remote: bool,
}

impl Client {
    /// One that has said nothing of itself yet.
    pub const UNKNOWN: Self = Self {
        version: Version::DEFAULT,
        is_remote: false,
    };

    #[cfg(feature = "http")]
    pub fn remote(version: Version) -> Self {
        Self {
            version,
            is_remote: true,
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

    /// The client as a request's `_meta` describes it, or else as it was.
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
        Ok(Self { version, ..self })
    }
}

pub(super) fn lacks(key: &str) -> RpcError {
    RpcError::invalid_params(&format!("_meta must have {key}")).malformed()
}
