//! A pod as the checks see it, wherever in an object it stands.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::reads::PLACES;
use crate::values::Value;

/// In the order in which messages name containers.
pub(super) const LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

pub(super) struct Pod<'a> {
    pub annotations: &'a Value<'a>,
    pub spec: &'a Value<'a>,
    /// The pod itself, and then its containers.
    pub setters: &'a [Setter<'a>],
    /// The path to what holds `metadata` and `spec`. `None` for a spec alone.
    path: Option<&'static [&'static str]>,
}

/// What has a `securityContext`: the pod or a container.
#[derive(Clone, Copy)]
pub(super) struct Setter<'a> {
    pub value: &'a Value<'a>,
    pub security: &'a Value<'a>,
    /// A container's list, and its position there.
    pub place: Option<(&'static str, usize)>,
}

impl<'a> Pod<'a> {
    /// `None` if the object has no template.
    pub fn at(object: &'a Value<'a>, path: &'static [&'static str], arena: &'a Bump) -> Option<Self> {
        let holder = follow(object, path);
        (!holder.is_null())
            .then(|| Pod::new(holder.at("metadata").at("annotations"), holder.at("spec"), Some(path), arena))
    }

    /// Goes by where the containers are, since a spec or a template has no `kind`. They must be in just one place: a stray
    /// list, which the API server would drop, must not be judged instead of the real one.
    pub fn anywhere_in(value: &'a Value<'a>, arena: &'a Bump) -> Result<Self, &'static str> {
        let is_spec = |spec: &Value<'_>| matches!(spec.at("containers"), Value::List(_));
        let mut found = (PLACES.into_iter())
            .filter(|path| is_spec(follow(value, path).at("spec")))
            .filter_map(|path| Pod::at(value, path, arena))
            .chain(is_spec(value).then(|| Pod::new(&Value::Null, value, None, arena)));
        match (found.next(), found.next()) {
            (Some(pod), None) => Ok(pod),
            (None, _) => Err("no list of containers was found"),
            _ => Err("it has lists of containers in more than one place"),
        }
    }

    fn new(
        annotations: &'a Value<'a>,
        spec: &'a Value<'a>,
        path: Option<&'static [&'static str]>,
        arena: &'a Bump,
    ) -> Self {
        let mut setters = Vec::with_capacity_in(4, arena);
        let mut add = |value, place| {
            setters.push(Setter { value, security: value.part("securityContext"), place });
        };
        add(spec, None);
        for list in LISTS {
            for (position, container) in spec.at(list).members().iter().enumerate() {
                add(container, Some((list, position)));
            }
        }
        Pod { annotations, spec, setters: setters.into_bump_slice(), path }
    }

    pub fn containers(&self) -> &'a [Setter<'a>] {
        self.setters.get(1..).unwrap_or_default()
    }

    /// The pod's own `securityContext`.
    pub fn security(&self) -> &'a Value<'a> {
        self.setters.first().map_or(&Value::Null, |pod| pod.security)
    }

    /// The path of something in the pod's `metadata` or `spec`, from the root of the object.
    pub fn path_to(&self, field: &str) -> String {
        match self.path {
            Some(path) => [path, &[field]].concat().join("."),
            None => field.trim_start_matches("spec.").into(),
        }
    }
}

fn follow<'a>(object: &'a Value<'a>, path: &[&str]) -> &'a Value<'a> {
    path.iter().fold(object, |value, key| value.at(key))
}

/// Stands for whatever a value of the wrong type should have held. No check allows it.
static MISSHAPEN: [Value<'static>; 1] = [Value::Str("<of the wrong type>", 19)];

/// Reads that do not take a value of the wrong type for an absent one, which would pass.
pub(super) trait Strict<'a> {
    fn part(&self, name: &str) -> &'a Value<'a>;
    fn members(&self) -> &'a [Value<'a>];
}

impl<'a> Strict<'a> for Value<'a> {
    #[inline(always)]
    fn part(&self, name: &str) -> &'a Value<'a> {
        if matches!(self, Value::Map(_) | Value::Null) { self.at(name) } else { &MISSHAPEN[0] }
    }

    #[inline(always)]
    fn members(&self) -> &'a [Value<'a>] {
        if matches!(self, Value::List(_) | Value::Null) { self.items() } else { &MISSHAPEN }
    }
}

/// Whether an optional `bool` is true. A value of another type counts, so that it fails a check.
pub(super) fn is_on(value: &Value<'_>) -> bool {
    !matches!(value, Value::Null | Value::Bool(false))
}

/// An optional string. A value of another type is a text that no check allows.
pub(super) fn text<'a>(value: &Value<'a>) -> &'a str {
    value.as_str().unwrap_or(if value.is_null() { "" } else { "<not a string>" })
}
