//! The examples of the README and the docs. Those that are tests run too.
#![allow(dead_code)]

include!(concat!(env!("OUT_DIR"), "/manual.rs"));
