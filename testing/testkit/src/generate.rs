//! Seeded values for a JSON Schema: mostly valid ones, and mutations of them.

use fastrand::Rng;
use serde_json::{Map, Value, json};

/// Among them, a match for each pattern in the public tool definitions.
const STRINGS: &[&str] = &[
    "",
    "a",
    "text",
    "5",
    "true",
    "null",
    "[1]",
    "中文 😀",
    "line\n\"two\"",
    "2024-01-31",
    "2024-01-01to2024-02-01",
    "PROJ-12",
    "PROJ",
    "e12",
    "app=web",
    "example.com",
    "2024-02-29T10:00:00Z",
    "123e4567-e89b-12d3-a456-426614174000",
];
const DEEPEST: usize = 12;

pub struct Generator<'a> {
    pub rng: &'a mut Rng,
    pub root: &'a Value,
}

impl Generator<'_> {
    pub fn value(&mut self) -> Value {
        self.fitting(self.root, 0)
    }

    fn pick<'v, T>(&mut self, choices: &'v [T]) -> Option<&'v T> {
        self.rng.choice(choices)
    }

    fn anything(&mut self) -> Value {
        match self.rng.u8(..9) {
            0 => Value::Null,
            1 => json!(self.rng.bool()),
            2 => json!(self.rng.i64(-3..120)),
            3 => json!(f64::from(self.rng.i32(-8..8)) / 2.0),
            4 => json!([]),
            5 => json!({}),
            6 => json!([self.anything()]),
            7 => json!({"key": self.anything()}),
            _ => json!(self.pick(STRINGS)),
        }
    }

    fn fitting(&mut self, schema: &Value, depth: usize) -> Value {
        let list = |keyword: &str| schema[keyword].as_array().map_or(&[][..], Vec::as_slice);
        if depth > DEEPEST {
            return Value::Null;
        } else if let Some(value) = schema.get("const").or(self.pick(list("enum"))) {
            return value.clone();
        }
        let target = schema["$ref"]
            .as_str()
            .and_then(|target| self.root.pointer(target.strip_prefix('#')?));
        let branches = [target, self.pick(list("anyOf")), self.pick(list("oneOf"))];
        let parts: Vec<_> = list("allOf")
            .iter()
            .chain(branches.into_iter().flatten())
            .map(|part| self.fitting(part, depth + 1))
            .collect();
        let kind = self.pick(list("type")).unwrap_or(&schema["type"]).as_str();
        match (kind, parts.last()) {
            (Some("object"), _) => {
                let mut members: Map<_, _> = parts
                    .iter()
                    .filter_map(Value::as_object)
                    .flatten()
                    .map(|(key, value)| (key.clone(), value.clone()))
                    .collect();
                members.extend(self.members(schema, depth));
                Value::Object(members)
            }
            (_, Some(part)) => part.clone(),
            (Some("array"), _) => {
                let least = schema["minItems"].as_u64().unwrap_or(0) as usize;
                let first = schema["items"]
                    .as_array()
                    .map_or(list("prefixItems"), Vec::as_slice);
                (0..least + self.rng.usize(..3))
                    .map(|at| self.fitting(first.get(at).unwrap_or(&schema["items"]), depth + 1))
                    .collect()
            }
            (Some("string"), _) => json!(self.string(schema)),
            (Some(kind @ ("integer" | "number")), _) => {
                let bounds: Vec<_> = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
                    .iter()
                    .filter_map(|key| schema[key].as_f64())
                    .collect();
                let near = self.pick(&bounds).copied().unwrap_or(3.0) as i64 + self.rng.i64(-1..=1);
                if kind == "number" && near.abs() < 1 << 40 && self.rng.bool() {
                    json!(near as f64 + 0.5)
                } else {
                    json!(near)
                }
            }
            (Some("boolean"), _) => json!(self.rng.bool()),
            (Some(_), _) => Value::Null,
            (None, _) => self.anything(),
        }
    }

    fn string(&mut self, schema: &Value) -> String {
        // The validator does not read every pattern that toolc does.
        if schema.get("pattern").is_some()
            && self.rng.u8(..4) > 0
            && let Ok(pattern) = jsonschema::validator_for(&json!({"pattern": schema["pattern"]}))
        {
            let matches: Vec<_> = STRINGS
                .iter()
                .filter(|text| pattern.is_valid(&json!(text)))
                .collect();
            return self
                .pick(&matches)
                .map_or_else(String::new, |text| (**text).to_owned());
        }
        let lengths: Vec<_> = ["minLength", "maxLength"]
            .iter()
            .filter_map(|key| schema[key].as_u64())
            .filter(|length| *length < 5000)
            .collect();
        match self.pick(&lengths) {
            Some(length) => "é".repeat(*length as usize + usize::from(self.rng.u8(..4) == 0)),
            None => self.pick(STRINGS).unwrap().to_string(),
        }
    }

    fn members(&mut self, schema: &Value, depth: usize) -> Map<String, Value> {
        let mut members = Map::new();
        for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
            if schema["required"]
                .as_array()
                .is_some_and(|required| required.contains(&json!(key)))
                || self.rng.u8(..3) == 0
            {
                members.insert(key.clone(), self.fitting(inner, depth + 1));
            }
        }
        if let Some(inner) = schema
            .get("additionalProperties")
            .filter(|inner| **inner != json!(false) && self.rng.bool())
        {
            members.insert("more".to_owned(), self.fitting(inner, depth + 1));
        }
        members
    }

    /// Replaces, removes or adds something, anywhere in the value.
    pub fn mutate(&mut self, value: &mut Value) {
        let choice = self.rng.u8(..8);
        match value {
            Value::Object(members) if choice == 0 || members.is_empty() => {
                drop(members.insert("surprise".to_owned(), self.anything()))
            }
            Value::Object(members) => {
                let key = members
                    .keys()
                    .nth(self.rng.usize(..members.len()))
                    .unwrap()
                    .clone();
                match choice {
                    1 => drop(members.remove(&key)),
                    2 | 3 => members[&key] = self.anything(),
                    _ => self.mutate(&mut members[&key]),
                }
            }
            Value::Array(items) if !items.is_empty() => {
                match (choice, self.rng.usize(..items.len())) {
                    (0, at) => drop(items.remove(at)),
                    (1, at) => items.push(items[at].clone()),
                    (_, at) => self.mutate(&mut items[at]),
                }
            }
            Value::String(text) if choice < 4 => {
                text.push(['x', '\n', '٣', ' '][usize::from(choice)])
            }
            Value::Number(number) if choice < 4 && number.as_f64().unwrap().abs() < 1e12 => {
                *value = json!(
                    number.as_f64().unwrap() + [0.0, 0.5, -1000.0, 100_000.0][usize::from(choice)]
                );
            }
            _ => *value = self.anything(),
        }
    }
}
