//! A request made of structs, with no JSON in between.

pub(super) mod owned;

use std::sync::LazyLock;

use bumpalo::Bump;
use serde::Serialize;

use super::router::{Route, Routing};
use crate::decoding::{Plan, Planner, Reads, parts, serialize};
use crate::program::{Program, split_api_version};
use crate::values::{Admission, Error, Operation, Qualified, Value, with};

static IDENTITY_READS: Reads = parts!(
    "apiVersion": Reads::SURFACE,
    "kind": Reads::SURFACE,
    "metadata": parts!("name": Reads::SURFACE, "namespace": Reads::SURFACE),
);
static IDENTITY: LazyLock<Plan> = LazyLock::new(|| Plan::union(&[&IDENTITY_READS]));

/// An admission request for a k8s-openapi struct, a kube-derived one, or anything else that serializes as a Kubernetes
/// object.
///
/// `validate` sees the object as it is: only `mutate` fills in the API server's defaults. Its kind, name and namespace
/// are read from it. A namespaced object without a namespace is requested in the old object's, or else in `default`.
///
/// ```
/// # let policies = celadmit::PolicySet::empty();
/// let pod = serde_json::json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}});
/// let request = celadmit::Request::create(&pod).namespace("shop").user("jane", &["developers"]);
/// assert!(policies.validate(&request)?.allowed());
/// # Ok::<(), celadmit::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Request<'r, T> {
    operation: Operation,
    pub(super) object: Option<&'r T>,
    pub(super) old_object: Option<&'r T>,
    resource: Option<&'r str>,
    pub(super) subresource: &'r str,
    namespace: Option<&'r str>,
    username: &'r str,
    groups: &'r [&'r str],
    dry_run: bool,
}

impl<'r, T: Serialize> Request<'r, T> {
    fn new(operation: Operation, object: Option<&'r T>, old_object: Option<&'r T>) -> Self {
        Request {
            operation,
            object,
            old_object,
            resource: None,
            subresource: "",
            namespace: None,
            username: "admin",
            groups: &["system:masters", "system:authenticated"],
            dry_run: false,
        }
    }

    /// A request to create an object.
    pub fn create(object: &'r T) -> Self {
        Self::new(Operation::Create, Some(object), None)
    }

    /// A request to replace `old_object` with `object`.
    pub fn update(object: &'r T, old_object: &'r T) -> Self {
        Self::new(Operation::Update, Some(object), Some(old_object))
    }

    /// A request to delete an object.
    pub fn delete(old_object: &'r T) -> Self {
        Self::new(Operation::Delete, None, Some(old_object))
    }

    /// Sets the resource, such as `widgets`. Only a custom kind whose CRD was not compiled in can need it, and only
    /// if a policy might match it: a kind that no policy can match is allowed.
    pub fn resource(self, resource: &'r str) -> Self {
        Request { resource: Some(resource), ..self }
    }

    /// Sets a subresource that carries the object itself, such as `status`.
    pub fn subresource(self, subresource: &'r str) -> Self {
        Request { subresource, ..self }
    }

    /// Sets the namespace, for an object whose metadata has none.
    pub fn namespace(self, namespace: &'r str) -> Self {
        Request { namespace: Some(namespace), ..self }
    }

    /// Sets who asks. The default is `admin`, of `system:masters`.
    pub fn user(self, username: &'r str, groups: &'r [&'r str]) -> Self {
        Request { username, groups, ..self }
    }

    /// Sets `request.dryRun`.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Request { dry_run, ..self }
    }

    pub(super) fn decode<'a, 's>(
        &self,
        arena: &'a Bump,
        planner: Routing<'s>,
    ) -> Result<(Admission<'a>, &'s Route), Error> {
        self.decode_beside_given(arena, planner).map(|(decoded, _)| decoded)
    }

    /// Also gives the object as it was serialized, before it gets the request's namespace.
    #[inline]
    pub(super) fn decode_beside_given<'a, 's>(
        &self,
        arena: &'a Bump,
        planner: Routing<'s>,
    ) -> Result<((Admission<'a>, &'s Route), &'a Value<'a>), Error> {
        let read = |source: Option<&T>, plan| {
            Ok(arena.alloc(source.map_or(Ok(Value::Null), |source| serialize(source, arena, plan))?))
        };
        let identity = read(self.object.or(self.old_object), &IDENTITY)?;
        let copy = |text| -> &'a str { arena.alloc_str(text) };
        let find = |group, kind| {
            let (resource, namespaced) = super::resource::find(planner, group, kind, self.subresource)?;
            Ok((&*arena.alloc_str(&resource), namespaced))
        };
        let program = planner.router.engines.program();
        let has_namespace = !identity.at("metadata").str_at("namespace").is_empty();
        let mut namespace = self.namespace.map(copy);
        if self.operation == Operation::Update && !has_namespace && namespace.is_none() {
            // Judged in `default`, it would miss the policies and params of the namespace that it is in.
            let old = read(self.old_object, &IDENTITY)?;
            namespace = Some(old.at("metadata").str_at("namespace")).filter(|it| !it.is_empty());
        }
        let mut admission = identify(identity, self.resource.map(copy), namespace, program, find)?;
        let (route, plan) = planner.find(&admission);
        admission.operation = self.operation;
        admission.subresource = copy(self.subresource);
        admission.dry_run = self.dry_run;
        admission.mentions_old_object = true;
        admission.object = read(self.object, &plan.object)?;
        admission.old_object = read(self.old_object, &plan.old_object)?;
        let given = admission.object;
        if !has_namespace && !admission.is_for_namespace() {
            // The API server puts the request's namespace into the object before admission.
            for object in [&mut admission.object, &mut admission.old_object] {
                if !object.is_null() && !admission.namespace.is_empty() {
                    let metadata = with(arena, object.at("metadata"), &[("namespace", admission.namespace.into())]);
                    *object = arena.alloc(with(arena, object, &[("metadata", metadata)]));
                }
            }
        }
        if plan.details {
            let groups = arena.alloc_slice_fill_iter(self.groups.iter().map(|group| Value::text(copy(group))));
            let user = [("username", copy(self.username).into()), ("groups", Value::List(groups))];
            admission.user = arena.alloc(with(arena, &Value::Null, &user));
            admission.options = arena.alloc(options(arena, self.operation, self.dry_run));
        }
        Ok(((admission, route), given))
    }
}

fn options(arena: &Bump, operation: Operation, dry_run: bool) -> Value<'_> {
    let kind = match operation {
        Operation::Update => "UpdateOptions",
        Operation::Delete => "DeleteOptions",
        Operation::Create | Operation::Connect => "CreateOptions",
    };
    let dry_run = if dry_run { Value::List(&[Value::Str("All", 3)]) } else { Value::Null };
    with(arena, &Value::Null, &[("kind", kind.into()), ("apiVersion", "meta.k8s.io/v1".into()), ("dryRun", dry_run)])
}

/// Works out what an object's request would be addressed to.
fn identify<'a>(
    object: &Value<'a>,
    resource: Option<&'a str>,
    namespace: Option<&'a str>,
    program: &Program,
    find: impl FnOnce(&'a str, &'a str) -> Result<(&'a str, Option<bool>), Error>,
) -> Result<Admission<'a>, Error> {
    let (api_version, kind) = (object.str_at("apiVersion"), object.str_at("kind"));
    if api_version.is_empty() || kind.is_empty() {
        return Err(Error::invalid("the object has no apiVersion or no kind"));
    }
    let (group, version) = split_api_version(api_version);
    let known = program.kind_in_group(group, kind);
    let (resource, namespaced) = match resource.or(known.map(|known| known.resource)) {
        Some(resource) => (resource, known.map(|known| known.namespaced)),
        None => find(group, kind)?,
    };
    let (name, own) = (object.at("metadata").str_at("name"), object.at("metadata").str_at("namespace"));
    let namespace = match (namespaced, own, namespace) {
        _ if (group, kind) == ("", "Namespace") => name,
        (Some(false), ..) => "",
        (Some(true), "", None) => "default",
        (_, "", given) => given.unwrap_or_default(),
        (_, own, Some(given)) if own != given => {
            return Err(Error::invalid(format!("the object is in the namespace {own:?}, not in {given:?}")));
        }
        (_, own, _) => own,
    };
    let (kind, resource) = (Qualified { group, version, name: kind }, Qualified { group, version, name: resource });
    Ok(Admission {
        kind,
        resource,
        request_kind: kind,
        request_resource: resource,
        name,
        namespace,
        ..Admission::BLANK
    })
}
