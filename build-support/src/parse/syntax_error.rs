//! Puts the parser's first error into words for a policy's author.

use cel::ParseError;

use super::layout::Layout;
use super::{ExprError, too_deep};

const ESCAPES: &str = "close it on the same line, and double any backslash that starts no escape (`'\\\\d'`) \
                       or use a raw string (`r'\\d'`)";

pub(super) fn explain(errors: &[ParseError], source: &str, layout: &Layout) -> ExprError {
    if errors.iter().any(|error| error.msg.contains("Recursion limit of")) {
        return too_deep(&(0..source.len()));
    }
    let Some(error) = errors.first() else { return ExprError::new(&(0..source.len()), "this is not CEL") };
    let start = offset(source, error.pos);
    let Some(first) = source.get(start..).and_then(|rest| rest.chars().next()) else {
        return ends_too_soon(source, layout);
    };
    let word = layout.word_at(start);
    let span = if word.is_empty() { start..start + first.len_utf8() } else { word };
    let text = source.get(span.clone()).unwrap_or_default();
    // The parser's errors are text only, so their opening words are all that tells their kinds apart.
    let opens = |words| error.msg.starts_with(words);
    if opens("Syntax error: token recognition") && matches!(first, '\'' | '"') {
        ExprError::new(&span, "this string is not closed, or holds an unknown escape").help(ESCAPES)
    } else if opens("invalid string") {
        ExprError::new(&span, "this string escapes a code point that Unicode does not have")
            .help("write a character past U+FFFF as `\\U0001F600`, not as a surrogate pair")
    } else if opens("invalid bytes") {
        ExprError::new(&span, "a bytes literal cannot hold a `\\u` escape").help("write each byte as `\\xNN`")
    } else if opens("invalid ") {
        ExprError::new(&span, "this number is out of range for its type")
    } else if opens("reserved identifier") {
        ExprError::new(&span, format!("`{text}` is a reserved word, and cannot name a variable or function"))
            .maybe_help((text == "namespace").then_some("use `request.namespace` or `namespaceObject`"))
    } else if opens("unsupported syntax") {
        ExprError::new(&span, "Kubernetes does not accept field names in backticks").help("write `map['some-key']`")
    } else {
        ExprError::new(&span, format!("unexpected `{text}`")).maybe_help(instead_of(text))
    }
}

fn ends_too_soon(source: &str, layout: &Layout) -> ExprError {
    if let Some(open) = layout.unclosed() {
        return ExprError::new(&(open..open + 1), "this bracket is never closed");
    }
    match layout.end_before(source.len()) {
        0 => ExprError::new(&(0..source.len()), "the expression is empty"),
        end => ExprError::new(&(source.floor_char_boundary(end - 1)..end), "the expression ends too soon")
            .help("an operator needs an operand after it, and each `?` needs its `:`"),
    }
}

/// CEL's spelling of what other languages write as `token`.
fn instead_of(token: &str) -> Option<&'static str> {
    Some(match token {
        "=" => "equality is `==`",
        "and" | "AND" | "&" => "write `&&`",
        "or" | "OR" | "|" => "write `||`",
        "not" | "NOT" => "negate with `!`, as in `!(x in list)`",
        "#" => "a comment starts with `//`",
        ";" => "an expression has no statements: join conditions with `&&`",
        "?" => "a conditional between `?` and `:` needs parentheses",
        "“" | "”" | "‘" | "’" => "use straight quotes",
        "m" | "k" | "M" | "G" | "T" | "Ki" | "Mi" | "Gi" | "Ti" => "write a quantity as `quantity('1Gi')`",
        _ => return None,
    })
}

/// The byte at a line and column, which count from one and in characters.
fn offset(source: &str, (line, column): (isize, isize)) -> usize {
    let before = |position| usize::try_from(position).unwrap_or(0).saturating_sub(1);
    let start: usize = source.split_inclusive('\n').take(before(line)).map(str::len).sum();
    let rest = source.get(start..).unwrap_or_default();
    start + rest.chars().take(before(column)).map(char::len_utf8).sum::<usize>()
}
