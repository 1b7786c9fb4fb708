//! No manifest makes the compiler panic, or write what is not Rust.
#![no_main]

use std::path::Path;

use toolc_build::__private::{Compilation, emit, view, with_stack};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The part after a NUL is every other file.
    let (manifest, other) = text.split_once('\0').unwrap_or((text, "{}"));
    let path = Path::new("tools.yaml");
    with_stack(|| {
        let compilation = Compilation::new(
            path,
            &|file| Ok(if file == path { manifest } else { other }.into()),
            &[],
        );
        compilation.render();
        if let Some(model) = &compilation.model {
            emit::rust(model, &compilation.sources).unwrap();
            view(model, &|_| true);
        }
    })
    .unwrap();
});
