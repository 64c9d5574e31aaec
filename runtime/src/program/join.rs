//! Makes one program of two, or says why they cannot be one.
//!
//! What it gives is never freed, since the runtime takes a program as `'static`.

use std::collections::BTreeMap;

use bumpalo::Bump;

use super::gatekeeper::{CONSTRAINTS, is_config_or_sync_set};
use super::{Embedded, Policy, Program, split_api_version};
use crate::decoding::decode_json;
use crate::values::{Error, Value};

const MUTATING_BINDING: &str = "MutatingAdmissionPolicyBinding";

/// What one set brings to a join.
pub(crate) struct Side<'s> {
    pub program: &'static Program,
    pub mutating: &'s [&'static Policy],
    pub mutating_bindings: &'static [&'static str],
    /// The kinds of its templates' constraints, if it has Rego.
    pub constraint_kinds: Option<Vec<&'static str>>,
}

/// Two programs that have been found to fit together. Nothing is kept for good until [`Joined::keep`].
pub(crate) struct Joined {
    programs: [&'static Program; 2],
    bindings: Vec<&'static str>,
    #[cfg_attr(not(feature = "mutation"), expect(dead_code, reason = "there is none without a mutating policy"))]
    pub mutating_bindings: Vec<&'static str>,
    objects: Vec<&'static str>,
    definitions: Vec<&'static str>,
}

pub(crate) fn clash(why: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot join the policy sets: {why}"))
}

/// Refuses a name that stands in both lists.
pub(crate) fn distinct<'n>(what: &str, names: impl Iterator<Item = &'n str>) -> Result<(), Error> {
    let mut names = Vec::from_iter(names);
    names.sort_unstable();
    match names.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(clash(format_args!("both have the {what} {:?}", pair[0]))),
        None => Ok(()),
    }
}

/// Kyverno's kinds and namespaces each have their own names.
fn distinct_policies<'p>(stem: &str, policies: impl Iterator<Item = &'p &'static Policy>) -> Result<(), Error> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for policy in policies.filter(|policy| !policy.is_generated()) {
        names.entry(policy.kyverno.map(|kyverno| kyverno.namespace)).or_default().push(policy.name);
    }
    names.into_iter().try_for_each(|(namespace, names)| {
        let kind = match namespace {
            None => format!("{stem}AdmissionPolicy"),
            Some("") => format!("{stem}Policy"),
            Some(_) => format!("Namespaced{stem}Policy"),
        };
        distinct(&kind, names.into_iter())
    })
}

impl Joined {
    pub fn new(a: &Side<'_>, b: &Side<'_>) -> Result<Self, Error> {
        let (arena, programs) = (Bump::new(), [a.program, b.program]);
        distinct_policies("Validating", programs.iter().flat_map(|program| program.policies))?;
        distinct_policies("Mutating", a.mutating.iter().chain(b.mutating))?;
        let definitions = merge(&arena, programs.map(|program| program.definitions.to_vec()), Same::IsKept)?;
        let objects = merge(&arena, programs.map(|program| program.embedded.objects.to_vec()), Same::IsKept)?;
        let bindings = [a, b].map(|side| [side.program.embedded.bindings, side.mutating_bindings].concat());
        let bindings = merge(&arena, bindings, Same::IsRefused)?;
        for (one, other) in [(a, b), (b, a)] {
            check_kinds(&arena, one.program, other.program)?;
            check_left_out(one.program, other)?;
        }
        let has_mutations = !(a.mutating.is_empty() && b.mutating.is_empty());
        let (mutating, validating): (Vec<_>, Vec<_>) =
            bindings.into_iter().partition(|(key, _)| has_mutations && key.kind == MUTATING_BINDING);
        let json = |all: Vec<(Key<'_>, &'static str)>| all.into_iter().map(|(_, json)| json).collect();
        Ok(Joined {
            programs,
            bindings: json(validating),
            mutating_bindings: json(mutating),
            objects: json(objects),
            definitions: json(definitions),
        })
    }

    /// Results are remembered by id, so a subexpression of one program must never have the id of one in the other.
    pub fn check_ids(&self) -> Result<(), Error> {
        let [a, b] = self.programs.map(|program| program.shared_ids);
        let meet = |a: &(u32, u32), b: &(u32, u32)| a.0.max(b.0) < a.1.min(b.1);
        match a.iter().any(|a| b.iter().any(|b| meet(a, b))) {
            true => Err(clash("by a rare chance, the hashes of their policies' names collide; rename any policy")),
            false => Ok(()),
        }
    }

    pub fn keep(self, minor: u8) -> &'static Program {
        let [a, b] = self.programs;
        // A cluster knows its policies by address. With copies, one that was made by either input is refused, as it must
        // be: it lacks the other's bindings.
        let mut policies: Vec<_> = a.policies.iter().chain(b.policies).map(|policy| Policy::clone(policy)).collect();
        policies.sort_by_key(|policy| policy.name);
        let new_kinds = b.custom_kinds.iter().filter(|kind| !defines(a, kind.group, kind.kind));
        Box::leak(Box::new(Program {
            policies: Vec::from_iter(&*policies.leak()).leak(),
            embedded: Embedded { bindings: self.bindings.leak(), objects: self.objects.leak() },
            custom_kinds: Vec::from_iter(a.custom_kinds.iter().chain(new_kinds).copied()).leak(),
            definitions: self.definitions.leak(),
            minor,
            shared_ids: [a.shared_ids, b.shared_ids].concat().leak(),
            left_out: [a.left_out, b.left_out].concat().leak(),
        }))
    }
}

/// Tells objects apart. Its order is the one in which the compiler embeds them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
    group: &'a str,
}

impl<'a> Key<'a> {
    fn of(object: &Value<'a>) -> Self {
        let (group, metadata) = (split_api_version(object.str_at("apiVersion")).0, object.at("metadata"));
        // A program's CRDs are the only objects without their kind.
        let kind = object.at("kind").as_str().unwrap_or("CustomResourceDefinition");
        // The API server ignores a namespace on a binding or a constraint, and only one Config counts.
        let is_one =
            matches!(group, "admissionregistration.k8s.io" | CONSTRAINTS) || is_config_or_sync_set(group, kind);
        let namespace = if is_one { "" } else { metadata.str_at("namespace") };
        Key { kind, namespace, name: metadata.str_at("name"), group }
    }
}

/// What becomes of an object that both sets have, with the same contents.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Same {
    IsKept,
    IsRefused,
}

/// The objects of both lists, sorted.
fn merge<'a>(
    arena: &'a Bump,
    [first, second]: [Vec<&'static str>; 2],
    same: Same,
) -> Result<Vec<(Key<'a>, &'static str)>, Error> {
    let (mut all, mut earlier) = (Vec::new(), BTreeMap::<Key<'_>, Vec<Value<'_>>>::new());
    for json in first {
        let object = decode_json(json.as_bytes(), arena)?;
        earlier.entry(Key::of(&object)).or_default().push(object);
        all.push((Key::of(&object), json));
    }
    for json in second {
        let object = decode_json(json.as_bytes(), arena)?;
        let key @ Key { kind, namespace, name, .. } = Key::of(&object);
        let Some(others) = earlier.get(&key) else {
            all.push((key, json));
            continue;
        };
        let name = if namespace.is_empty() { name.into() } else { format!("{namespace}/{name}") };
        if same == Same::IsRefused {
            return Err(clash(format_args!("both have the {kind} {name:?}")));
        } else if !others.iter().any(|other| matches!(other.equals(&object), Ok(true))) {
            return Err(clash(format_args!("both have the {kind} {name:?}, with different contents")));
        }
    }
    all.sort_by_key(|(key, _)| *key);
    Ok(all)
}

fn defines(program: &Program, group: &str, kind: &str) -> bool {
    program.custom_kinds.iter().any(|known| (known.group, known.kind) == (group, kind))
}

/// Holds one program's kinds and objects against the other's CRDs.
fn check_kinds(arena: &Bump, one: &Program, other: &Program) -> Result<(), Error> {
    for own in one.custom_kinds {
        let mut same_kind =
            other.custom_kinds.iter().filter(|known| (known.group, known.kind) == (own.group, own.kind));
        if same_kind.any(|known| known.resource != own.resource) {
            return Err(clash(format_args!("they have different CRDs for the kind {} in {:?}", own.kind, own.group)));
        }
    }
    for json in one.embedded.objects {
        let Key { group, kind, name, .. } = Key::of(&decode_json(json.as_bytes(), arena)?);
        // The compiler prunes and defaults a param by its CRD.
        if defines(other, group, kind) && !defines(one, group, kind) {
            return Err(clash(format_args!(
                "the {kind} {name:?} was compiled without its CRD, which the other set has; give that CRD to both"
            )));
        }
    }
    Ok(())
}

/// Compiled together, an object that one program had no use for would have been embedded for the other's policies.
fn check_left_out(one: &Program, other: &Side<'_>) -> Result<(), Error> {
    let param_kinds = other.program.policies.iter().chain(other.mutating).filter_map(|policy| policy.param_kind);
    let lookups = other.program.policies.iter().chain(other.mutating).flat_map(|policy| policy.lookups());
    let is_read = |&&(group, kind): &&(&str, &str)| {
        param_kinds.clone().any(|(api_version, read)| (split_api_version(api_version).0, read) == (group, kind))
            || lookups.clone().any(|lookup| lookup.may_cover(other.program, (group, kind)))
            || other.constraint_kinds.as_ref().is_some_and(|kinds| {
                is_config_or_sync_set(group, kind) || (group == CONSTRAINTS && kinds.contains(&kind))
            })
    };
    match one.left_out.iter().find(is_read) {
        Some((_, kind)) => Err(clash(format_args!(
            "one reads objects of the kind {kind}, and the compiler left such an object out of the other, which had no \
             use for it; take it out of that set's inputs, and apply it to the joined set's cluster"
        ))),
        None => Ok(()),
    }
}
