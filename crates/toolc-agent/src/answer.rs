//! Reading the typed answer of a turn.

use toolc::Structured;

use crate::{Error, TurnResult};

impl TurnResult {
    /// The answer that [`Options::answer`](crate::Options::answer) asked for.
    ///
    /// # Errors
    ///
    /// [`Error::NoAnswer`], if the model gave none or it breaks the type's schema.
    pub fn answer<T: Structured>(&self) -> Result<T, Error> {
        let read = match self
            .raw
            .get("structured_output")
            .filter(|output| !output.is_null())
        {
            Some(output) => T::from_answer(&output.to_string()).map_err(|error| error.to_string()),
            None => Err(format!(
                "the turn ended with `{}`, and without one",
                self.subtype
            )),
        };
        read.map_err(|reason| Error::NoAnswer {
            reason,
            result: Box::new(self.clone()),
        })
    }
}
