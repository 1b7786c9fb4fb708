//! What programs that were written against a release can count on.

mod api;
mod manifests;
mod of_1afed82;
mod of_5df11cd;
