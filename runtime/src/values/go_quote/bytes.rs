//! Quoted text that need not be UTF-8, since Go's parsers cut their input at any byte.

use std::fmt;

use super::Quoted;

pub(crate) struct QuotedBytes<'t>(pub &'t [u8]);

impl fmt::Display for QuotedBytes<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Ok(text) = str::from_utf8(self.0) {
            return Quoted(text).fmt(out);
        }
        out.write_str("\"")?;
        for chunk in self.0.utf8_chunks() {
            let quoted = Quoted(chunk.valid()).to_string();
            out.write_str(&quoted[1..quoted.len() - 1])?;
            chunk.invalid().iter().try_for_each(|byte| write!(out, "\\x{byte:02x}"))?;
        }
        out.write_str("\"")
    }
}
