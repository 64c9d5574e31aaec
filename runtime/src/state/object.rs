//! Objects of the cluster, decoded once.

use std::convert::Infallible;

use super::Owned;
use super::versions::Versions;
use crate::decoding::decode_json;
use crate::program::binding::{Binding, read_binding};
use crate::program::{Policy, SMALL_INPUT, Store};
use crate::values::{Value, same};

/// A binding, param or Namespace, ready for evaluation. Clones share it.
#[derive(Clone)]
pub struct Object {
    held: Owned,
    /// Whether it is a binding with no `matchResources`. Most are, and need not be looked at unless a policy fails.
    pub(crate) binds_all: bool,
    /// For the CRD that a cluster holds: its schemas, once a mutation has needed them.
    #[cfg(feature = "admit")]
    pub(crate) schemas: Option<std::sync::Arc<std::sync::OnceLock<Option<crate::scheme::CustomSchemas>>>>,
}

impl Object {
    pub(crate) fn given(held: Owned) -> Self {
        Object {
            binds_all: held.get().binding.is_some_and(|binding| binding.resources.is_none()),
            held,
            #[cfg(feature = "admit")]
            schemas: None,
        }
    }

    /// The same CRD, with a place for what is read from it later.
    pub(super) fn as_definition(&self) -> Self {
        Object {
            #[cfg(feature = "admit")]
            schemas: Some(Default::default()),
            ..self.clone()
        }
    }

    /// Stands for any namespace that is not listed. Evaluation gives it the name that it asked for.
    pub(super) fn unlisted() -> Self {
        let Ok(null) = Owned::of_value::<Infallible>(0, |_| Ok(Value::Null));
        Object::given(null)
    }

    /// A binding that was compiled in as JSON.
    pub(super) fn of_binding(json: &'static str) -> Option<Self> {
        let read = Owned::build::<()>(0, |arena| {
            let value = arena.alloc(decode_json(json.as_bytes(), arena).map_err(drop)?);
            Ok(Store { value: &Value::Null, binding: Some(arena.alloc(read_binding(value, arena).map_err(drop)?)) })
        });
        read.ok().map(Object::given)
    }

    /// Stands for the binding that a Kyverno policy is to itself.
    pub(super) fn own_binding(policy: &'static Policy) -> Option<Self> {
        let Policy { name, kyverno, .. } = *policy;
        let binding = Binding { name, policy: name, actions: kyverno?.actions, resources: None, params: None };
        let built =
            Owned::build::<()>(0, |arena| Ok(Store { value: &Value::Null, binding: Some(arena.alloc(binding)) }));
        built.ok().map(Object::given)
    }

    /// An object that was compiled in as JSON.
    pub(super) fn of_json(json: &'static str) -> Option<Self> {
        Owned::of_value(0, |arena| decode_json(json.as_bytes(), arena)).ok().map(Object::given)
    }

    #[inline]
    pub(crate) fn value(&self) -> &Value<'_> {
        self.held.get().value
    }

    #[inline]
    pub(crate) fn binding(&self) -> Option<&Binding<'_>> {
        self.held.get().binding
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.binding().map_or_else(|| self.value().at("metadata").str_at("name"), |binding| binding.name)
    }
}

impl std::fmt::Debug for Object {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Not the contents: a param may be a Secret.
        out.debug_tuple("Object").field(&self.name()).finish()
    }
}

/// The objects of one `paramKind`, or of a resource that is looked up.
#[derive(Clone, Debug)]
pub struct Params {
    pub(crate) namespaced: bool,
    /// Whether it counts as cluster-scoped only because it has no CRD and none of its objects names a namespace.
    pub(crate) scope_is_assumed: bool,
    /// Sorted by namespace and name.
    objects: Vec<Param>,
}

#[derive(Clone, Debug)]
pub(crate) struct Param {
    namespace: Box<str>,
    name: Box<str>,
    pub object: Object,
    pub api_version: Box<str>,
    /// Whether no string, list or map in it is larger than `SMALL_INPUT`.
    pub is_small: bool,
    /// What is read in place of `object`, by `apiVersion`.
    converted: Box<[(&'static str, Object)]>,
}

impl Param {
    /// Empty if its kind is cluster-scoped.
    #[cfg(feature = "kyverno")]
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// `None` if it cannot be converted to that version.
    #[inline]
    pub fn in_version(&self, api_version: &str) -> Option<&Object> {
        match self.converted.iter().find(|(version, _)| *version == api_version) {
            Some((_, converted)) => Some(converted),
            None => same(api_version, &self.api_version).then_some(&self.object),
        }
    }

    fn convert(&mut self, versions: &Versions, earlier: Option<&Param>) {
        self.converted = versions.of(&self.object, earlier);
        let mut all = self.converted.iter().map(|(_, converted)| converted).chain([&self.object]);
        self.is_small = all.all(|object| object.value().largest_size() <= SMALL_INPUT);
    }
}

impl Params {
    pub(super) const fn new(namespaced: bool) -> Self {
        Params { namespaced, scope_is_assumed: false, objects: Vec::new() }
    }

    /// Whether the kind has no object.
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// The namespace and name of each object, sorted. The namespace is empty if the kind is cluster-scoped.
    pub fn names(&self) -> impl Iterator<Item = (&str, &str)> {
        self.objects.iter().map(|param| (&*param.namespace, &*param.name))
    }

    /// The namespace in which an object lands, whatever its metadata says.
    pub(super) fn home<'n>(&self, namespace: &'n str) -> &'n str {
        match namespace {
            _ if !self.namespaced => "",
            "" => "default",
            _ => namespace,
        }
    }

    pub(super) fn set_scope(&mut self, namespaced: bool) {
        self.scope_is_assumed = false;
        if std::mem::replace(&mut self.namespaced, namespaced) != namespaced {
            for param in std::mem::take(&mut self.objects) {
                self.put(Param { namespace: self.home(&param.namespace).into(), ..param });
            }
        }
    }

    fn position(&self, namespace: &str, name: &str) -> Result<usize, usize> {
        self.objects.binary_search_by(|param| (&*param.namespace, &*param.name).cmp(&(namespace, name)))
    }

    pub(super) fn insert(&mut self, namespace: &str, object: &Object, versions: &Versions) {
        let mut param = Param {
            namespace: self.home(namespace).into(),
            name: object.name().into(),
            object: object.clone(),
            api_version: object.value().str_at("apiVersion").into(),
            is_small: false,
            converted: Box::default(),
        };
        param.convert(versions, self.get(self.home(namespace), object.name()));
        self.put(param);
    }

    fn put(&mut self, param: Param) {
        match self.position(&param.namespace, &param.name) {
            Ok(position) => self.objects[position] = param,
            Err(position) => self.objects.insert(position, param),
        }
    }

    pub(super) fn remove(&mut self, namespace: &str, name: &str) {
        if let Ok(position) = self.position(self.home(namespace), name) {
            self.objects.remove(position);
        }
    }

    pub(super) fn clear(&mut self) {
        self.objects.clear();
    }

    /// Converts each object anew, as their CRD has changed.
    pub(super) fn convert(&mut self, versions: &Versions) {
        self.objects.iter_mut().for_each(|param| param.convert(versions, Some(&param.clone())));
    }

    #[inline]
    pub(crate) fn get(&self, namespace: &str, name: &str) -> Option<&Param> {
        match &self.objects[..] {
            [only] => Some(only).filter(|only| same(&only.name, name) && same(&only.namespace, namespace)),
            all => all.get(self.position(namespace, name).ok()?),
        }
    }

    /// The object of this name, or else those of the namespace, or all if it is empty.
    #[cfg(feature = "kyverno")]
    pub(crate) fn matching(&self, namespace: &str, name: Option<&str>) -> &[Param] {
        let end =
            |is_before: fn(&str, &str) -> bool| self.objects.partition_point(|of| is_before(&of.namespace, namespace));
        match name {
            Some(name) => self.get(namespace, name).map_or(&[], std::slice::from_ref),
            None if namespace.is_empty() => &self.objects,
            None => &self.objects[end(|own, wanted| own < wanted)..end(|own, wanted| own <= wanted)],
        }
    }

    pub(crate) fn in_namespace<'p>(&'p self, namespace: &'p str) -> impl Iterator<Item = &'p Param> {
        let (Ok(start) | Err(start)) = self.position(namespace, "");
        (self.objects[start..].iter()).take_while(move |param| &*param.namespace == namespace)
    }
}

/// Says which object is meant.
#[derive(Clone, Copy)]
pub(crate) struct Identity<'i> {
    pub api_version: &'i str,
    pub kind: &'i str,
    pub namespace: &'i str,
    pub name: &'i str,
}

impl<'i> Identity<'i> {
    pub fn of(object: &Value<'i>) -> Self {
        let (api_version, kind, metadata) = (object.str_at("apiVersion"), object.str_at("kind"), object.at("metadata"));
        Identity { api_version, kind, namespace: metadata.str_at("namespace"), name: metadata.str_at("name") }
    }
}
