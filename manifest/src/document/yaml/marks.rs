//! Turns the YAML parser's lines and columns into offsets.

/// The offsets of one document's text. Asking in the order of the text takes linear time, however long its lines.
pub(super) struct Marks<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    /// The last answer: line, column and offset.
    last: (usize, usize, usize),
}

impl<'a> Marks<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        // YAML 1.1 has more line breaks than editors show.
        let breaks = text
            .match_indices(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'])
            .filter(|(at, _): &(usize, &str)| text.get(*at..at + 2) != Some("\r\n"))
            .map(|(at, found): (usize, &str)| at + found.len());
        Self { text, line_starts: std::iter::once(0).chain(breaks).collect(), last: (1, 1, 0) }
    }

    /// The offset that an error's text ends with. The parser names none for the very start.
    pub(super) fn offset_in(&mut self, message: &str) -> usize {
        split(message).map_or(0, |(_, line, column): (&str, usize, usize)| self.offset(line, column))
    }

    /// The offset of a line and column, both counted from 1.
    pub(super) fn offset(&mut self, line: usize, column: usize) -> usize {
        let (from_column, from): (usize, usize) = match self.last {
            (last_line, last_column, offset) if last_line == line && last_column <= column => (last_column, offset),
            _ => (1, self.line_starts.get(line.saturating_sub(1)).copied().unwrap_or(self.text.len())),
        };
        let rest: &str = self.text.get(from..).unwrap_or_default();
        let offset: usize =
            from + rest.chars().take(column.saturating_sub(from_column)).map(char::len_utf8).sum::<usize>();
        self.last = (line, column, offset);
        offset
    }
}

/// The message without its positions, which count from the start of the document and not of the file.
pub(super) fn without_positions(message: &str) -> String {
    let parts: Vec<&str> = message
        .split(", ")
        .map(|part: &str| match (split(part), part.rsplit_once(" at position ")) {
            (Some((before, ..)), _) | (None, Some((before, _))) => before,
            (None, None) => part,
        })
        .collect();
    parts.join(", ")
}

fn split(message: &str) -> Option<(&str, usize, usize)> {
    let (before, position): (&str, &str) = message.rsplit_once(" at line ")?;
    let (line, column): (&str, &str) = position.split_once(" column ")?;
    Some((before, line.parse().ok()?, column.parse().ok()?))
}
