//! Text that a client keeps for the server. It can read such text, and cannot change it.

use std::time::{Duration, SystemTime};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64;
use hmac_sha256::{HMAC, Hash};

/// The first key signs, and any of them verifies, so that keys can be rotated.
pub(crate) struct Keys(Vec<Vec<u8>>);

impl Keys {
    /// With no keys given, it makes one that only this process has.
    pub fn new(keys: &[String]) -> Self {
        let own = || random_id().into_iter().map(String::into_bytes).collect();
        let given = keys.iter().map(|key| key.as_bytes().to_vec());
        Self(if keys.is_empty() {
            own()
        } else {
            given.collect()
        })
    }

    /// `purpose` is not sent, and must be the same to open the text again.
    pub fn seal(&self, purpose: &str, text: &str) -> Option<String> {
        let body = BASE64.encode(text);
        let tag = HMAC::mac(
            digest(&[purpose.as_bytes(), body.as_bytes()]),
            self.0.first()?,
        );
        Some(format!("{body}.{}", BASE64.encode(tag)))
    }

    /// As [`Self::seal`], with half the tag, for text that a model has to copy.
    pub fn seal_short(&self, purpose: &str, text: &str) -> Option<String> {
        let body = BASE64.encode(text);
        let tag = short_tag(self.0.first()?, purpose, &body);
        Some(format!("{body}.{tag}"))
    }

    pub fn open_short(&self, purpose: &str, sealed: &str) -> Option<String> {
        let (body, tag) = sealed.split_once('.')?;
        // Digests are compared, so that the time taken tells nothing of the right tag.
        let is_signer = |key: &&Vec<u8>| {
            digest(&[short_tag(key, purpose, body).as_bytes()]) == digest(&[tag.as_bytes()])
        };
        self.0.iter().find(is_signer)?;
        peek(sealed)
    }

    pub fn open(&self, purpose: &str, sealed: &str) -> Option<String> {
        let (body, tag) = sealed.split_once('.')?;
        let tag: [u8; 32] = BASE64.decode(tag).ok()?.try_into().ok()?;
        let signed = digest(&[purpose.as_bytes(), body.as_bytes()]);
        self.0.iter().find(|key| HMAC::verify(&signed, key, &tag))?;
        peek(sealed)
    }
}

fn short_tag(key: &[u8], purpose: &str, body: &str) -> String {
    BASE64.encode(&HMAC::mac(digest(&[purpose.as_bytes(), body.as_bytes()]), key)[..16])
}

/// The text of something sealed, which anyone may have written.
pub(crate) fn peek(sealed: &str) -> Option<String> {
    String::from_utf8(BASE64.decode(sealed.split_once('.')?.0).ok()?).ok()
}

/// A digest of some parts, which no other parts share.
#[inline(never)]
pub(crate) fn digest(parts: &[&[u8]]) -> String {
    let mut hash = Hash::new();
    for part in parts {
        hash.update(&(part.len() as u64).to_le_bytes()[..]);
        hash.update(*part);
    }
    BASE64.encode(hash.finalize())
}

/// Text that no one can guess, unless the system has no randomness to give.
pub(crate) fn random_id() -> Option<String> {
    let mut bytes = [0; 18];
    getrandom::fill(&mut bytes).ok()?;
    Some(BASE64.encode(bytes))
}

/// The time since 1970, which replicas can compare.
pub(crate) fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
