use fastrand::Rng;
use serde_json::{Value, json};
use toolc_testkit::assert_has;
use toolc_testkit::generate::Generator;

use crate::Folder;

const TYPES: &str = "server: {name: s}\ntypes:\n  A: {fields: {k: {const: a}, next: 'A?'}}\n  B: {fields: {k: {const: b}}}\ntools:\n  ";

#[test]
fn changes_are_told_apart() {
    for (old, new, code, said) in [
        (
            "t: {input: {a: A | B}}",
            "t: {input: {a: B | A}}",
            0,
            "no changes",
        ),
        ("t: {}", "u: {}", 1, "breaking: t: removed"),
        (
            "t: {}",
            "t: {rate: 5/s}",
            1,
            "breaking: t: now has the rate 5/s",
        ),
        (
            "t: {rate: 60/m}",
            "t: {rate: 60/h}",
            1,
            "`rate` is tighter: 60/h, from 60/m",
        ),
        ("t: {rate: 60/m}", "t: {rate: 2/s}", 1, "`rate` is tighter"),
        ("t: {rate: 1/s}", "t: {rate: 60/m}", 0, "`rate` is looser"),
        ("t: {rate: 1/s}", "t: {}", 0, "no longer has a rate"),
        (
            "t: {}",
            "u: {aliases: [t]}",
            0,
            "compatible: t: renamed to u",
        ),
        (
            "t: {}",
            "t: {input: {a: 'int?'}}",
            0,
            "compatible: t: input.a: now allowed",
        ),
        (
            "t: {}",
            "t: {input: {a: int}}",
            1,
            "breaking: t: input.a: now required",
        ),
        (
            "t: {input: {a: float}}",
            "t: {input: {a: int}}",
            1,
            "breaking: t: input.a: no longer allows fractions",
        ),
        (
            "t: {input: {a: int}}",
            "t: {input: {a: {type: int, maximum: 5}}}",
            1,
            "input.a: now needs maximum 5",
        ),
        (
            "t: {input: {a: {enum: [x, y]}}}",
            "t: {input: {a: {enum: [x]}}}",
            1,
            "input.a: no longer allows \"y\"",
        ),
        (
            "t: {input: {a: 'list[A | B]'}}",
            "t: {input: {a: 'list[A | int]'}}",
            1,
            "breaking: t: input.a[].k: no longer allows \"b\"",
        ),
        (
            "t: {input_schema: {type: object}}",
            "t: {}",
            1,
            "breaking: t: input.*: no longer allowed",
        ),
        (
            "t: {output: {a: int}}",
            "t: {output: {a: 'int?'}}",
            1,
            "breaking: t: output.a: no longer required",
        ),
        (
            "t: {output: {a: float}}",
            "t: {output: {a: int}}",
            0,
            "compatible: t: output.a: no longer allows fractions",
        ),
        ("t: {output: int}", "t: {}", 1, "the output was removed"),
        (
            "t: {annotations: {readOnlyHint: true}}",
            "t: {}",
            1,
            "no longer read-only",
        ),
        (
            "t: {annotations: {destructiveHint: false}}",
            "t: {}",
            1,
            "now destructive",
        ),
        (
            "t: {input: {a: {type: str, not: {const: x}}}}",
            "t: {input: {a: {type: str, not: {const: y}}}}",
            1,
            "unknown: t: input.a: cannot tell",
        ),
        (
            "t: {input: {a: {type: int, default: 1}}}",
            "t: {input: {a: {type: int, default: 2}}}",
            0,
            "input.a: its default changed",
        ),
    ] {
        let folder = Folder::with(&[
            ("old.yaml", &format!("{TYPES}{old}")),
            ("tools.yaml", &format!("{TYPES}{new}")),
        ]);
        assert_has(&folder.toolc(&["diff", "old.yaml"]).exits(code).out, said);
    }
}

#[test]
fn what_only_a_manifest_says_is_compared_only_between_manifests() {
    let manifest = "server: {name: s, repair: false}\ntools: {t: {aliases: [u], timeout: 1s, input: {city: str}}}";
    let folder = Folder::with(&[("tools.yaml", manifest)]);
    folder.write(
        "listed.json",
        &folder.toolc(&["export", "--target", "mcp"]).exits(0).out,
    );
    for sides in [["listed.json", "tools.yaml"], ["tools.yaml", "listed.json"]] {
        assert_eq!(
            folder.toolc(&["diff", sides[0], sides[1]]).exits(0).out,
            "no changes\n"
        );
    }
    folder.write(
        "new.yaml",
        &manifest
            .replace("1s", "2s")
            .replace("name: s", "name: z")
            .replace("city", "town"),
    );
    assert_eq!(
        folder
            .toolc(&["diff", "tools.yaml", "new.yaml"])
            .exits(1)
            .out
            .lines()
            .collect::<Vec<_>>(),
        [
            "breaking: t: input.town: now required",
            "breaking: t: input.city: no longer allowed",
            "compatible: t: `timeout` changed",
            "compatible: server: `name` changed",
        ]
    );
}

#[test]
fn a_git_revision_brings_its_own_includes() {
    let folder = Folder::with(&[
        ("tools.yaml", "server: {name: s}\ninclude: more/tools.yaml"),
        ("more/tools.yaml", "tools: {t: {}}"),
    ]);
    folder.commit();
    folder.toolc(&["diff", "--against", "HEAD"]).exits(0);
    folder.write("more/tools.yaml", "tools: {}");
    folder.toolc(&["diff", "--against", "HEAD"]).exits(1);
    folder.toolc(&["diff", "--against", "nowhere"]).exits(2);
}

/// Two schemas from one seed differ where `drift` says so.
struct Schemas {
    rng: Rng,
    drift: Rng,
    drifts: bool,
}

impl Schemas {
    fn pick(&mut self, count: usize) -> usize {
        let usual = self.rng.usize(..count);
        if self.drifts && self.drift.u8(..7) == 0 {
            self.drift.usize(..count)
        } else {
            usual
        }
    }

    fn schema(&mut self, depth: usize) -> Value {
        let [a, b] = [(); 2].map(|()| {
            if depth == 0 {
                json!({})
            } else {
                self.schema(depth - 1)
            }
        });
        let n = self.pick(4);
        let flag = self.pick(2) == 0;
        let tagged = |tag: usize, inner: &Value| json!({"type": "object", "required": ["k"], "properties": {"k": {"const": tag}, "a": inner}});
        match self.pick(if depth == 0 { 7 } else { 17 }) {
            0 => json!({"type": if flag { "integer" } else { "number" }, "minimum": n}),
            1 => {
                json!({"type": "number", if flag { "maximum" } else { "exclusiveMaximum" }: n + 1, "multipleOf": ([0.5, 1.0, 2.0, 3.0][n])})
            }
            2 => json!({"type": "string", if flag { "minLength" } else { "maxLength" }: n}),
            3 => json!({"enum": json!(["a", 3, null, true]).as_array().unwrap()[..=n]}),
            4 => json!({"type": (["boolean", "null", "string", "integer"][..=n])}),
            5 => json!({}),
            6 => json!({"type": "array", "items": {"$ref": "#/$defs/all"}, "maxItems": n}),
            7 | 8 => {
                json!({"type": "object", "properties": {"a": a, "b": b}, "required": (["a", "b", "c"][..n]), "additionalProperties": flag})
            }
            9 => {
                json!({"type": "object", "patternProperties": {if flag { "^m" } else { "e$" }: a}, "additionalProperties": b})
            }
            10 => json!({"type": "array", "prefixItems": [a], "items": b, "uniqueItems": flag}),
            11 | 12 => json!({if flag { "anyOf" } else { "oneOf" }: [a, b]}),
            13 => json!({"allOf": [a, b]}),
            14 => json!({"oneOf": [tagged(1, &a), tagged(2 + n / 3, &b)]}),
            15 => json!({"anyOf": [a], "not": b}),
            _ => {
                json!({"type": "object", "properties": {"a": a, "b": b}, "dependentRequired": {"a": (["b", "c", "d"][..n])}})
            }
        }
    }
}

#[test]
fn what_is_called_compatible_accepts_all_that_was_accepted() {
    const PAIRS: u64 = 1500;
    let input = |seed: u64, drifts| {
        let all = Schemas {
            rng: Rng::with_seed(seed),
            drift: Rng::with_seed(!seed),
            drifts,
        }
        .schema(1 + seed as usize % 2);
        json!({"type": "object", "properties": {"v": {"$ref": "#/$defs/all"}}, "required": ["v"], "$defs": {"all": all}})
    };
    let manifest = |drifts| {
        let tools: serde_json::Map<_, _> = (0..PAIRS)
            .map(|seed| {
                (
                    format!("t{seed}"),
                    json!({"input_schema": input(seed, drifts)}),
                )
            })
            .collect();
        json!({"server": {"name": "s"}, "tools": tools}).to_string()
    };
    let said = Folder::with(&[
        ("old.json", &manifest(false)),
        ("new.json", &manifest(true)),
    ])
    .toolc(&["diff", "old.json", "new.json"])
    .exits(1)
    .out;
    let findings = said.lines().filter(|line| !line.starts_with("compatible"));
    let failing: std::collections::HashSet<_> = findings
        .flat_map(|line| line.split([' ', ':', ',', ')']))
        .collect();
    let mut rng = Rng::with_seed(9);
    let mut compatible = 0;
    for (seed, old, new) in (0..PAIRS).map(|seed| (seed, input(seed, false), input(seed, true))) {
        let fails = failing.contains(&*format!("t{seed}"));
        assert!(!fails || old != new, "{old} differs from itself");
        if fails || old == new {
            continue;
        }
        compatible += 1;
        let [before, after] = [&old, &new].map(|schema| jsonschema::validator_for(schema).unwrap());
        let mut generator = Generator {
            rng: &mut rng,
            root: &old,
        };
        for case in 0..100 {
            let mut value = generator.value();
            for _ in 0..case % 3 {
                generator.mutate(&mut value);
            }
            assert!(
                !before.is_valid(&value) || after.is_valid(&value),
                "{value} fits\n{old}\nbut not\n{new}"
            );
        }
    }
    assert!(
        compatible > 100,
        "only {compatible} changed pairs were compatible"
    );
}
