//! Makes a module of each Rust block, beside the code for the manifest that came before it.

use std::fmt::Write;
use std::path::{Path, PathBuf};

fn main() {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    println!("cargo::rerun-if-changed=../../README.md\ncargo::rerun-if-changed=../../docs");
    let mut pages: Vec<_> = std::fs::read_dir("../../docs")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    pages.sort();
    let mut code = String::new();
    for page in pages
        .iter()
        .map(PathBuf::as_path)
        .chain([Path::new("../../README.md")])
    {
        let text = std::fs::read_to_string(page).unwrap();
        let stem = page
            .file_stem()
            .unwrap()
            .to_string_lossy()
            .to_lowercase()
            .replace('-', "_");
        let mut tools = String::new();
        // The guides' blocks name their files, and the guides' own tests run them.
        for (number, block) in text.split("\n```").skip(1).step_by(2).enumerate() {
            let name = format!("{stem}_{number}");
            match block.split_once('\n').unwrap() {
                ("yaml", manifest) => {
                    let path = out.join(format!("{name}.yaml"));
                    std::fs::write(&path, manifest).unwrap();
                    toolc_build::Config::new()
                        .deny_warnings()
                        .try_compile(path)
                        .unwrap();
                    tools = format!("mod tools {{ toolc::include_tools!({name:?}); }}");
                    writeln!(code, "mod {name} {{ {tools} }}").unwrap();
                }
                ("rust", example) => {
                    let example = example.replace("mod tools { toolc::include_tools!(); }", "");
                    writeln!(code, "mod {name} {{ {tools}\n{example}\n}}").unwrap();
                }
                _ => {}
            }
        }
    }
    std::fs::write(out.join("manual.rs"), code).unwrap();
}
