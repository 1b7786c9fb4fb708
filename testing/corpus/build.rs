//! Turns the public data in `TOOLC_DATA` into manifests, and compiles them with handlers that echo.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use toolc_build::__private::model::{Body, Model, Ty};
use toolc_build::__private::{Compilation, Entry, Node, Report, emit, read_text, yaml};

fn main() {
    println!("cargo::rerun-if-env-changed=TOOLC_DATA");
    let mut corpus = Corpus {
        out: std::env::var_os("OUT_DIR").unwrap().into(),
        ..Corpus::default()
    };
    if let Some(data) = std::env::var_os("TOOLC_DATA").map(PathBuf::from) {
        println!("cargo::rerun-if-changed={}", data.display());
        for (name, file) in files(&data.join("servers")) {
            corpus.server(&name, &file);
        }
        for dialect in ["draft2020-12", "draft7"] {
            corpus.suite(dialect, &data.join("json-schema-suite").join(dialect));
        }
    }
    let Corpus {
        out,
        modules,
        servers,
        refused,
        counts,
    } = corpus;
    let code = format!(
        "{modules}pub const SERVERS: &[Entry] = &[{servers}];\npub const REFUSED: &[(&str, &str)] = &[{refused}];\npub const COUNTS: {counts:?};"
    );
    std::fs::write(
        out.join("corpus.rs"),
        code.replace("COUNTS: Counts", "COUNTS: Counts = Counts"),
    )
    .unwrap();
}

fn parse(text: &str) -> Node {
    yaml::parse(0, text, &mut Report::default()).unwrap()
}

fn files(folder: &Path) -> impl Iterator<Item = (String, Node)> {
    let mut paths: Vec<_> = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths.into_iter().map(|path| {
        (
            path.file_stem().unwrap().to_string_lossy().into_owned(),
            parse(&read_text(&path).unwrap()),
        )
    })
}

#[derive(Debug, Default)]
struct Counts {
    needing_full_schema: usize,
    fields: usize,
    value_fields: usize,
    warnings: usize,
}

#[derive(Default)]
struct Corpus {
    out: PathBuf,
    modules: String,
    servers: String,
    refused: String,
    counts: Counts,
}

fn compile(name: &str, tools: &[Entry], targets: &str) -> Compilation {
    let server = parse(&format!(
        "{{name: {name}, repair: false, targets: [{targets}]}}"
    ));
    let text = Node::map([
        Entry::new("server", server),
        Entry::new("tools", Node::map(tools.to_vec())),
    ])
    .pretty();
    Compilation::new(
        Path::new(name),
        &|path| {
            if path == Path::new(name) {
                Ok(text.clone().into_bytes())
            } else {
                Err(std::io::ErrorKind::NotFound.into())
            }
        },
        &[],
    )
}

impl Corpus {
    fn server(&mut self, name: &str, file: &Node) {
        let tool = |tool: &Node| Entry::new(tool.str("name").unwrap(), tool.without(&["name"]));
        let tools: Vec<_> = file
            .get("tools")
            .unwrap()
            .items()
            .iter()
            .map(tool)
            .collect();
        let compilation = compile(name, &tools, "claude-code");
        let model = self.module(name, &compilation);
        self.counts.warnings += compilation.diagnostics.len();
        std::fs::write(self.out.join(format!("{name}.lints")), compilation.render()).unwrap();
        for tool in model.tools() {
            let roots =
                std::iter::once(tool.input).chain(tool.output.as_ref().map(|output| output.schema));
            self.counts.needing_full_schema += usize::from(
                roots
                    .flat_map(|root| model.reachable(root))
                    .any(|id| model[id].full.is_some()),
            );
        }
        for definition in &model.types {
            let Body::Struct(body) = &definition.body else {
                continue;
            };
            self.counts.fields += body.fields.len();
            self.counts.value_fields += body
                .fields
                .iter()
                .filter(|field| field.ty == Ty::Any)
                .count();
        }
    }

    /// Each group of cases is a tool with one parameter, `value`.
    fn suite(&mut self, dialect: &str, folder: &Path) {
        let mut tools = Vec::new();
        for (file, groups) in files(folder) {
            for (number, group) in groups.items().iter().enumerate() {
                let mut schema = group.get("schema").unwrap().clone();
                if dialect == "draft7" && schema.is_map() {
                    schema = schema.with("$schema", "http://json-schema.org/draft-07/schema#");
                }
                let tool = Entry::new(&format!("{file}_{number}"), parse(&declaration(&schema)));
                let alone = compile("suite", std::slice::from_ref(&tool), "");
                match alone
                    .diagnostics
                    .iter()
                    .find(|diagnostic| diagnostic.is_error)
                {
                    Some(error) => write!(
                        self.refused,
                        "({:?}, {:?}),",
                        format!("{dialect}/{}", tool.key),
                        error.message
                    )
                    .unwrap(),
                    None => tools.push(tool),
                }
            }
        }
        self.module(dialect, &compile(dialect, &tools, ""));
    }

    fn module<'a>(&mut self, name: &str, compilation: &'a Compilation) -> &'a Model {
        assert!(!compilation.has_errors(), "{}", compilation.render());
        let model = compilation.model.as_ref().unwrap();
        let module = name.replace('-', "_");
        std::fs::write(
            self.out.join(format!("{module}.rs")),
            emit::rust(model, &compilation.sources).unwrap(),
        )
        .unwrap();
        let names = emit::Names::new(model, "tools::");
        let handler = |method: toolc_build::__private::model::Method<'_>| {
            let body = if method.operation.output.is_some() {
                "crate::output_or_echo(&_args, _cx)"
            } else {
                "Err(crate::echo(&_args))"
            };
            emit::signature(&names, method, body).unwrap()
        };
        let handlers = model
            .methods(&model.traits[0])
            .map(handler)
            .collect::<String>();
        let name_of_trait = &model.traits[0].name;
        let tools = format!("pub mod tools {{ toolc::include_tools!({module:?}); }}");
        writeln!(
            self.modules,
            "pub mod {module} {{ {tools} impl tools::{name_of_trait} for crate::Echo {{ {handlers} }} }}"
        )
        .unwrap();
        write!(
            self.servers,
            "({name:?}, || {module}::tools::server(Echo)),"
        )
        .unwrap();
        model
    }
}

/// `$dynamicRef` cannot be bundled, so such a case becomes a resource inside a plain input schema.
fn declaration(schema: &Node) -> String {
    if !schema.to_string().contains("$dynamicRef") {
        return format!(
            r#"{{"description": "A case.", "input": {{"value": {{"schema": {schema}}}}}}}"#
        );
    }
    let id = schema.str("$id").unwrap_or("https://example.com/case");
    let input = r#""type": "object", "required": ["value"]"#;
    format!(
        r#"{{"input_schema": {{{input}, "properties": {{"value": {{"$ref": "{id}"}}}}, "$defs": {{"case": {}}}}}}}"#,
        schema.with("$id", id)
    )
}
