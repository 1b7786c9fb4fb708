//! Bounds on a manifest, far above real use, that keep the compiler quick on any input.

/// Bytes in one file.
pub const FILE_SIZE: u64 = 32 << 20;
/// Files reached through `include` and `$ref`.
pub const FILES: usize = 1000;
/// Levels of maps and lists in a file, in a type expression, or in a published schema.
pub const NESTING: usize = 100;
/// What aliases may add to one file, or `extends` to a manifest: a value or 16 bytes of text count as one.
pub const EXPANSION: usize = 1_000_000;
/// The size of one published schema with its types inlined, in the same units.
pub const INLINED: usize = 200_000;
/// As `INLINED`, for all tools together.
pub const INLINED_IN_ALL: usize = 5_000_000;
/// Schemas along one chain of nesting and references.
pub const REFERENCE_DEPTH: usize = 2000;
/// Combinations of branches that one input, output or type may expand to.
pub const SHAPES: usize = 20_000;
/// Uses of generic types with distinct arguments, and the characters in one of them.
pub const INSTANCES: usize = 10_000;
pub const INSTANCE_NAME: usize = 200;
/// The size of a pattern with its repetitions written out.
pub const PATTERN_SIZE: usize = 500_000;

/// Runs `work` on a stack that the deepest input within the limits fits in, on any platform.
pub fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(128 << 20)
            .spawn_scoped(scope, work)?;
        Ok(thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
