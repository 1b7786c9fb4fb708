//! One of the two things that are compared.

use toolc_build::__private::model::Model;

use crate::import::Origin;

pub struct Side {
    pub model: Model,
    /// Only a manifest says anything of aliases, timeouts, `repair` or the server.
    pub origin: Origin,
}
