//! Parses Rego, in its v0 and its v1 syntax.

mod body;
mod lex;
mod rule;
mod term;

use std::collections::HashSet;

use self::lex::{Class, Token, syntax};
use super::ast::{Import, Module, Span};
use super::source::ModuleError;

/// Later stages recurse over terms, and so does rustc over what they become.
const MAX_DEPTH: usize = 120;
const KEYWORDS: [&str; 10] = ["as", "default", "else", "false", "import", "not", "null", "package", "true", "with"];
/// Keywords in v1, and in v0 once they are imported.
const FUTURE_KEYWORDS: [&str; 4] = ["contains", "every", "if", "in"];

type Parsed<T> = Result<T, ModuleError>;
/// A mistake, and how far the parser had come, which may be past it.
type ParseError = (ModuleError, usize);

/// A text that is valid in both syntaxes means the same in both, so the other is tried if the preferred one fails.
pub(super) fn parse(text: &str, prefers_v1: bool) -> Parsed<Module> {
    Parser::run(text, prefers_v1).or_else(|first| {
        Parser::run(text, !prefers_v1).map_err(|second| if second.1 > first.1 { second.0 } else { first.0 })
    })
}

/// Parses a text in one syntax alone.
pub(super) fn parse_as(text: &str, is_v1: bool) -> Parsed<Module> {
    Parser::run(text, is_v1).map_err(|(mistake, _)| mistake)
}

struct Parser<'t> {
    text: &'t str,
    token: Token,
    /// Of the token before.
    end: usize,
    future: Vec<&'static str>,
    depth: usize,
    /// The offsets at which a body was tried in vain. Trying again at each level of nesting would take exponential time.
    no_bodies: HashSet<usize>,
    v1_import: Option<Span>,
    v0_rule: Option<Span>,
}

impl<'t> Parser<'t> {
    fn run(text: &'t str, is_v1: bool) -> Result<Module, ParseError> {
        let future = if is_v1 { FUTURE_KEYWORDS.into() } else { Vec::new() };
        let token = lex::token(text, 0).map_err(|mistake| (mistake, 0))?;
        let mut parser =
            Parser { text, token, end: 0, future, depth: 0, no_bodies: HashSet::new(), v1_import: None, v0_rule: None };
        parser.module().map_err(|mistake| {
            let reached = mistake.span.start.max(parser.end);
            (mistake, reached)
        })
    }

    fn module(&mut self) -> Parsed<Module> {
        self.expect("package")?;
        let ((package, package_span), mut imports, mut rules) = (self.path()?, Vec::new(), Vec::new());
        while self.token.class != Class::End {
            if self.eat("import")? {
                imports.extend(self.import()?);
            } else if !self.eat(";")? {
                rules.extend(self.rule()?);
            }
        }
        Ok(Module {
            package,
            package_span,
            v1_import: self.v1_import.take(),
            v0_rule: self.v0_rule.take(),
            imports,
            rules,
        })
    }

    fn import(&mut self) -> Parsed<Option<Import>> {
        let (path, span) = self.path()?;
        let alias = if self.eat("as")? { self.word()? } else { path.last().cloned().unwrap_or_default() };
        match &path.iter().map(String::as_str).collect::<Vec<&str>>()[..] {
            ["data" | "input", ..] => return Ok(Some(Import { path, alias, span })),
            ["rego", "v1"] => (self.future, self.v1_import) = (FUTURE_KEYWORDS.into(), Some(span)),
            ["future", "keywords"] => self.future = FUTURE_KEYWORDS.into(),
            ["future", "keywords", "every"] => self.future.extend(["every", "in"]),
            ["future", "keywords", name] if FUTURE_KEYWORDS.contains(name) => {
                self.future.extend(FUTURE_KEYWORDS.into_iter().filter(|keyword| keyword == name));
            }
            _ => {
                return Err(syntax(
                    span,
                    "an import starts with `data` or `input`, or is `rego.v1` or one of `future.keywords`",
                ));
            }
        }
        Ok(None)
    }

    fn path(&mut self) -> Parsed<(Vec<String>, Span)> {
        let name = self.name()?;
        let term = self.keys(name)?;
        Ok((term.dotted().ok_or_else(|| syntax(term.span.clone(), "a path has only names and strings"))?, term.span))
    }

    fn written(&self) -> &'t str {
        self.text.get(self.token.span.clone()).unwrap_or_default()
    }

    fn advance(&mut self) -> Parsed<()> {
        self.resume(self.token.span.end)
    }

    fn resume(&mut self, at: usize) -> Parsed<()> {
        (self.token, self.end) = (lex::token(self.text, at)?, at);
        Ok(())
    }

    /// Whether a sign or a keyword is next.
    fn sees(&self, wanted: &str) -> bool {
        self.written() == wanted && (!FUTURE_KEYWORDS.contains(&wanted) || self.future.contains(&wanted))
    }

    /// Whether a sign is next, with no space before it.
    fn touches(&self, sign: &str) -> bool {
        self.token.span.start == self.end && self.sees(sign)
    }

    fn eat(&mut self, wanted: &str) -> Parsed<bool> {
        if self.sees(wanted) { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn expect(&mut self, wanted: &str) -> Parsed<()> {
        if self.eat(wanted)? { Ok(()) } else { Err(self.unexpected(&format!("`{wanted}`"))) }
    }

    fn word(&mut self) -> Parsed<String> {
        let word = self.written();
        if self.token.class == Class::Word {
            self.advance().map(|()| word.into())
        } else {
            Err(self.unexpected("a name"))
        }
    }

    fn unexpected(&self, expected: &str) -> ModuleError {
        match self.token.class {
            Class::End => {
                syntax(self.end.saturating_sub(1)..self.end, format!("expected {expected}, but the module ends"))
            }
            _ => syntax(
                self.token.span.clone(),
                format!("expected {expected}, not `{}`", self.written().lines().next().unwrap_or_default()),
            ),
        }
    }

    fn deeper(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(syntax(self.token.span.clone(), "the expression nests too deeply"))
        } else {
            Ok(())
        }
    }

    /// Reads what may be a body. If it is none, the parser is where it was.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let (token, end, depth) = (self.token.clone(), self.end, self.depth);
        let result =
            if self.no_bodies.contains(&token.span.start) { Err(self.unexpected("an expression")) } else { read(self) };
        if result.is_err() {
            self.no_bodies.insert(token.span.start);
            (self.token, self.end, self.depth) = (token, end, depth);
        }
        result
    }
}

/// Of two readings that both fail, the one that came further says more.
fn further(first: ModuleError) -> impl FnOnce(ModuleError) -> ModuleError {
    move |second| if second.span.start > first.span.start { second } else { first }
}
