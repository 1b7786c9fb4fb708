//! A call's arguments, as a log may show them.

use super::cut;
use crate::json::kinds::{ARRAY, OBJECT};
use crate::json::{Document, Node, Object, write_array};
use crate::tool::spec::{Kind, ToolSpec};

const LONGEST: usize = 2000;
const NESTING: usize = 128;

pub(super) fn to_log(spec: &ToolSpec, sent: &str) -> Option<String> {
    // The arguments of a catalogue's `call_` tool are meant for another tool, whose secret fields are not known here.
    if spec.kind == Kind::Catalog && spec.name.starts_with("call_") {
        return None;
    }
    if spec.secrets.is_empty() {
        return Some(cut(sent, LONGEST));
    }
    // A secret could be anywhere in arguments that are not as the schema says, even if repair can read them.
    let document = Document::parse(sent, NESTING).ok()?;
    spec.input.admit(document.root(), None, |_| Ok(())).ok()?;
    let mut kept = String::new();
    write_without(spec.secrets, document.root(), &mut kept);
    Some(cut(&kept, LONGEST))
}

fn write_without(secrets: &[&str], value: Node<'_>, out: &mut String) {
    if value.is(OBJECT) {
        Object::write(out, |object| {
            for (key, member) in value.members() {
                if !secrets.iter().any(|secret| key.says(secret)) {
                    write_without(secrets, member, object.any_key(&key.text()));
                }
            }
        });
    } else if value.is(ARRAY) {
        write_array(out, value.items(), |out, item| {
            write_without(secrets, item, out)
        });
    } else {
        out.push_str(value.raw());
    }
}
