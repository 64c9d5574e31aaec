//! The names that an expression can use, and the result that it must have, by its section of a policy or its place
//! in a CRD.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Refusal;
use super::objects::{self, NAMESPACE, REQUEST, VARIABLES};
use crate::check::checked::Checked;
use crate::diagnostic::did_you_mean;
use crate::functions::{self, Dialect, Type};
use crate::load::PatchType;
use crate::parse::ExprError;

/// The part of a policy or a CRD in which an expression stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    MatchCondition,
    Variable,
    Validation,
    Message,
    AuditAnnotation,
    /// A mutation of that `patchType`.
    ApplyConfiguration,
    /// A mutation of that `patchType`.
    JsonPatch,
    /// A CRD's `rule`.
    Rule,
    /// A CRD's `messageExpression`.
    RuleMessage,
}

impl From<PatchType> for Section {
    fn from(patch_type: PatchType) -> Section {
        match patch_type {
            PatchType::ApplyConfiguration => Section::ApplyConfiguration,
            PatchType::JsonPatch => Section::JsonPatch,
        }
    }
}

impl Section {
    pub(crate) fn is_mutation(self) -> bool {
        matches!(self, Section::ApplyConfiguration | Section::JsonPatch)
    }

    /// Refuses a result that is not exactly of a type that this section takes.
    pub(crate) fn check_result(self, result: &Type, span: &Range<usize>) -> Result<(), ExprError> {
        let (subject, wanted) = match (self, result) {
            (Section::Variable, _)
            | (Section::MatchCondition | Section::Validation | Section::Rule, Type::Bool)
            | (Section::Message | Section::AuditAnnotation | Section::RuleMessage, Type::String)
            | (Section::AuditAnnotation, Type::Null)
            | (Section::ApplyConfiguration, Type::Object("Object")) => return Ok(()),
            (Section::JsonPatch, Type::List(element)) if **element == Type::JSON_PATCH => return Ok(()),
            (Section::ApplyConfiguration, _) => ("an ApplyConfiguration", "`Object`"),
            (Section::JsonPatch, _) => ("a JSONPatch mutation", "`list(JSONPatch)`"),
            (Section::MatchCondition, _) => ("a match condition", "`bool`"),
            (Section::Validation, _) => ("a validation", "`bool`"),
            (Section::Rule, _) => ("a rule", "`bool`"),
            (Section::Message | Section::RuleMessage, _) => ("a message", "`string`"),
            (Section::AuditAnnotation, _) => ("an audit annotation", "`string` or `null`"),
        };
        let remedy = match self {
            Section::MatchCondition | Section::Validation | Section::Rule => "compare it with `== true`",
            _ => "wrap it in `string(...)`",
        };
        let help = match result {
            _ if self == Section::ApplyConfiguration => {
                Some("write the fields to set, as in `Object{spec: Object.spec{replicas: 2}}`".to_owned())
            }
            _ if self == Section::JsonPatch => {
                Some("write a list of operations, as in `[JSONPatch{op: 'remove', path: '/data/a'}]`".to_owned())
            }
            Type::Dyn if matches!(self, Section::Rule | Section::RuleMessage) => Some(remedy.to_owned()),
            Type::Dyn => Some(format!("the API server does not know the types of an object's fields: {remedy}")),
            Type::Optional(_) => Some("give it a default with `.orValue(...)`".to_owned()),
            _ => None,
        };
        Err(ExprError::new(span, format!("{subject} must have type {wanted}, but this is `{result}`")).maybe_help(help))
    }
}

/// What one policy declares, or one rule of a CRD.
pub(crate) struct Environment {
    pub(super) dialect: Dialect,
    /// Every expression of Kyverno's MutatingPolicy can use `variables`, and build what a mutation can.
    pub(super) is_mutating_policy: bool,
    has_params: bool,
    /// A template can use every name in every section. `check::template` then finds what Gatekeeper cannot compile.
    pub(crate) is_template: bool,
    /// The name of each of the policy's variables, defined yet or not.
    announced: BTreeSet<String>,
    /// The variables defined so far; `None` for one that was refused.
    defined: BTreeMap<String, Option<Type>>,
    /// For a rule of a CRD, the types of `self` and `oldSelf`. It has no other names.
    rule: Option<[Type; 2]>,
}

const SUGGESTED: &[&str] = &[
    "object",
    "oldObject",
    "request",
    "namespaceObject",
    "params",
    "variables",
    "authorizer",
    "true",
    "false",
    "null",
];

impl Environment {
    pub(crate) fn new(minor: u8, has_params: bool) -> Environment {
        let (announced, defined) = (BTreeSet::new(), BTreeMap::new());
        let dialect = Dialect::Kubernetes(minor);
        Environment {
            dialect,
            is_mutating_policy: false,
            has_params,
            is_template: false,
            announced,
            defined,
            rule: None,
        }
    }

    /// That of Kyverno's ValidatingPolicy or MutatingPolicy.
    pub(crate) fn of_kyverno(is_mutating_policy: bool) -> Environment {
        Environment { dialect: Dialect::Kyverno, is_mutating_policy, ..Environment::new(0, false) }
    }

    pub(super) fn is_kyverno(&self) -> bool {
        self.dialect == Dialect::Kyverno
    }

    /// That of a CRD's rule on a value of this type.
    pub(crate) fn of_rule(minor: u8, own_type: Type, optional_old_self: bool) -> Environment {
        let old_type = if optional_old_self { Type::optional(own_type.clone()) } else { own_type.clone() };
        Environment { rule: Some([own_type, old_type]), ..Environment::new(minor, false) }
    }

    /// Notes that the policy has this variable. Expressions cannot use it until it is defined.
    pub(crate) fn announce(&mut self, name: &str) {
        self.announced.insert(name.to_owned());
    }

    /// Lets later expressions use a variable. `None` is one whose own mistake has been reported.
    pub(crate) fn define(&mut self, name: &str, value: Option<&Checked>) {
        self.announce(name);
        let known = if self.is_kyverno() { Type::clone } else { as_variable };
        self.defined.insert(name.to_owned(), value.map(|value| known(value.type_of(&value.expr))));
    }

    /// The type of a global name.
    pub(super) fn global(&self, name: &str, section: Section) -> Option<Type> {
        if let Some([own_type, old_type]) = &self.rule {
            return match name {
                "self" => Some(own_type.clone()),
                "oldSelf" => Some(old_type.clone()),
                _ => named_type(name).map(Type::of),
            };
        }
        match name {
            "object" | "oldObject" => Some(Type::Dyn),
            "request" => Some(REQUEST),
            "namespaceObject" => Some(NAMESPACE),
            "variables" if self.is_kyverno() => {
                (section != Section::MatchCondition || self.is_mutating_policy).then_some(VARIABLES)
            }
            _ if self.is_kyverno() => match functions::kyverno_variables().find(|variable| variable.0 == name) {
                Some((_, ty)) => Some(ty),
                None => named_type(name).map(Type::of),
            },
            "params" if self.has_params => Some(Type::Dyn),
            "variables" if (section != Section::MatchCondition || self.is_template) && !self.announced.is_empty() => {
                Some(VARIABLES)
            }
            "authorizer" if section != Section::Message || self.is_template => Type::opaque("Authorizer"),
            "authorizer.requestResource" if section != Section::Message || self.is_template => {
                Type::opaque("ResourceCheck")
            }
            _ => named_type(name).map(Type::of),
        }
    }

    /// The mistake of using `name`, which is neither global nor among `locals`.
    pub(super) fn undeclared(&self, name: &str, span: &Range<usize>, section: Section, locals: &[&str]) -> ExprError {
        let help = match name {
            _ if let Some([own_type, _]) = &self.rule => self.advice_in_rule(name, own_type, locals),
            "params" if self.is_kyverno() => {
                Some("Kyverno's policies have no params: read that object with `resource.Get(...)`".to_owned())
            }
            "authorizer" if self.is_kyverno() => {
                Some("Kyverno's policies have no authorizer: use a ValidatingAdmissionPolicy".to_owned())
            }
            "params" => Some("declare `spec.paramKind` to use `params`".to_owned()),
            "variables" if section == Section::MatchCondition => {
                Some("match conditions cannot use variables".to_owned())
            }
            "variables" => Some("this policy has no `spec.variables`".to_owned()),
            "authorizer" => Some("a `messageExpression` cannot use the authorizer".to_owned()),
            "self" => Some("in a policy, the object is `object`".to_owned()),
            "oldSelf" => Some("in a policy, the stored object is `oldObject`".to_owned()),
            "Object" if section.is_mutation() => Some("read `object`, or build one with `Object{…}`".to_owned()),
            "nil" | "None" => Some("write `null`".to_owned()),
            "spec" | "metadata" | "status" => Some(format!("did you mean `object.{name}`?")),
            _ if self.announced.contains(name) => Some(format!("did you mean `variables.{name}`?")),
            _ if self.is_kyverno() => {
                let globals = SUGGESTED.iter().copied().chain(functions::kyverno_variables().map(|it| it.0));
                did_you_mean(
                    name,
                    globals.filter(|it| !["params", "authorizer"].contains(it)).chain(locals.iter().copied()),
                )
            }
            _ => did_you_mean(name, SUGGESTED.iter().chain(locals).copied()),
        };
        ExprError::new(span, format!("unknown name `{name}`")).maybe_help(help)
    }

    fn advice_in_rule(&self, name: &str, own_type: &Type, locals: &[&str]) -> Option<String> {
        match (name, own_type) {
            (_, Type::Custom(object)) if object.field(name, self.dialect.minor(), &(0..0)).is_ok() => {
                Some(format!("did you mean `self.{name}`?"))
            }
            ("object", _) => Some("in a CRD's rule, the value is `self`".to_owned()),
            ("oldObject", _) => Some("in a CRD's rule, the stored value is `oldSelf`".to_owned()),
            ("request" | "namespaceObject" | "params" | "variables" | "authorizer", _) => {
                Some("a CRD's rule can read only `self` and `oldSelf`".to_owned())
            }
            _ => did_you_mean(name, ["self", "oldSelf", "true", "false", "null"].iter().chain(locals).copied()),
        }
    }

    /// The type of a field of a declared object.
    pub(super) fn field(&self, object: &Type, name: &str, span: &Range<usize>) -> Result<Type, Refusal> {
        if *object == VARIABLES {
            return self.variable(name, span);
        }
        if object.is_object_type() {
            return Ok(Type::Dyn);
        }
        let fields = objects::fields(object);
        if let Some((_, ty)) = fields.iter().find(|field| field.0 == name) {
            return Ok(ty.clone());
        }
        let mut names: Vec<_> = fields.iter().map(|field| field.0).collect();
        names.sort_unstable();
        let help = did_you_mean(name, names.iter().copied())
            .unwrap_or_else(|| format!("its fields are `{}`", names.join("`, `")));
        Err(ExprError::new(span, format!("`{object}` has no field `{name}`")).help(help).into())
    }

    fn variable(&self, name: &str, span: &Range<usize>) -> Result<Type, Refusal> {
        let mistake = match self.defined.get(name) {
            Some(ty) => return ty.clone().ok_or(Refusal::AlreadyReported),
            None if self.announced.contains(name) => {
                ExprError::new(span, format!("the variable `{name}` is not defined yet"))
                    .help("a variable can use only those listed before it")
            }
            None => ExprError::new(span, format!("the policy has no variable `{name}`"))
                .maybe_help(did_you_mean(name, self.announced.iter().map(String::as_str))),
        };
        Err(mistake.into())
    }
}

/// What later expressions know of a variable's type: scalars, lists and maps, and `dyn` for anything else.
fn as_variable(ty: &Type) -> Type {
    match ty {
        Type::Optional(_) | Type::Of(_) | Type::Opaque { .. } | Type::Object(_) | Type::Parameter(_) => Type::Dyn,
        _ => ty.map_parts(as_variable),
    }
}

/// The type that a name denotes. Of the libraries' types, only these two can be named.
fn named_type(name: &str) -> Option<Type> {
    Some(match name {
        "bool" => Type::Bool,
        "int" => Type::Int,
        "uint" => Type::Uint,
        "double" => Type::Double,
        "string" => Type::String,
        "bytes" => Type::Bytes,
        "null_type" => Type::Null,
        "list" => Type::list(Type::Dyn),
        "map" => Type::map(Type::Dyn, Type::Dyn),
        "optional_type" => Type::optional(Type::Dyn),
        "type" => Type::of(Type::Dyn),
        "google.protobuf.Timestamp" => Type::Timestamp,
        "google.protobuf.Duration" => Type::Duration,
        "net.IP" => Type::opaque("Ip")?,
        "net.CIDR" => Type::opaque("Cidr")?,
        _ => return None,
    })
}
