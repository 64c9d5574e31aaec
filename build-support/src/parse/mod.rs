//! The `parse` stage: CEL source to a syntax tree.
//!
//! Of the `cel` crate's two parsers this uses the one generated from cel-go's grammar. Its Pratt parser gives no
//! offsets, always expands macros, and accepts text that cel-go refuses, such as `!-a` or a line break in a string.

pub(crate) mod ast;
mod convert;
mod error;
mod layout;
pub(crate) mod macros;
mod syntax_error;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::ast::Expr;
pub(crate) use self::error::ExprError;
use self::layout::Layout;
use crate::check::checked::Expressions;
use crate::diagnostic::{Code, Diagnostics};
use crate::load::Policy;

/// cel-go's limit on the length of an expression, in code points.
const MAX_LENGTH: usize = 100_000;
/// cel-go's limit on nesting. The whole expression is the first level.
const MAX_DEPTH: usize = 250;

/// Parses each expression of a policy. One that is not CEL is reported, and is `None`.
pub(crate) fn parse(policy: &Policy, diagnostics: &mut Diagnostics) -> Expressions<Option<Expr>> {
    Expressions::sources(policy).map(|source| {
        expression(&source.text).map_err(|mistake| diagnostics.push(mistake.at(source, Code::Syntax))).ok()
    })
}

/// Parses one expression. At the limit of nesting, an unoptimised build needs tens of megabytes of stack.
pub(crate) fn expression(source: &str) -> Result<Expr, ExprError> {
    if let Some((start, _)) = source.char_indices().nth(MAX_LENGTH) {
        let error = ExprError::new(&(start..start + 1), format!("the expression is over {MAX_LENGTH} characters long"));
        return Err(error.help("move parts of it into `spec.variables`, or its data into params"));
    }
    let layout = Layout::new(source);
    if let Some(bracket) = layout.first_at_depth(MAX_DEPTH) {
        return Err(too_deep(&(bracket..bracket + 1)));
    }
    // An empty environment has no macros. The crate's limit does not count the outermost level.
    let parser = cel::Env::default().parser().enable_optional_syntax(true).max_recursion_depth(MAX_DEPTH as u16 - 1);
    match parser.parse_with_source_info(source) {
        Ok((root, offsets)) => convert::convert(root, &offsets, &layout),
        Err(failure) => Err(syntax_error::explain(&failure.errors, source, &layout)),
    }
}

fn too_deep(span: &Range<usize>) -> ExprError {
    ExprError::new(span, format!("the expression nests more than {MAX_DEPTH} levels deep"))
        .help("move parts of it into `spec.variables`")
}
