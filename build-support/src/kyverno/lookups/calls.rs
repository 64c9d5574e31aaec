//! Finds the calls of Kyverno's `resource` library, and the constants that name their resources.

use std::collections::{BTreeSet, HashMap};

use celadmit::__private::{is_dns_label, is_dns_subdomain, regular_plural};
use celadmit_manifest::schema::{Origin, Schemas};

use super::group_of;
use crate::diagnostic::{Code, did_you_mean};
use crate::load::LookedUp;
use crate::parse::ExprError;
use crate::parse::ast::{Expr, ExprKind, Literal};

/// Each function's two spellings. The function table has the first.
const NAMES: [[&str; 2]; 3] = [["Get", "get"], ["List", "list"], ["ToGVR", "toGVR"]];

type Mistake = (ExprError, Code);

/// False only if the text has no lookup.
pub(super) fn may_be_in(text: &str) -> bool {
    text.contains("resource") && NAMES.iter().flatten().any(|name| text.contains(name))
}

#[derive(Clone)]
enum Constant {
    Text(String),
    /// What `ToGVR` gives.
    Resource(LookedUp),
}

pub(super) struct Calls<'c> {
    /// That of a namespaced policy, whose lookups name none.
    namespace: &'c str,
    schemas: &'c Schemas,
    variables: HashMap<String, Option<Constant>>,
    pub(super) found: BTreeSet<LookedUp>,
    pub(super) warnings: Vec<Mistake>,
}

impl<'c> Calls<'c> {
    pub(super) fn new(namespace: &'c str, schemas: &'c Schemas) -> Self {
        Calls { namespace, schemas, variables: HashMap::new(), found: BTreeSet::new(), warnings: Vec::new() }
    }

    pub(super) fn define(&mut self, name: &str, expr: Option<&Expr>) {
        self.variables.insert(format!("variables.{name}"), expr.and_then(|expr| self.constant(expr)));
    }

    fn constant(&self, expr: &Expr) -> Option<Constant> {
        match (&expr.kind, called(expr)) {
            (ExprKind::Literal(Literal::String(text)), _) => Some(Constant::Text(text.clone())),
            (_, Some(("ToGVR", [api_version, kind, ..]))) => {
                Some(Constant::Resource(self.by_kind(self.text(api_version)?, self.text(kind)?)))
            }
            _ => self.variables.get(&expr.qualified_name()?)?.clone(),
        }
    }

    fn text(&self, expr: &Expr) -> Option<String> {
        if let Constant::Text(text) = self.constant(expr)? { Some(text) } else { None }
    }

    fn by_kind(&self, api_version: String, kind: String) -> LookedUp {
        let known = self.schemas.kinds().find(|known| known.group == group_of(&api_version) && known.kind == kind);
        let resource = known.map_or_else(|| regular_plural(&kind), |known| known.resource.clone());
        LookedUp { api_version, resource, kind: Some(kind) }
    }

    fn by_resource(&self, api_version: String, resource: String) -> LookedUp {
        let known = self.schemas.kinds().find(|own| own.group == group_of(&api_version) && own.resource == resource);
        LookedUp { kind: known.map(|known| known.kind.clone()), api_version, resource }
    }

    pub(super) fn visit(&mut self, expr: &mut Expr) -> Result<(), Mistake> {
        expr.children_mut().into_iter().try_for_each(|child| self.visit(child))?;
        let Some((name, args)) = called(expr) else { return Ok(()) };
        let gvr = args.first().and_then(|first| self.constant(first));
        let gvr = if let Some(Constant::Resource(gvr)) = gvr.filter(|_| name != "ToGVR") { Some(gvr) } else { None };
        // How many arguments name the resource.
        let naming = if gvr.is_some() { 1 } else { 2 };
        let text = |arg: &Expr| self.text(arg).ok_or_else(|| computed(arg));
        let lookup = match (gvr, args) {
            (Some(gvr), _) => gvr,
            (None, [api_version, kind, ..]) if name == "ToGVR" => self.by_kind(text(api_version)?, text(kind)?),
            (None, [api_version, resource, ..]) => self.by_resource(text(api_version)?, text(resource)?),
            (None, [only]) if self.text(only).is_none() => return Err(computed(only)),
            (None, _) => return Err(self.wrong_arguments(expr, name)),
        };
        let before_name = naming + usize::from(self.namespace.is_empty());
        let added = match (name, args.len().checked_sub(before_name)) {
            ("ToGVR", _) if args.len() == 2 => Some((2, lookup.resource.clone())),
            ("Get", Some(1)) | ("List", Some(0 | 1)) => {
                (!self.namespace.is_empty()).then(|| (naming, self.namespace.to_owned()))
            }
            _ => return Err(self.wrong_arguments(expr, name)),
        };
        if naming == 2 {
            self.check(expr, &lookup, name == "ToGVR")?;
        }
        self.found.extend((name != "ToGVR").then_some(lookup));
        if let ExprKind::Call { function, target: Some(target), args } = &mut expr.kind {
            // The receiver is only part of the function's name, so the added argument can have its id.
            let (id, span) = (target.id, expr.token.clone());
            *function = name.into();
            if let Some((position, text)) = added {
                args.insert(
                    position,
                    Expr { id, token: span.clone(), span, kind: ExprKind::Literal(Literal::String(text)) },
                );
            }
        }
        Ok(())
    }

    fn check(&mut self, call: &Expr, lookup: &LookedUp, is_by_kind: bool) -> Result<(), Mistake> {
        let LookedUp { api_version, resource, kind } = lookup;
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let refuse = |message: String, help: &str, code| Err((ExprError::new(&call.span, message).help(help), code));
        let (word, name) = kind.as_ref().filter(|_| is_by_kind).map_or(("resource", resource), |kind| ("kind", kind));
        let in_group = || self.schemas.kinds().filter(|known| known.group == group);
        let near = did_you_mean(name, in_group().map(|own| if is_by_kind { &*own.kind } else { &*own.resource }));
        let missing = format!("there is no {word} `{name}` in `{api_version}`");
        if resource.contains('/') {
            let help = "look up the object itself, which holds its `status` and its replicas";
            return refuse(format!("cannot look up the subresource `{resource}`"), help, Code::Unsupported);
        } else if !(group.is_empty() || is_dns_subdomain(group))
            || !is_dns_label(version)
            || !is_dns_subdomain(resource)
        {
            let help = "write an apiVersion such as `apps/v1`, and a resource in the plural such as `deployments`";
            return refuse(missing, near.as_deref().unwrap_or(help), Code::Type);
        } else if group == "admissionregistration.k8s.io" && resource.ends_with("admissionpolicybindings") {
            let help = "celadmit holds only the bindings of its own policies; leave this policy to Kyverno";
            return refuse(format!("cannot look up `{resource}`"), help, Code::Unsupported);
        }
        // A CRD's group must hold a dot, and cannot be one of Kubernetes' own.
        let may_be_custom = group.contains('.') && !in_group().any(|known| known.origin == Origin::BuiltIn);
        let is_known = in_group().any(|known| known.resource == *resource);
        if kind.as_ref().and_then(|kind| self.schemas.find(api_version, kind)).is_none() && (is_known || !may_be_custom)
        {
            let elsewhere = (self.schemas.kinds().find(|known| known.resource == *resource))
                .map(|other| format!("`{}` has the apiVersion `{}`", other.kind, other.api_version()));
            let warning = ExprError::new(&call.span, format!("{missing}, so this finds nothing"));
            self.warnings.push((warning.maybe_help(elsewhere.or(near)), Code::UnknownResource));
        }
        Ok(())
    }

    fn wrong_arguments(&self, call: &Expr, name: &str) -> Mistake {
        let namespace = if self.namespace.is_empty() { ", namespace" } else { "" };
        let form = match name {
            "Get" => format!("(apiVersion, resource{namespace}, name)"),
            "List" => format!("(apiVersion, resource{namespace}), and labels if it is to select"),
            _ => "(apiVersion, kind)".into(),
        };
        let help = (!self.namespace.is_empty()).then_some("a namespaced policy looks only into its own namespace");
        (ExprError::new(&call.span, format!("`resource.{name}` takes {form}")).maybe_help(help), Code::Type)
    }
}

/// The function of the library that a node calls, and its arguments.
fn called(expr: &Expr) -> Option<(&'static str, &[Expr])> {
    let ExprKind::Call { function, target: Some(target), args } = &expr.kind else { return None };
    let [name, _] = NAMES.into_iter().find(|names| names.contains(&function.as_str()))?;
    (target.qualified_name()? == "resource").then_some((name, args))
}

fn computed(arg: &Expr) -> Mistake {
    let error = ExprError::new(&arg.span, "the apiVersion and the resource of a lookup cannot be computed").help(
        "celadmit watches what is looked up, so it must know that ahead; write a string, or a variable that is one, and \
         choose among whole lookups with `?:`",
    );
    (error, Code::Unsupported)
}
