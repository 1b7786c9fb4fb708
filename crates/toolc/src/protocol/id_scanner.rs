//! Finds the id of a message that is too large or too deep to parse, so that it still gets its reply.

use crate::json::Document;
use crate::json::kinds::{INTEGER, STRING};

const LONGEST_MEMBER: usize = 256;

/// Follows the message's own members, in constant memory. Some clients send the id last.
#[derive(Default)]
pub(crate) struct IdScanner {
    depth: usize,
    in_string: bool,
    escaped: bool,
    /// The start of the top-level member that is being read.
    member: Vec<u8>,
    id: Option<String>,
}

impl IdScanner {
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while let Some((&byte, rest)) = bytes.split_first() {
            bytes = rest;
            let is_kept = self.depth == 1 && self.member.len() < LONGEST_MEMBER;
            if self.in_string {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
                if self.in_string && !self.escaped && !is_kept {
                    bytes = &bytes[memchr::memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len())..];
                }
            } else {
                match byte {
                    b'"' => self.in_string = true,
                    b'{' | b'[' => self.depth += 1,
                    b',' | b'}' if self.depth == 1 => {
                        self.end_member();
                        continue;
                    }
                    b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                    _ => {}
                }
            }
            if is_kept {
                self.member.push(byte);
            }
        }
    }

    fn end_member(&mut self) {
        if self.member.trim_ascii_start().starts_with(br#""id""#)
            && self.member.len() < LONGEST_MEMBER
        {
            let object = format!("{{{}}}", String::from_utf8_lossy(&self.member));
            if let Ok(document) = Document::parse_own(&object) {
                self.id = document
                    .root()
                    .get("id")
                    .filter(|id| id.is(STRING | INTEGER))
                    .map(|id| id.raw().to_owned());
            }
        }
        self.member.clear();
    }

    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }
}
