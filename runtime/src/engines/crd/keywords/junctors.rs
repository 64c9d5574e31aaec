//! `anyOf`, `oneOf`, `allOf` and `not`. Nothing inside a branch ratchets by itself.

use std::fmt::{self, Display};

use super::{Name, Score, Walk};
use crate::engines::field_path::Path;
use crate::program::crd::{Junctors, Schema};
use crate::values::Value;
use crate::values::go_quote::Quoted;
use crate::values::validation::CauseReason;

/// What came of trying the branches of a junctor.
#[derive(Default)]
struct Trial<'a> {
    passed: usize,
    /// That of the last branch that passed.
    score: Score,
    /// The first of the failed branches with the highest score.
    nearest: Option<(&'a Schema<'a>, Score)>,
}

impl<'a> Walk<'_, 'a> {
    pub(super) fn junctors(&mut self, junctors: &'a Junctors<'a>, value: &Value<'a>, path: &Path<'_>) -> Score {
        let mut score = 0;
        if !junctors.any_of.is_empty() {
            let trial = self.try_branches(&junctors.any_of, 1, value, path);
            if trial.passed == 0 {
                self.summarise(path, format_args!("must validate at least one schema (anyOf)"));
            }
            score += self.conclude(&trial, value, path);
        }
        if !junctors.one_of.is_empty() {
            const ONLY_ONE: &str = "must validate one and only one schema (oneOf)";
            let trial = self.try_branches(&junctors.one_of, usize::MAX, value, path);
            match trial.passed {
                0 => self.summarise(path, format_args!("{ONLY_ONE}. Found none valid")),
                1 => {}
                count => self.summarise(path, format_args!("{ONLY_ONE}. Found {count} valid alternatives")),
            }
            score += self.conclude(&trial, value, path);
        }
        let mut passed = 0;
        for branch in &junctors.all_of {
            let faults = self.faults;
            score += self.keywords(branch, value, None, path);
            passed += usize::from(self.faults == faults);
        }
        if passed < junctors.all_of.len() {
            let none = if passed == 0 { ". None validated" } else { "" };
            self.summarise(path, format_args!("must validate all the schemas (allOf){none}"));
        }
        if self.try_branches(junctors.not.as_slice(), 1, value, path).passed > 0 {
            self.summarise(path, format_args!("must not validate the schema (not)"));
        }
        score
    }

    /// Tries branches until `enough` have passed. It makes no text, so a valid value costs no allocation.
    fn try_branches(
        &mut self,
        branches: &'a [Schema<'a>],
        enough: usize,
        value: &Value<'a>,
        path: &Path<'_>,
    ) -> Trial<'a> {
        let (faults, was_quiet, mut trial) = (self.faults, self.is_quiet, Trial::default());
        self.is_quiet = true;
        for branch in branches {
            let score = self.keywords(branch, value, None, path);
            if self.faults == faults {
                (trial.passed, trial.score) = (trial.passed + 1, score);
            } else if trial.nearest.is_none_or(|(_, best)| score > best) {
                trial.nearest = Some((branch, score));
            }
            self.faults = faults;
            if trial.passed == enough {
                break;
            }
        }
        self.is_quiet = was_quiet;
        trial
    }

    /// If no branch passed, it reports the faults of the nearest.
    fn conclude(&mut self, trial: &Trial<'a>, value: &Value<'a>, path: &Path<'_>) -> Score {
        match (trial.passed, trial.nearest) {
            (0, Some((_, score))) if self.is_quiet => score,
            (0, Some((branch, _))) => self.keywords(branch, value, None, path),
            (1, _) => trial.score,
            _ => 0,
        }
    }

    /// A junctor's own cause has no field: its path is in the message.
    #[cold]
    fn summarise(&mut self, path: &Path<'_>, demand: fmt::Arguments<'_>) {
        self.fault(&Path::ROOT, CauseReason::Invalid, &"\"\"", format_args!("{} {demand}", QuotedName(path)));
    }
}

struct QuotedName<'p>(&'p Path<'p>);

impl Display for QuotedName<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Quoted(&Name(self.0).to_string()).fmt(out)
    }
}
