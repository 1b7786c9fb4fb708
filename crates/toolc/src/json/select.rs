//! Takes a part out of a value, or puts one in, as JSON text.

use std::borrow::Cow;

use super::kinds::{ARRAY, NULL};
use super::{Node, Object, write_array};

impl<'a> Node<'a> {
    /// What is at a path such as `user.login`, `data[-1].id` or `labels[].name`.
    pub(crate) fn select(self, path: &str) -> Option<Cow<'a, str>> {
        if path.is_empty() {
            return Some(self.raw().into());
        }
        let Some((index, rest)) = path.strip_prefix('[').and_then(|rest| rest.split_once(']'))
        else {
            let (value, rest) = self.first_step(path.strip_prefix('.').unwrap_or(path))?;
            return value.select(rest);
        };
        // Go writes an empty list as null.
        let items = self.is(ARRAY | NULL).then(|| self.items())?;
        match index {
            "" => {
                let mut list = String::new();
                write_array(&mut list, items, |out, item| {
                    out.push_str(item.select(rest).as_deref().unwrap_or("null"))
                });
                Some(list.into())
            }
            "-1" => items.last()?.select(rest),
            _ => items.clone().nth(index.parse().ok()?)?.select(rest),
        }
    }

    /// The longest key that begins the path wins, so a key such as `@odata.count` needs no escape.
    fn first_step(self, path: &str) -> Option<(Self, &str)> {
        let steps = self.members().filter_map(|(key, value)| {
            let rest = path.strip_prefix(&*key.text())?;
            (rest.len() < path.len() && (rest.is_empty() || rest.starts_with(['.', '['])))
                .then_some((value, rest))
        });
        steps.min_by_key(|(_, rest)| rest.len())
    }

    /// This object with `key` set to `json`, in its old place if it had one, or with no such key.
    pub(crate) fn with_member(self, key: &str, mut json: Option<&str>) -> String {
        Object::text(|object| {
            for (name, value) in self.members() {
                if let Some(value) = if name.says(key) {
                    json.take()
                } else {
                    Some(value.raw())
                } {
                    object.named(&name.text(), value);
                }
            }
            if let Some(json) = json {
                object.named(key, json);
            }
        })
    }
}
