//! A way in which one schema refuses what another accepts.

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Gap {
    pub spot: Spot,
    pub reason: Reason,
}

/// A place in a value.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Spot {
    /// The shared type that the path starts from. Otherwise it starts from the value in hand.
    pub shared: Option<String>,
    pub path: String,
}

/// What the second schema asks, and the first does not.
#[derive(Clone, PartialEq, Eq, Hash)]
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
        spot: Spot {
            shared: None,
            path: path.to_owned(),
        },
        reason,
    }]
}

/// Gaps in a part of a value, as seen from the whole.
pub fn under(step: &str, mut gaps: Vec<Gap>) -> Vec<Gap> {
    for gap in gaps.iter_mut().filter(|gap| gap.spot.shared.is_none()) {
        gap.spot.path.insert_str(0, step);
    }
    gaps
}
