//! Masks many texts without reading every value again for each, as a diff of a large Secret needs.

use std::collections::HashSet;

use super::{RUN, hide_runs, hide_word, redacted};

#[derive(Clone)]
pub(super) struct Index {
    runs: HashSet<[u8; RUN]>,
    /// The values that are shorter than a run.
    words: HashSet<String>,
}

impl Index {
    pub(super) fn of(values: &[String]) -> Self {
        Index {
            runs: values
                .iter()
                .flat_map(|value| value.as_bytes().windows(RUN))
                .flat_map(<[u8; RUN]>::try_from)
                .collect(),
            words: values.iter().filter(|value| value.len() < RUN).cloned().collect(),
        }
    }

    pub(super) fn mask(&self, text: &str) -> String {
        let mut hidden = vec![false; text.len()];
        hide_runs(&mut hidden, text, |run| self.runs.contains(run));
        for range in (0..text.len()).flat_map(|at| (1..RUN).map(move |length| at..at + length)) {
            if text.get(range.clone()).is_some_and(|word| self.words.contains(word)) {
                hide_word(&mut hidden, text, range);
            }
        }
        redacted(text, &hidden)
    }
}
