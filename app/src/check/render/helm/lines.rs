//! Tells which line of a template wrote a rendered line. Helm does not say, so this gives a line only where no other
//! could have written it.

use std::collections::{BTreeMap, BTreeSet};

use super::chart::only;
use super::outline::{self, Line, Text};

/// Each look-up goes through both texts, so longer ones get no lines.
const MAX_LINES: usize = 5_000;

pub(super) struct TemplateLines(Vec<Line>);

impl TemplateLines {
    pub(super) fn of(text: &str) -> Option<Self> {
        is_short(text).then(|| outline::of_template(text).map(TemplateLines))?
    }

    /// The template's line, counted from 1, for the line of a rendered document that is counted from 0.
    pub(super) fn find(&self, document: &str, number: usize) -> Option<usize> {
        let rendered = is_short(document).then(|| outline::of_rendered(document))?;
        let wanted = rendered.iter().find(|line| line.number == number)?;
        let others = self.other_documents(&rendered);
        let lines = || self.0.iter().filter(|line| !others.contains(&line.document));
        let writers = Vec::from_iter(lines().filter(|line| self.writes(line, wanted, &rendered)));
        let expanders = Vec::from_iter(lines().filter(|line| self.expands_to(line, wanted, &rendered)));
        let found = match (&writers[..], &expanders[..]) {
            ([line], []) => line,
            // A line that is always written, and that fits just one rendered line, wrote that one.
            ([line], _) => {
                let first = lines().find(|line| !matches!(line.text, Text::Actions))?;
                only(rendered.iter().filter(|own| self.writes(line, own, &rendered)))?;
                let is_alone = lines().all(|other| other.document == line.document);
                (is_alone && [0, first.branch].contains(&line.branch)).then_some(line)?
            }
            // One at the top could be taken for the writer of any line that was not recognised.
            ([], [line]) if line.parent.is_some() || !matches!(line.text, Text::Actions) => line,
            _ => return None,
        };
        Some(found.number + 1)
    }

    /// The documents of the template whose kind or name cannot be the rendered one.
    fn other_documents(&self, rendered: &[Line]) -> BTreeSet<usize> {
        let mut fits = BTreeMap::new();
        for line in &self.0 {
            let key = match (line.parent.map(|parent| &self.0[parent]), line.text.start()) {
                (None, start) if start.starts_with("kind:") => "kind",
                (Some(parent), start) if parent.depth == 0 && parent.text.start() == "metadata:" => {
                    if start.starts_with("name:") { "name" } else { continue }
                }
                _ => continue,
            };
            let fit = fits.entry((line.document, key)).or_insert(false);
            *fit = *fit || rendered.iter().any(|own| self.writes(line, own, rendered));
        }
        fits.into_iter().filter(|(_, fits)| !fits).map(|((document, _), _)| document).collect()
    }

    /// Whether the two fit, and so do all the lines that they are nested in.
    fn writes<'a>(&'a self, mut line: &'a Line, mut wanted: &'a Line, rendered: &'a [Line]) -> bool {
        // An action at the start of a line may write the dash of a list's item.
        while line.depth / 2 == wanted.depth / 2 && line.text.could_write(&wanted.text) {
            match (line.parent, wanted.parent) {
                (Some(own), Some(other)) => (line, wanted) = (&self.0[own], &rendered[other]),
                (own, other) => return own == other,
            }
        }
        false
    }

    /// Whether the wanted line may be among those that an action of this line writes.
    fn expands_to(&self, line: &Line, wanted: &Line, rendered: &[Line]) -> bool {
        let under = match line.text {
            _ if !line.expands => return false,
            Text::Actions => line.parent.map(|parent| &self.0[parent]),
            _ => Some(line),
        };
        let parent = |line: &Line| line.parent.map(|parent| &rendered[parent]);
        let mut ancestors = std::iter::successors(parent(wanted), |line| parent(line));
        under.is_none_or(|under| ancestors.any(|ancestor| self.writes(under, ancestor, rendered)))
    }
}

fn is_short(text: &str) -> bool {
    text.lines().nth(MAX_LINES).is_none()
}
