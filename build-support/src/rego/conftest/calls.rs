//! Rewrites the calls that mean something only under conftest, before names are resolved.

use std::path::Path;

use super::{builtins, metadata, mocks};
use crate::diagnostic::Code;
use crate::rego::ast::{Callee, Kind, Module, Span, Term};
use crate::rego::source::{ModuleError, Source};

/// A call of a built-in that celadmit lacks: the module and the span of the caller's definition, and the error.
pub(in crate::rego) type Lacking = ((usize, Span), ModuleError);

/// Each mistake comes with the position of its module.
pub(in crate::rego) fn rewrite(
    modules: &mut Vec<Module>,
    sources: &mut Vec<Source>,
    mistakes: &mut Vec<(usize, ModuleError)>,
) -> Vec<Lacking> {
    let mut lacking = Vec::new();
    mocks::rewrite(modules, sources);
    let annotations = metadata::read(modules, sources, mistakes);
    for (position, (Module { package, rules, .. }, source)) in modules.iter_mut().zip(sources).enumerate() {
        let Source::File(file) = source else { continue };
        let folder = Path::new(&file.name).parent().unwrap_or(Path::new("")).display().to_string();
        let own =
            Vec::from_iter(rules.iter().map(|rule| rule.path.join(".")).filter(|name| builtins::find(name).is_some()));
        for rule in rules {
            let (path, head) = (rule.path.clone(), rule.span.clone());
            let chain = || metadata::chain(&annotations, (position, head.start), package, &path);
            rule.walk_mut(&mut |term| {
                let Term { span, kind: Kind::Call(callee, arguments) } = term else { return };
                let Callee::Named(name) = callee else { return };
                match name.join(".").as_str() {
                    "rego.metadata.rule" if arguments.is_empty() => {
                        *term = metadata::literal(&metadata::of_rule(&chain()), span)
                    }
                    "rego.metadata.chain" if arguments.is_empty() => *term = metadata::literal(&chain().into(), span),
                    name if !own.iter().any(|own| own == name) => {
                        let Some((builtin, takes_folder)) = builtins::find(name) else { return };
                        if builtins::is_lacking(name) {
                            let message = format!("`{name}` is a built-in that celadmit lacks");
                            let mistake = ModuleError::new(Code::Unsupported, span, message).with_help(
                                "choose the other packages with `--conftest`, and run this one with conftest",
                            );
                            lacking.push(((position, head.clone()), mistake));
                        }
                        *callee = Callee::Builtin(builtin);
                        if takes_folder {
                            arguments.insert(0, Term { span: span.clone(), kind: Kind::Text(folder.clone()) });
                        }
                    }
                    _ => {}
                }
            });
        }
    }
    lacking
}
