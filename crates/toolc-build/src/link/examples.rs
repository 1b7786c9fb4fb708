//! A tool's `examples`, against its input.

use super::sample::Sample;
use crate::diagnostic::Report;
use crate::model::Model;

const EXAMPLE: Sample = Sample {
    name: "example",
    schema: "input",
};

pub(super) fn link(model: &Model, report: &mut Report) {
    for tool in model.tools() {
        for example in &tool.examples {
            EXAMPLE.check(model, tool.input, example, report);
        }
    }
}
