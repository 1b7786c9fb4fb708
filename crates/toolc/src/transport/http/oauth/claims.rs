//! From the claims that an issuer vouches for to a caller.

use std::time::Duration;

use reqwest::Url;
use serde_json::Value;

use crate::Caller;
use crate::handler::caller::texts;
use crate::support::seal::now;

pub(super) const EXPIRED: &str = "The token has expired (exp)";
pub(super) const OTHER_ISSUER: &str = "The token's issuer (iss) is not this server's";
pub(super) const NO_ACCESS_TOKEN: &str = "The token's type (typ) is not that of an access token";
/// How far the issuer's clock may be ahead. An expiry gets no such slack.
const SKEW: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) struct ClaimRules {
    pub resource: Url,
    /// The audiences that are accepted beside the resource.
    pub audiences: Vec<String>,
    /// The claims that hold roles. If there are none, `Caller`'s defaults apply.
    pub role_claims: Vec<String>,
}

impl ClaimRules {
    /// The caller, and when its token expires, if it says.
    pub fn caller(
        &self,
        claims: Value,
        token: &str,
    ) -> Result<(Caller, Option<Duration>), &'static str> {
        let time = |name: &str| Duration::try_from_secs_f64(claims[name].as_f64()?.max(0.0)).ok();
        let expiry = time("exp");
        if expiry.is_some_and(|expiry| expiry <= now()) {
            return Err(EXPIRED);
        } else if time("nbf").is_some_and(|start| start > now() + SKEW) {
            return Err("The token is not valid yet (nbf)");
        }
        self.check_audience(&claims)?;
        check_type(&claims)?;
        let subject = claims["sub"].as_str().or(claims["client_id"].as_str());
        let subject = subject.ok_or("The token names no subject (sub or client_id)")?;
        // RFC 9068 has `scope` as text. Entra and Okta have `scp`, as text or a list.
        let scopes =
            texts(claims.get("scope").unwrap_or(&claims["scp"])).flat_map(str::split_whitespace);
        let mut caller = Caller::new(subject)
            .with_scopes(scopes)
            .with_token(token)
            .with_claims(claims);
        for path in &self.role_claims {
            let roles = Vec::from_iter(
                caller
                    .claim(path)
                    .into_iter()
                    .flat_map(texts)
                    .map(str::to_owned),
            );
            caller = caller.with_roles(roles);
        }
        Ok((caller, expiry))
    }

    fn check_audience(&self, claims: &Value) -> Result<(), &'static str> {
        let is_named = |audience: &str| self.audiences.iter().any(|own| own == audience);
        // Clients differ in the case of the host, and in a final slash.
        let is_resource = |audience| {
            Url::parse(audience).is_ok_and(|url| {
                url.as_str().trim_end_matches('/') == self.resource.as_str().trim_end_matches('/')
            })
        };
        match claims.get("aud") {
            Some(listed)
                if texts(listed).any(|audience| is_named(audience) || is_resource(audience)) =>
            {
                Ok(())
            }
            Some(_) => Err("The token's audience (aud) is not this server's resource"),
            // Cognito's access tokens name only their client.
            None if claims["client_id"].as_str().is_some_and(is_named) => Ok(()),
            None => Err("The token has no audience (aud)"),
        }
    }
}

/// Refuses a token that is no access token.
/// An issuer also signs ID and refresh tokens, and with `--audience` those may have the right `aud`.
fn check_type(claims: &Value) -> Result<(), &'static str> {
    // Cognito has the first of these, Keycloak the second, and a reply to an introspection the third.
    let said = ["token_use", "typ", "token_type"]
        .into_iter()
        .filter_map(|name| claims[name].as_str());
    let is_other = |kind: String| {
        [
            "id",
            "id_token",
            "refresh",
            "refresh_token",
            "offline",
            "logout",
        ]
        .contains(&&*kind)
    };
    let is_logout = claims["events"]
        .get("http://schemas.openid.net/event/backchannel-logout")
        .is_some();
    if is_logout || said.map(str::to_ascii_lowercase).any(is_other) {
        return Err(NO_ACCESS_TOKEN);
    }
    Ok(())
}
