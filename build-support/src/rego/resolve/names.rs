//! Replaces the names in one branch of a definition by variables, paths from `input` and `data`, and functions.

use super::rules::Rules;
use super::scopes::{Local, Scopes};
use crate::diagnostic::{Code, did_you_mean};
use crate::rego::ast::{Branch, Callee, Definition, Iteration, Kind, Literal, Module, Span, Statement, Term};
use crate::rego::builtins::{self, BUILTINS, Builtin, CLOCK};
use crate::rego::source::ModuleError;

/// A branch with its own copy of the head. It has no `:=` and no bare `some`.
pub(in crate::rego) struct Resolved {
    pub arguments: Vec<Term>,
    pub body: Vec<Literal>,
    /// The keys of the head, and then its value.
    pub head: Vec<Term>,
    pub locals: Vec<Local>,
}

pub(in crate::rego) fn resolve(
    rules: &Rules<'_>,
    module: &Module,
    definition: &Definition,
    branch: &Branch,
) -> Result<Resolved, Vec<ModuleError>> {
    let mut resolver = Resolver { rules, module, scopes: Scopes::default(), mistakes: Vec::new() };
    let (mut arguments, mut body) = (definition.arguments.clone(), branch.body.clone());
    let mut head: Vec<_> = definition.keys.iter().chain([&branch.value]).cloned().collect();
    resolver.scopes.open();
    let mut named = Vec::new();
    arguments.iter_mut().for_each(|argument| resolver.pattern(argument, &mut named));
    resolver.inside(&mut body, &mut head);
    match resolver.mistakes.is_empty() {
        true => Ok(Resolved { arguments, body, head, locals: resolver.scopes.finish() }),
        false => Err(resolver.mistakes),
    }
}

struct Resolver<'r> {
    rules: &'r Rules<'r>,
    module: &'r Module,
    scopes: Scopes,
    mistakes: Vec<ModuleError>,
}

impl Resolver<'_> {
    /// Resolves what is in the scope that was just opened, and closes it.
    fn inside(&mut self, body: &mut Vec<Literal>, head: &mut [Term]) {
        body.iter_mut().for_each(|literal| self.literal(literal));
        body.retain(|literal| !matches!(literal.statement, Statement::Declare(_)));
        head.iter_mut().for_each(|term| self.term(term));
        self.scopes.close();
    }

    fn literal(&mut self, literal: &mut Literal) {
        for (target, value) in &mut literal.with {
            self.term(value);
            self.target(target);
        }
        let mut named = Vec::new();
        match &mut literal.statement {
            Statement::Holds(term) => match self.output_argument(term) {
                Some(output) => {
                    literal.statement = Statement::Yields(term.clone(), output);
                    self.both_sides(&mut literal.statement);
                }
                None => self.term(term),
            },
            Statement::Unify(..) | Statement::Yields(..) => self.both_sides(&mut literal.statement),
            Statement::Assign(left, right) => {
                self.term(right);
                if !matches!(left.kind, Kind::Name(_) | Kind::Array(_) | Kind::Object(_)) {
                    self.refuse(
                        Code::Syntax,
                        &left.span,
                        "`:=` assigns to a variable, or to an array or object of them",
                    );
                }
                self.pattern(left, &mut named);
                literal.statement = Statement::Unify(left.clone(), right.clone());
            }
            Statement::Declare(names) => names.iter_mut().for_each(|name| self.pattern(name, &mut named)),
            Statement::SomeIn(Iteration { key, value, domain }) => {
                self.term(domain);
                key.iter_mut().chain([value]).for_each(|pattern| self.pattern(pattern, &mut named));
            }
            Statement::Every(Iteration { key, value, domain }, body) => {
                self.term(domain);
                self.scopes.open();
                key.iter_mut().chain([value]).for_each(|pattern| self.pattern(pattern, &mut named));
                self.inside(body, &mut []);
            }
        }
    }

    fn both_sides(&mut self, statement: &mut Statement) {
        if let Statement::Unify(left, right) | Statement::Yields(left, right) = statement {
            self.term(left);
            self.term(right);
        }
    }

    /// Declares the variables of a pattern. One that is `named` already in the same declaration must be equal.
    fn pattern(&mut self, term: &mut Term, named: &mut Vec<String>) {
        match &mut term.kind {
            Kind::Name(name) if name == "_" || !named.contains(name) => {
                named.push(name.clone());
                match self.scopes.declare(name) {
                    Ok(local) => term.kind = Kind::Local(local),
                    Err(before) => {
                        let mistake =
                            ModuleError::new(Code::UnsafeVariable, &term.span, format!("var {name} {before} above"));
                        self.mistakes
                            .push(mistake.with_help("declare a variable once, before its first use; `==` compares"));
                    }
                }
            }
            Kind::Array(items) => items.iter_mut().for_each(|item| self.pattern(item, named)),
            Kind::Object(entries) => {
                for (at, part) in entries.iter_mut().enumerate() {
                    if at % 2 == 0 { self.term(part) } else { self.pattern(part, named) }
                }
            }
            _ => self.term(term),
        }
    }

    fn term(&mut self, term: &mut Term) {
        // Gatekeeper and OPA's server drop `print`, and its arguments may be undefined.
        if matches!(&term.kind, Kind::Call(Callee::Named(name), _) if name == &["print"] && self.function(name).is_none())
        {
            term.kind = Kind::Bool(true);
        }
        term.parts_mut().for_each(|part| self.term(part));
        let span = &term.span;
        match &mut term.kind {
            Kind::Name(name) => {
                term.kind = match (self.scopes.declared(name), self.global(name)) {
                    (Some(local), _) => Kind::Local(local),
                    (None, Some(path)) => from_root(&path, span),
                    (None, None) => Kind::Local(self.scopes.undeclared(name)),
                }
            }
            Kind::Ref(head, keys) => {
                if let Kind::Ref(root, first) = &mut head.kind {
                    keys.splice(..0, std::mem::take(first));
                    *head = root.clone();
                }
            }
            Kind::Comprehension(_, head, body) => {
                self.scopes.open();
                self.inside(body, head);
            }
            Kind::Call(callee, arguments) => match self.callee(callee) {
                Some((found, arity)) if arity == arguments.len() => *callee = found,
                Some((_, arity)) => {
                    let message = format!("`{}` takes {arity} arguments, not {}", written(callee), arguments.len());
                    self.refuse(Code::Type, span, &message.replace(" 1 arguments", " 1 argument"));
                }
                None => self.mistakes.push(unknown_function(&written(callee), span, self.module)),
            },
            _ => {}
        }
    }

    /// The path that a name stands for, from `input` or `data` on.
    fn global(&self, name: &str) -> Option<Vec<String>> {
        if let Some(import) = self.module.imports.iter().rfind(|import| import.alias == name) {
            return Some(import.path.clone());
        } else if matches!(name, "input" | "data") {
            return Some(vec![name.into()]);
        }
        let package: &[String] = &self.module.package;
        let path: Vec<String> = [package, &[name.into()]].concat();
        // A package inside this one is not in scope.
        let is_rule = |node| self.rules.is_defined_in(node, package.len());
        self.rules.find(&path).filter(|node| is_rule(*node)).map(|_| [&["data".into()], &path[..]].concat())
    }

    fn function(&self, name: &[String]) -> Option<usize> {
        let (first, rest) = name.split_first()?;
        let path = [&self.global(first)?[..], rest].concat();
        let node = self.rules.find(path.strip_prefix(&["data".to_owned()])?)?;
        let is_builtin = builtins::find(&name.join(".")).is_some();
        (!self.rules.0[node].definitions.is_empty() && (self.rules.0[node].arity() > 0 || !is_builtin)).then_some(node)
    }

    /// With its arity.
    fn callee(&self, callee: &Callee) -> Option<(Callee, usize)> {
        if let Callee::Builtin(builtin) = callee {
            return Some((callee.clone(), builtin.arity));
        } else if let Callee::Named(name) = callee
            && let Some(node) = self.function(name)
        {
            return Some((Callee::Function(node), self.rules.0[node].arity()));
        }
        builtins::find(&written(callee)).map(|builtin| (Callee::Builtin(builtin), builtin.arity))
    }

    /// Takes the last argument off `f(x, result)`.
    fn output_argument(&self, term: &mut Term) -> Option<Term> {
        let Kind::Call(callee, arguments) = &mut term.kind else { return None };
        (self.callee(callee)?.1 + 1 == arguments.len()).then(|| arguments.pop())?
    }

    fn target(&mut self, target: &mut Term) {
        let path = target.dotted().and_then(|names| {
            let (first, rest) = names.split_first()?;
            Some([&self.global(first)?[..], rest].concat())
        });
        let builtin = target.dotted().and_then(|names| builtins::find(&names.join(".")));
        match (path, builtin) {
            (Some(path), _) => target.kind = from_root(&path, &target.span),
            (None, Some(clock)) if clock.name == CLOCK => target.kind = Kind::Call(Callee::Builtin(clock), Vec::new()),
            (None, _) => self.refuse(
                Code::Unsupported,
                &target.span,
                "`with` can replace only `time.now_ns`, or a constant path under `input` or `data`",
            ),
        }
    }

    fn refuse(&mut self, code: Code, span: &Span, message: &str) {
        self.mistakes.push(ModuleError::new(code, span, message));
    }
}

fn from_root(path: &[String], span: &Span) -> Kind {
    let term = |kind| Term { span: span.clone(), kind };
    let root = if path.first().is_some_and(|root| root == "input") { Kind::Input } else { Kind::Data };
    Kind::Ref(Box::new(term(root)), path.iter().skip(1).map(|key| term(Kind::Text(key.clone()))).collect())
}

fn written(callee: &Callee) -> String {
    match callee {
        Callee::Named(name) => name.join("."),
        Callee::Operator(name) | Callee::Builtin(Builtin { name, .. }) => (*name).into(),
        Callee::Function(_) => String::new(),
    }
}

fn unknown_function(name: &str, span: &Span, module: &Module) -> ModuleError {
    let own = module.rules.iter().filter_map(|rule| rule.path.first()).map(String::as_str);
    let help = match name {
        "http.send" | "external_data" => {
            "a compiled policy calls nothing outside; write a handler in Rust for this".into()
        }
        "parse_config" | "parse_config_file" | "rego.metadata.rule" | "rego.metadata.chain" | "opa.runtime" => {
            "only conftest's rules can call it; `check`, `test` and `lint` take them with `--conftest`".into()
        }
        _ => did_you_mean(name, BUILTINS.iter().map(|builtin| builtin.name).chain(own))
            .unwrap_or_else(|| "the built-ins are listed in docs/rego.md".into()),
    };
    let message = format!("`{name}` is neither a function defined here nor a built-in that celadmit compiles");
    ModuleError::new(Code::Unsupported, &(span.start..span.start + name.len()), message).with_help(help)
}
