//! For each release, one user's program, twice: on the code that the release generated, and on what
//! today's compiler makes of the same manifests. Nothing in a release's folder may be edited.

pub mod of_1afed82;
pub mod of_5df11cd;
