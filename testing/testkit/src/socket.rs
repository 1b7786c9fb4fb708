//! HTTP written by hand, for requests that no client library would send.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::http::Response;

/// The `host:port` of a URL.
pub fn address(url: &str) -> &str {
    url.split('/').nth(2).expect("a URL")
}

pub struct Socket(pub BufReader<TcpStream>);

impl Socket {
    pub fn open(url: &str) -> Self {
        let stream = TcpStream::connect(address(url)).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        stream.set_nodelay(true).unwrap();
        Self(BufReader::new(stream))
    }

    /// Says whether the server took the bytes.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> bool {
        self.0.get_mut().write_all(bytes.as_ref()).is_ok()
    }

    /// Sends a head with the usual headers. One in `headers` takes their place, or if empty, is left out.
    pub fn head(&mut self, line: &str, headers: &[(&str, &str)]) -> bool {
        let usual = [
            ("host", "localhost"),
            ("accept", "application/json, text/event-stream"),
            ("content-type", "application/json"),
        ];
        let kept = usual
            .iter()
            .filter(|usual| headers.iter().all(|own| own.0 != usual.0));
        let lines = kept.chain(headers).filter(|(_, value)| !value.is_empty());
        let lines: String = lines
            .map(|(name, value)| format!("{name}: {value}\r\n"))
            .collect();
        self.write(format!("{line} HTTP/1.1\r\n{lines}\r\n"))
    }

    pub fn send(&mut self, line: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> bool {
        let length = body.as_ref().len().to_string();
        self.head(line, &[headers, &[("content-length", &length)]].concat()) && self.write(body)
    }

    fn line(&mut self) -> Option<String> {
        let mut line = String::new();
        (self.0.read_line(&mut line).ok()? > 0).then(|| line.trim_end().to_owned())
    }

    /// The status and headers, or `None` if the server hung up.
    pub fn response_head(&mut self) -> Option<Response> {
        let status = self.line()?.split(' ').nth(1)?.parse().ok()?;
        let lines = std::iter::from_fn(|| self.line());
        let headers = lines.map_while(|line| {
            let (name, value) = line.split_once(": ")?;
            Some((name.to_lowercase(), value.to_owned()))
        });
        Some(Response {
            status,
            headers: headers.collect(),
            body: String::new(),
        })
    }

    fn bytes(&mut self, count: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; count];
        self.0.read_exact(&mut bytes).ok().map(|()| bytes)
    }

    /// The next piece of a chunked body. The last is empty.
    pub fn chunk(&mut self) -> Option<Vec<u8>> {
        let size = usize::from_str_radix(&self.line()?, 16).ok()?;
        let chunk = self.bytes(size);
        self.line().and(chunk)
    }

    /// Passes on each message of the response as it arrives, from JSON or an event stream.
    pub fn each_message(&mut self, mut take: impl FnMut(String)) -> Option<()> {
        let head = self.response_head()?;
        let mut text = self.bytes(head.header("content-length").parse().unwrap_or(0))?;
        while head.header("transfer-encoding") == "chunked" {
            text.extend(self.chunk().filter(|chunk| !chunk.is_empty())?);
            if text.ends_with(b"\n\n") {
                let events = String::from_utf8(std::mem::take(&mut text)).unwrap();
                for data in events
                    .lines()
                    .filter_map(|line| line.strip_prefix("data: "))
                {
                    take(data.to_owned());
                }
            }
        }
        (!text.is_empty()).then(|| take(String::from_utf8(text).unwrap()))
    }

    /// The whole response, or `None` if the server hung up before its end.
    pub fn response(&mut self) -> Option<Response> {
        let mut response = self.response_head()?;
        let mut body = self.bytes(response.header("content-length").parse().unwrap_or(0))?;
        while response.header("transfer-encoding") == "chunked" {
            let chunk = self.chunk()?;
            if chunk.is_empty() {
                break;
            }
            body.extend(chunk);
        }
        response.body = String::from_utf8(body).unwrap();
        Some(response)
    }
}
