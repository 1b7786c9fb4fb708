//! Compiles the written manifest, and one of seeded outputs and budgets.

use std::path::PathBuf;

use fastrand::Rng;

fn schema(rng: &mut Rng, depth: usize) -> String {
    match rng.u8(if depth == 0 {
        4..9
    } else if depth > 2 {
        0..4
    } else {
        0..9
    }) {
        0 => "{type: integer}".to_owned(),
        1 | 2 => "{type: string}".to_owned(),
        3 => "{type: string, pattern: '^x*$'}".to_owned(),
        4 | 5 => format!("{{type: array, items: {}}}", schema(rng, depth + 1)),
        6 => format!(
            "{{type: array, minItems: 3, items: {}}}",
            schema(rng, depth + 1)
        ),
        _ => format!(
            "{{type: object, additionalProperties: false, required: [a, b], properties: {{a: {}, b: {}, c: {}}}}}",
            schema(rng, depth + 1),
            schema(rng, depth + 1),
            schema(rng, depth + 1)
        ),
    }
}

fn main() -> std::io::Result<()> {
    let rng = &mut Rng::with_seed(24);
    let mut seeded = "server: {name: seeded, upstream: 'http://127.0.0.1:1'}\ntools:\n".to_owned();
    for number in 0..60 {
        let budget = rng.usize(1000..4000);
        let (name, output) = match number % 3 {
            0 => (
                "paged",
                format!(
                    "page: link, output_schema: {{type: array, items: {}}}",
                    schema(rng, 1)
                ),
            ),
            _ => ("whole", format!("output_schema: {}", schema(rng, 0))),
        };
        seeded += &format!(
            "  {name}_{number}_{budget}: {{description: A tool., http: GET /, budget: {budget}, {output}}}\n"
        );
    }
    let path = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default()).join("seeded.yaml");
    // Written again, it would make cargo run this again.
    if std::fs::read_to_string(&path).ok().as_ref() != Some(&seeded) {
        std::fs::write(&path, seeded)?;
    }
    for path in [path, "manifests/written.yaml".into()] {
        toolc_build::Config::new().deny_warnings().compile(path);
    }
    Ok(())
}
