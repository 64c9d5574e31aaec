//! Puts the client's errors into words.

use std::error::Error;
use std::fmt;
use std::iter::successors;

use super::feed::UNREADABLE;

/// An error that a host's client has already worded. [`explain`] gives it alone.
#[derive(Debug)]
pub struct Explained(pub String);

impl fmt::Display for Explained {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl Error for Explained {}

/// An error of the client in words, with its causes. It quotes no object.
pub fn explain(error: &(dyn Error + 'static)) -> String {
    let mut text = String::new();
    for cause in successors(Some(error), |&error| error.source()) {
        if let Some(Explained(words)) = cause.downcast_ref() {
            return words.clone();
        }
        match cause.downcast_ref::<kube::Error>() {
            Some(kube::Error::Api(status)) => return format!("{} ({})", status.message.trim_end(), status.code),
            Some(kube::Error::SerdeError(_)) => return UNREADABLE.into(),
            _ if text.contains(&cause.to_string()) => {}
            _ => text.extend([if text.is_empty() { "" } else { ": " }, &cause.to_string()]),
        }
    }
    text
}
