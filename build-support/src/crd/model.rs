//! A CRD as the compiler sees it: the schema of each version, and the rules in it.

use celadmit_manifest::document::Document;
use celadmit_manifest::schema::Version;

use super::nodes::Node;
use crate::check::checked::Checked;
use crate::diagnostic::Site;
use crate::load::Source;
use crate::parse::ast::{Expr, ExprKind};

/// A CustomResourceDefinition whose rules have been checked.
pub(crate) struct Crd<'d> {
    pub document: &'d Document,
    pub kubernetes: Version,
    /// Those that have a schema, served or not.
    pub versions: Vec<CrdVersion>,
}

pub(crate) struct CrdVersion {
    pub root: Node,
    /// A node's rules come before those of its children. One whose `rule` is blank or no string is left out.
    pub rules: Vec<Rule>,
}

/// An item of `x-kubernetes-validations`.
pub(crate) struct Rule {
    /// The schema of `self`.
    pub node: Node,
    /// Its JSON pointer in the CRD, by which the runtime finds its code.
    pub pointer: String,
    pub site: Site,
    pub optional_old_self: Option<bool>,
    /// The API server accepts a rule on a value that it hides from rules, and then never runs it.
    pub runs: bool,
    /// `rule`.
    pub test: Expression,
    /// `messageExpression`.
    pub message: Option<Expression>,
}

pub(crate) struct Expression {
    pub source: Source,
    /// `None` if the API server would refuse it. Fields are named as they are written, escapes included.
    pub checked: Option<Checked>,
}

impl Crd<'_> {
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.versions.iter().flat_map(|version| &version.rules)
    }
}

impl Rule {
    /// Whether it is a transition rule. As in the API server, a loop's variable of that name makes it one too.
    pub fn uses_old_self(&self) -> bool {
        fn names_it(expr: &Expr) -> bool {
            matches!(&expr.kind, ExprKind::Ident(name) if name == "oldSelf")
                || expr.children().into_iter().any(names_it)
        }
        self.test.checked.as_ref().is_some_and(|checked| names_it(&checked.expr))
    }
}
