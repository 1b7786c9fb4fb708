//! Sends a request to the provider, and tries again where the vendors' own clients do.

use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use serde_json::Value;
use toolc_build::__private::Node;
use ureq::http::{HeaderMap, HeaderValue, Uri};

use super::api::Api;

const MOST_ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// A local model on a CPU can take minutes.
const TIMEOUT: Duration = Duration::from_secs(600);
/// A shorter key is not redacted: it is a placeholder for a local server, and may be an ordinary word of the reply.
const SHORTEST_KEY: usize = 8;

pub struct Provider {
    api: Api,
    agent: ureq::Agent,
    pub url: String,
    /// The variable that holds the key, and the key.
    key: (&'static str, Option<String>),
    is_vendor: bool,
}

/// Why an attempt failed, and how long to wait if another is worth making.
struct Failure(String, Option<Duration>);

fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Provider {
    pub fn new(api: Api, base_url: Option<&str>, connections: usize) -> anyhow::Result<Self> {
        let (url_variable, vendor, path, keys): (_, _, _, &[_]) = match api {
            Api::Anthropic => (
                "ANTHROPIC_BASE_URL",
                "https://api.anthropic.com",
                "/v1/messages",
                &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
            ),
            Api::Openai => (
                "OPENAI_BASE_URL",
                "https://api.openai.com/v1",
                "/chat/completions",
                &["OPENAI_API_KEY"],
            ),
        };
        let base = base_url
            .map(str::to_owned)
            .or_else(|| variable(url_variable));
        let base = base.as_deref().unwrap_or(vendor).trim_end_matches('/');
        let url = format!("{base}{path}");
        let parsed = url
            .parse::<Uri>()
            .ok()
            .filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
        let parsed = parsed.context("the base URL must start with http:// or https://")?;
        ensure!(
            !base.contains(['@', '?']),
            "the base URL takes no password or query; put the key in {}",
            keys[0]
        );
        let host = parsed.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback = host == "localhost"
            || host
                .parse()
                .is_ok_and(|address: IpAddr| address.is_loopback());
        let key = keys
            .iter()
            .map(|name| (*name, variable(name)))
            .find(|key| key.1.is_some())
            .unwrap_or((keys[0], None));
        ensure!(
            key.1.iter().all(|key| HeaderValue::from_str(key).is_ok()),
            "{} has a character that no header can hold",
            key.0
        );
        // A redirect could carry the key to another host.
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(connections)
            .max_idle_connections_per_host(connections)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback))
            .timeout_global(Some(TIMEOUT));
        Ok(Self {
            api,
            agent: config.build().into(),
            url,
            key,
            is_vendor: base == vendor,
        })
    }

    /// The body of the reply, or what went wrong. Neither holds the key.
    pub fn send(&self, body: &str) -> Result<Value, String> {
        if self.is_vendor && self.key.1.is_none() {
            return Err(format!("{} is not set", self.key.0));
        }
        let mut attempts = 1;
        loop {
            match self.attempt(body, FIRST_PAUSE * (1 << (attempts - 1))) {
                Ok(reply) => return Ok(reply),
                Err(Failure(_, Some(pause)))
                    if attempts < MOST_ATTEMPTS && pause <= LONGEST_PAUSE =>
                {
                    std::thread::sleep(pause)
                }
                Err(Failure(cause, _)) => return Err(cause),
            }
            attempts += 1;
        }
    }

    fn attempt(&self, body: &str, usual_pause: Duration) -> Result<Value, Failure> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if self.api == Api::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        request = match &self.key {
            ("ANTHROPIC_API_KEY", Some(key)) => request.header("x-api-key", key),
            (_, Some(key)) => request.header("authorization", format!("Bearer {key}")),
            (_, None) => request,
        };
        let broken = |error: ureq::Error| {
            Failure(
                format!("no reply came from {}: {error}", self.url),
                Some(usual_pause),
            )
        };
        let mut response = request.send(body).map_err(broken)?;
        let mut text = response.body_mut().read_to_string().map_err(broken)?;
        if let Some(key) = self.key.1.as_ref().filter(|key| key.len() >= SHORTEST_KEY) {
            text = text.replace(key, "[redacted]");
        }
        let (status, reply) = (
            response.status(),
            serde_json::from_str::<Value>(&text).unwrap_or_default(),
        );
        if status.is_success() && self.api.read(&reply).is_some() {
            return Ok(reply);
        }
        let may_retry = match response.headers().get("x-should-retry") {
            Some(advice) => advice == "true",
            None => matches!(status.as_u16(), 408 | 409 | 429 | 500..),
        };
        let pause = may_retry.then(|| asked_pause(response.headers()).unwrap_or(usual_pause));
        let said = reply["error"]["message"].as_str().unwrap_or(&text);
        // A 401's message may quote parts of the key, so it is not passed on.
        let said = match status.as_u16() {
            401 => format!("check {}", self.key.0),
            _ => Node::from(String::from_iter(said.chars().take(300)).trim()).to_string(),
        };
        let what = if status.is_success() {
            ", with no reply of this API"
        } else if status == 404 && said == "\"\"" {
            " (an OpenAI --base-url ends in /v1, and an Anthropic one does not)"
        } else {
            ""
        };
        Err(Failure(
            format!("{} answered {}{what}: {said}", self.url, status.as_u16()),
            pause,
        ))
    }
}

fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let duration =
        |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    let until = || {
        httpdate::parse_http_date(text("retry-after")?)
            .ok()?
            .duration_since(SystemTime::now())
            .ok()
    };
    duration("retry-after-ms", 0.001)
        .or_else(|| duration("retry-after", 1.0))
        .or_else(until)
}
