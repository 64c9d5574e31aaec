//! A template's CEL, as Gatekeeper compiles it. Gatekeeper accepts a template with an expression that does not compile,
//! and that expression gives the compiler's error whenever it is evaluated.

use super::checked::Checked;
use super::server::Section;
use crate::diagnostic::{Code, Diagnostics};
use crate::load::Source;
use crate::parse::ExprError;
use crate::parse::ast::{Expr, ExprKind};

/// Gatekeeper v3.21 has Kubernetes 1.34's libraries for stored expressions, which new policies have from this version.
pub(super) const MINOR: u8 = 35;

/// cel-go reports no more errors than this, and quotes no longer line.
const MAX_ERRORS: usize = 100;
const MAX_QUOTED_BYTES: usize = 16_384;

/// Takes an expression that was checked with all of a policy's inputs, and for a result of any type.
pub(super) fn check(checked: Checked, source: &Source, section: Section, diagnostics: &mut Diagnostics) -> Checked {
    let mut globals = Vec::new();
    find_globals(&checked.expr, &mut Vec::new(), &mut globals);
    if let Some((_, node)) = globals.iter().find(|(name, _)| *name == "namespaceObject") {
        let mistake = ExprError::new(&node.span, "Gatekeeper gives a template no Namespace: this is always null")
            .help("select namespaces with the constraint's `namespaceSelector`");
        diagnostics.push(mistake.at(source, Code::GatekeeperPitfall));
    }
    let effect = match section {
        Section::Message => "this message is never used",
        _ => "this expression is always an error",
    };
    globals.retain(|(name, _)| *name == "authorizer" || (*name == "params" && section != Section::Variable));
    let result = checked.type_of(&checked.expr);
    let why = if let Some((name, node)) = globals.first() {
        let help = match *name {
            "params" => "use `variables.params` for the parameters; only a variable can read the whole constraint",
            _ => "only a ValidatingAdmissionPolicy can ask the authorizer",
        };
        let mistake = ExprError::new(&node.span, format!("Gatekeeper does not declare `{name}` here, so {effect}"));
        diagnostics.push(mistake.help(help).at(source, Code::GatekeeperPitfall));
        let errors =
            globals.iter().take(MAX_ERRORS).map(|(name, node)| undeclared(name, &source.text, node.span.start));
        format!("compilation failed: {}", errors.collect::<Vec<_>>().join("\n"))
    } else if let Err(mistake) = section.check_result(result, &checked.expr.span) {
        let (code, wanted) = match section {
            Section::Message => (Code::GatekeeperPitfall, "string"),
            _ => (Code::GatekeeperRefuses, "bool"),
        };
        diagnostics
            .push(ExprError { message: format!("{}, so {effect}", mistake.message), ..mistake }.at(source, code));
        format!("must evaluate to {wanted} but got {result}")
    } else {
        return checked;
    };
    Checked { compile_error: Some(why), ..super::unknown_value() }
}

/// Collects each identifier that no macro binds, by the first part of its name.
fn find_globals<'e>(expr: &'e Expr, locals: &mut Vec<&'e str>, found: &mut Vec<(&'e str, &'e Expr)>) {
    let bound = match &expr.kind {
        ExprKind::Ident(name) if !locals.contains(&name.as_str()) => {
            return found.push((name.split_once('.').map_or(name, |(first, _)| first), expr));
        }
        ExprKind::Loop(each) => [Some(&each.variable), each.second_variable.as_ref()],
        ExprKind::OptMap { variable, .. } => [Some(variable), None],
        _ => [None, None],
    };
    let outer = locals.len();
    for (position, child) in expr.children().into_iter().enumerate() {
        // A macro's first child is what it runs over.
        if position == 1 {
            locals.extend(bound.into_iter().flatten().map(String::as_str));
        }
        find_globals(child, locals, found);
    }
    locals.truncate(outer);
}

/// cel-go's words for an unknown name at a byte of the text.
fn undeclared(name: &str, text: &str, at: usize) -> String {
    let (before, after) = text.split_at_checked(at).unwrap_or(("", text));
    let (line, start) = (before.split('\n').count(), before.rsplit('\n').next().unwrap_or_default());
    let column = start.chars().count() + 1;
    let error = format!("ERROR: <input>:{line}:{column}: undeclared reference to '{name}' (in container '')");
    let quoted = [start, after.split('\n').next().unwrap_or_default()].concat().replace('\t', " ");
    if quoted.len() > MAX_QUOTED_BYTES {
        return error;
    }
    let dots: String = start.chars().map(|letter| if letter.is_ascii() { '.' } else { '\u{ff0e}' }).collect();
    format!("{error}\n | {quoted}\n | {dots}^")
}
