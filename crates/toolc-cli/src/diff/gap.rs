//! A way in which one schema refuses what another accepts.

#[derive(PartialEq)]
pub struct Gap {
    pub path: String,
    pub reason: Reason,
}

/// What the second schema asks, and the first does not.
#[derive(PartialEq)]
pub enum Reason {
    Refuses(String),
    Needs(String),
    Required,
    Absent,
    Unknown(String),
}

impl Reason {
    /// `is_narrowing` says that the second schema is the new one.
    pub fn describe(&self, is_narrowing: bool) -> String {
        match (self, is_narrowing) {
            (Self::Refuses(what), true) => format!("no longer allows {what}"),
            (Self::Refuses(what), false) => format!("now allows {what}"),
            (Self::Needs(what), true) => format!("now needs {what}"),
            (Self::Needs(what), false) => format!("no longer needs {what}"),
            (Self::Required, true) => "now required".to_owned(),
            (Self::Required, false) => "no longer required".to_owned(),
            (Self::Absent, true) => "no longer allowed".to_owned(),
            (Self::Absent, false) => "now allowed".to_owned(),
            (Self::Unknown(why), _) => format!("cannot tell, because {why}"),
        }
    }
}

pub fn gap(path: &str, reason: Reason) -> Vec<Gap> {
    vec![Gap {
        path: path.to_owned(),
        reason,
    }]
}
