//! What programs that were written against the release can count on.

mod api;
mod generated;
