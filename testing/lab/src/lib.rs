//! Servers and types that exercise every feature of toolc.

pub mod conformance;
pub mod desk;
pub mod everyday;
pub mod everything;
pub mod lab;
pub mod office;
pub mod planted;

pub mod shapes {
    toolc::include_tools!("shapes");
}

pub mod hazards {
    toolc::include_tools!("hazards");
}

pub mod scoped {
    toolc::include_tools!("scoped");
}

pub mod tangles {
    toolc::include_tools!("tangles");
}
