//! A Gatekeeper constraint: data that says where a template applies, with which parameters, and what follows.

use bumpalo::Bump;

use super::read::read_constraint_spec;
use super::schema::{Checker, Schema};
use crate::program::SMALL_INPUT;
use crate::program::binding::{Problem, Scope, Selector, lists};
use crate::values::{Action, EMPTY_MAP, Qualified, Value, with_entry};

/// A constraint, ready for evaluation.
#[derive(Clone, Copy, Debug)]
pub struct Constraint<'a> {
    /// `metadata.name`.
    pub name: &'a str,
    /// `spec.match`.
    pub criteria: Criteria<'a>,
    /// `spec.enforcementAction`, by which Gatekeeper sorts violations.
    pub(crate) enforcement_action: &'a str,
    /// What follows from a violation, by enforcement point.
    pub(crate) actions: [&'a [Action]; 3],
    /// With their defaults; an empty object if there are none.
    pub(crate) parameters: &'a Value<'a>,
    /// The whole object, with those defaults.
    pub(crate) object: &'a Value<'a>,
    pub(crate) is_small: bool,
    /// Why it cannot be used, if a cluster holds it all the same.
    pub(crate) flaw: Option<&'a str>,
}

/// A constraint's `match`.
#[derive(Clone, Copy, Debug)]
pub struct Criteria<'a> {
    /// Groups and kinds. An empty list stands for all, at each level.
    pub kinds: &'a [(&'a [&'a str], &'a [&'a str])],
    pub(crate) scope: Scope,
    pub(crate) name: &'a str,
    pub(crate) namespaces: &'a [&'a str],
    pub(crate) excluded_namespaces: &'a [&'a str],
    pub(crate) labels: Selector<'a>,
    pub(crate) namespace_labels: Option<Selector<'a>>,
    /// Whether it is only for objects that Gatekeeper's expansion makes up, of which there are none here.
    pub(crate) only_generated: bool,
}

/// A constraint, and all that is wrong with it.
pub struct Read<'a> {
    /// If there are problems, it fails every request for its kinds.
    pub constraint: Constraint<'a>,
    /// What a cluster with Gatekeeper would refuse.
    pub problems: Vec<Problem>,
    /// The paths of parameters that the schema does not name.
    pub unknown: Vec<String>,
}

/// Reads a constraint whose template has this schema.
pub fn read_constraint<'a>(object: &'a Value<'a>, schema: Schema<'a>, arena: &'a Bump) -> Read<'a> {
    let ((name, criteria, actions), mut problems) = read_constraint_spec(object, arena);
    let unknown = super::unknown_parameters(object, schema).into_iter().map(|unknown| unknown.field).collect();
    let (mut checker, spec) = (Checker::new(schema, arena), object.at("spec"));
    // Defaults apply only where `parameters` exists, or has a default itself.
    let given = if spec.at("parameters").is_null() { schema.value.at("default") } else { spec.at("parameters") };
    let (mut parameters, mut object) = (&EMPTY_MAP, object);
    if !given.is_null() {
        parameters = arena.alloc(checker.complete(given, schema.value, "spec.parameters", 0));
        object = arena.alloc(with_entry(arena, object, "spec", with_entry(arena, spec, "parameters", *parameters)));
    }
    problems.append(&mut checker.problems);
    let flaw = (!problems.is_empty()).then(|| &*arena.alloc_str(&Problem::listed("constraint", name, &problems)));
    let is_small = object.largest_size() <= SMALL_INPUT;
    let enforcement_action = Some(spec.str_at("enforcementAction")).filter(|given| !given.is_empty()).unwrap_or("deny");
    let constraint = Constraint { name, criteria, enforcement_action, actions, parameters, object, is_small, flaw };
    Read { constraint, problems, unknown }
}

impl Criteria<'_> {
    /// Whether it is for a kind.
    pub fn names(&self, group: &str, kind: &str) -> bool {
        let fits = |listed: &[&str], name| listed.is_empty() || lists(listed, name);
        self.kinds.is_empty() || self.kinds.iter().any(|(groups, kinds)| fits(kinds, kind) && fits(groups, group))
    }

    /// Whether some group's kind of this name may match.
    pub(crate) fn may_name(&self, kind: &str) -> bool {
        self.kinds.is_empty() || self.kinds.iter().any(|(_, kinds)| kinds.is_empty() || lists(kinds, kind))
    }

    /// Whether it asks nothing of an object but its kind.
    pub(crate) fn has_only_kinds(&self) -> bool {
        let Criteria {
            kinds: _,
            scope,
            name,
            namespaces,
            excluded_namespaces,
            labels,
            namespace_labels,
            only_generated,
        } = self;
        *scope == Scope::Any
            && name.is_empty()
            && namespaces.is_empty()
            && excluded_namespaces.is_empty()
            && labels.is_empty()
            && namespace_labels.is_none()
            && !only_generated
    }

    /// Why an object does not match by what Gatekeeper tests after its kind and before its namespace's labels.
    pub(crate) fn mismatch(&self, object: &Value<'_>, home: Home<'_>) -> Option<&'static str> {
        let listed = |globs: &[&str], name| globs.iter().any(|glob| matches_glob(glob, name));
        let (Home::Own(namespace) | Home::In(namespace)) = home;
        let has_home = !matches!(home, Home::In(""));
        if self.scope != Scope::Any
            && (self.scope == Scope::Namespaced) != matches!(home, Home::In(name) if !name.is_empty())
        {
            Some("the scope does not match")
        } else if has_home && !self.namespaces.is_empty() && !listed(self.namespaces, namespace) {
            Some("the namespace is not listed")
        } else if has_home && listed(self.excluded_namespaces, namespace) {
            Some("the namespace is excluded")
        } else {
            (!self.labels.is_empty() && !self.labels.selects(object)).then_some("the labelSelector does not match")
        }
    }

    /// Why it does not match by what Gatekeeper tests last, when a missing Namespace has already been an error.
    pub(crate) fn late_mismatch(&self, object: &Value<'_>) -> Option<&'static str> {
        if !self.name.is_empty() && !self.names_object(object.at("metadata")) {
            Some("the name does not match")
        } else {
            self.only_generated.then_some("it is only for generated objects")
        }
    }

    /// A generated name only starts with `generateName`, so a glob must be open at its end to match that.
    fn names_object(&self, metadata: &Value<'_>) -> bool {
        matches_glob(self.name, metadata.str_at("name"))
            || (self.name.ends_with('*') && matches_glob(self.name, metadata.str_at("generateName")))
    }
}

/// The namespace by which an object is matched.
#[derive(Clone, Copy)]
pub(crate) enum Home<'a> {
    /// It is a Namespace, of this name.
    Own(&'a str),
    /// It is in this one, or in none if the name is empty.
    In(&'a str),
}

impl<'a> Home<'a> {
    pub fn of(object: &Value<'a>, kind: Qualified<'_>, requested: &'a str) -> Self {
        match (kind.group, kind.name, requested) {
            ("", "Namespace", _) => Home::Own(object.at("metadata").str_at("name")),
            (.., "") => Home::In(object.at("metadata").str_at("namespace")),
            _ => Home::In(requested),
        }
    }
}

/// Gatekeeper's globs have a `*` only at their ends.
pub(crate) fn matches_glob(glob: &str, name: &str) -> bool {
    match (glob.strip_prefix('*'), glob.strip_suffix('*')) {
        (Some(rest), Some(_)) => name.contains(rest.strip_suffix('*').unwrap_or(rest)),
        (Some(end), None) => name.ends_with(end),
        (None, Some(start)) => name.starts_with(start),
        (None, None) => name == glob,
    }
}
