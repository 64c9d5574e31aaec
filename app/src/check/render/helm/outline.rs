//! Reads a template, or a rendered document, as lines that nest by their indentation.

/// A line that writes something.
pub(super) struct Line {
    /// Counted from 0.
    pub(super) number: usize,
    /// The position of the line that it is nested in.
    pub(super) parent: Option<usize>,
    /// Twice its indentation, and one more for a list's item, which may stand level with its key.
    pub(super) depth: usize,
    pub(super) text: Text,
    /// Which of the file's documents it is in.
    pub(super) document: usize,
    /// Which branch of an `if`, `with` or `range` it is in, or 0.
    pub(super) branch: usize,
    /// Whether it has an action that writes further lines, such as `toYaml`.
    pub(super) expands: bool,
}

pub(super) enum Text {
    Literal(String),
    /// What stands before its first action and after its last.
    Around(String, String),
    /// Actions alone. Without an `indent`, the line counts as at the top, where it may write anything.
    Actions,
}

impl Text {
    pub(super) fn could_write(&self, rendered: &Text) -> bool {
        match (self, rendered) {
            (Text::Literal(own), Text::Literal(text)) => own == text,
            (Text::Around(start, end), Text::Literal(text)) => {
                text.strip_prefix(start.as_str()).is_some_and(|rest| rest.ends_with(end.as_str()))
            }
            _ => false,
        }
    }

    pub(super) fn start(&self) -> &str {
        match self {
            Text::Literal(start) | Text::Around(start, _) => start,
            Text::Actions => "",
        }
    }
}

#[derive(Default)]
struct Outline {
    lines: Vec<Line>,
    /// The positions of the lines that the next may be nested in.
    open: Vec<usize>,
    document: usize,
    /// The branches that are open, and whether each is in a `define`.
    branches: Vec<(usize, bool)>,
    last_branch: usize,
}

pub(super) fn of_rendered(text: &str) -> Vec<Line> {
    let mut outline = Outline::default();
    text.lines().enumerate().for_each(|(number, line)| outline.line(number, &[line], &[]));
    outline.lines
}

/// `None` if an action is not closed.
pub(super) fn of_template(mut text: &str) -> Option<Vec<Line>> {
    let (mut outline, mut number) = (Outline::default(), 0);
    while !text.is_empty() {
        // An action may hold line breaks, and its line goes on after it.
        let (mut literals, mut actions, mut breaks) = (Vec::new(), Vec::new(), 1);
        loop {
            let end = text.match_indices(['\n', '{']).find(|(at, mark)| *mark == "\n" || text[*at..].starts_with("{{"));
            let (literal, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
            literals.push(literal);
            let Some(rest) = rest.strip_prefix("{{") else {
                text = rest.get(1..).unwrap_or_default();
                break;
            };
            let (action, rest) = rest.split_at(action_length(rest)?);
            actions.push(action);
            breaks += action.matches('\n').count();
            text = rest.get(2..)?;
        }
        outline.line(number, &literals, &actions);
        number += breaks;
    }
    Some(outline.lines)
}

/// Finds the `}}` that is in no string or comment.
fn action_length(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    loop {
        at += match bytes.get(at..)? {
            [] => return None,
            [b'}', b'}', ..] => return Some(at),
            [b'/', b'*', ..] => text.get(at + 2..)?.find("*/")? + 4,
            [quote @ (b'"' | b'\'' | b'`'), rest @ ..] => {
                let mut length = 0;
                while rest.get(length)? != quote {
                    length += if rest[length] == b'\\' && *quote != b'`' { 2 } else { 1 };
                }
                length + 2
            }
            _ => 1,
        };
    }
}

impl Outline {
    fn branch(&self) -> (usize, bool) {
        self.branches.last().copied().unwrap_or_default()
    }

    /// Follows an action's effect on the branches. Returns whether it writes.
    fn act(&mut self, action: &str) -> bool {
        let action = action.trim_matches('-').trim();
        let mut words = action.split(|letter: char| letter.is_whitespace() || letter == '(');
        match words.next().unwrap_or_default() {
            "end" => drop(self.branches.pop()),
            word @ ("if" | "with" | "range" | "block" | "define" | "else") => {
                let is_defined = word == "define" || self.branch().1;
                self.branches.truncate(self.branches.len().saturating_sub(usize::from(word == "else")));
                self.last_branch += 1;
                self.branches.push((self.last_branch, is_defined));
            }
            word if word.starts_with('$') => return !word.contains('=') && !matches!(words.next(), Some(":=" | "=")),
            word => return !word.starts_with("/*") && !matches!(word, "fail" | "break" | "continue"),
        }
        false
    }

    /// An action stands between each two of the literals.
    fn line(&mut self, number: usize, literals: &[&str], actions: &[&str]) {
        let (first, last) = (literals.first().unwrap_or(&""), literals.last().unwrap_or(&""));
        let (before, branches_before) = (self.branch(), self.last_branch);
        let writing = Vec::from_iter(actions.iter().filter(|action| self.act(action)));
        let (start, is_blank) = (first.trim(), literals.iter().all(|literal| literal.trim().is_empty()));
        if before.1 || start.starts_with('#') || (is_blank && writing.is_empty()) {
            return;
        }
        if literals.iter().any(|literal| literal.starts_with("---")) {
            self.document += 1;
            return self.open.clear();
        }
        let column = first.len() - first.trim_start().len();
        let is_joined = start.is_empty() && actions.first().is_some_and(|action| action.starts_with('-'));
        let (text, column) = if is_blank || is_joined {
            let indent = writing.iter().find_map(|action| indent(action)).filter(|_| is_blank);
            (Text::Actions, indent.unwrap_or_default())
        } else if actions.is_empty() {
            (Text::Literal(start.into()), column)
        } else {
            (Text::Around(start.into(), last.trim().into()), column)
        };
        let is_actions = matches!(text, Text::Actions);
        let depth = 2 * column + usize::from(start == "-" || start.starts_with("- "));
        // Actions that stand level with a key which has no value write its list.
        let encloses = |line: &Line| match &line.text {
            Text::Literal(key) if is_actions && column > 0 && line.depth == depth => key.ends_with(':'),
            _ => line.depth < depth,
        };
        let level = self.open.iter().rposition(|open| encloses(&self.lines[*open]));
        let parent = level.map(|level| self.open[level]);
        if !is_actions {
            self.open.truncate(level.map_or(0, |level| level + 1));
            self.open.push(self.lines.len());
        }
        let expands = is_actions || writing.iter().any(|action| action.contains("indent") || action.contains("toYaml"));
        let branch = if start.is_empty() && self.last_branch > branches_before { self.last_branch } else { before.0 };
        self.lines.push(Line { number, parent, depth, text, document: self.document, branch, expands });
    }
}

/// The 4 of `… | nindent 4`.
fn indent(action: &str) -> Option<usize> {
    let (_, after) = action.rsplit_once("indent ")?;
    after.trim_start().split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u16>().ok().map(usize::from)
}
