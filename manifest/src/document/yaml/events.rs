//! libyaml's events with their offsets in the file, and its errors in words that say what to do.

use std::io::{BufReader, Chain, Read};
use std::ops::Range;

use libyaml_safer::{Encoding, Error, EventData, Parser};

use super::input::Input;
use crate::document::ErrorKind;
use crate::document::error::ParseError;

pub(super) struct Event {
    pub(super) data: EventData,
    pub(super) range: Range<usize>,
}

pub(super) struct Events<'a> {
    pub(super) input: &'a Input<'a>,
    /// Where the last event ended. A block ends where the next token starts.
    pub(super) end: usize,
    /// It decodes all that its reader offers at four bytes a character, so the text is offered in blocks.
    parser: Parser<BufReader<Chain<&'a [u8], &'a [u8]>>>,
}

impl<'a> Events<'a> {
    pub(super) fn new(input: &'a Input<'a>) -> Self {
        // kubectl ends the last line, which a block scalar there shows.
        let ending = if input.text.ends_with('\n') { "" } else { "\n" };
        let mut parser = Parser::new();
        parser.set_encoding(Encoding::Utf8);
        parser.set_input(BufReader::new(input.text.as_bytes().chain(ending.as_bytes())));
        Events { input, end: input.range.start, parser }
    }

    pub(super) fn next(&mut self) -> Result<Event, ParseError> {
        let event = self.parser.parse().map_err(|error| self.fault(&error))?;
        let range = self.input.offset(event.start_mark.index)..self.input.offset(event.end_mark.index);
        self.end = range.end;
        Ok(Event { data: event.data, range })
    }

    /// No message quotes the text, which may be a Secret's.
    fn fault(&self, error: &Error) -> ParseError {
        let Input { file, range, .. } = self.input;
        let own = file.get(range.clone()).unwrap_or_default();
        let at = match error.problem_mark() {
            Some(mark) => self.input.offset(mark.index),
            None => range.start + own.find(is_forbidden).unwrap_or(0),
        };
        // A fault at the end of the text would otherwise be shown on the next document's first line.
        let at = at.min(range.start + own.trim_end().len());
        let found = error.problem_mark().and_then(|mark| file.get(self.input.offset(mark.index)..)?.chars().next());
        let problem = match (error.problem(), error.context(), found) {
            ("found character that cannot start any token", _, Some(found)) => match found {
                '\t' => "a tab cannot indent; use spaces".to_owned(),
                '`' => "a backtick cannot start a value; quote it, or remove the Markdown fence".to_owned(),
                _ => format!("{found:?} cannot start a value; quote it"),
            },
            (_, Some("while scanning a tag" | "while parsing a tag"), _) => {
                "a value that starts with `!` is read as a tag; quote it".to_owned()
            }
            (problem, Some(context), _) => format!("{problem}, {context}"),
            (problem, None, _) => problem.to_owned(),
        };
        ParseError { at, kind: ErrorKind::Yaml(problem) }
    }
}

fn is_forbidden(character: char) -> bool {
    matches!(character, '\u{fffe}' | '\u{ffff}')
        || (character.is_control() && !matches!(character, '\t' | '\n' | '\r' | '\u{85}'))
}
