//! Writes the results of `test` in each format.

mod json;
mod junit;
pub(super) mod text;

use super::results::Results;
use crate::failure::COULD_NOT_RUN;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Junit,
}

/// The results, and what was asked of coverage.
pub(super) struct Report<'r> {
    pub(super) results: &'r Results,
    pub(super) shows_coverage: bool,
    pub(super) minimum: Option<f64>,
}

impl Report<'_> {
    /// Why coverage fails the run, if it does. A filter does not lift the minimum, or it could turn a gate green.
    pub(super) fn shortfall(&self) -> Option<String> {
        let minimum = self.minimum.filter(|minimum| self.results.coverage.percent() < *minimum)?;
        let filtered =
            if self.results.counts().left_out > 0 { "; the cases that --filter left out add nothing" } else { "" };
        Some(format!("coverage is below the minimum of {minimum}%{filtered}"))
    }

    pub(super) fn status(&self) -> u8 {
        let counts = self.results.counts();
        if counts.errors > 0 { COULD_NOT_RUN } else { (counts.failed > 0 || self.shortfall().is_some()).into() }
    }

    pub(super) fn written(&self, format: Format) -> String {
        match format {
            Format::Text => text::cases(self.results) + &text::coverage(self),
            Format::Json => json::lines(self),
            Format::Junit => junit::document(self),
        }
    }
}
