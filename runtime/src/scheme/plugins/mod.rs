//! What the mutating admission plugins of a stock API server add. One file for each plugin.

mod default_class;
mod limit_ranger;
mod node_taint;
mod priority;
mod protection;
mod runtime_class;
mod service_account;
mod state;
#[cfg(test)]
mod tests;
mod tolerations;

use bumpalo::Bump;

use self::state::State;
use super::edit::{fill, remove_all, within};
use super::{conversion, defaults};
use crate::program::split_api_version;
use crate::values::Value;

/// The mutating admission plugins of a stock API server, with the objects that they read.
///
/// The default one knows no objects. It takes every ServiceAccount, PriorityClass and RuntimeClass to exist, with no settings.
#[derive(Clone, Debug, Default)]
pub struct StockPlugins {
    state: State,
}

#[doc(hidden)]
impl StockPlugins {
    /// Whether the plugins read objects of a kind.
    pub fn reads(api_version: &str, kind: &str) -> bool {
        state::is_namespaced(api_version, kind).is_some()
    }

    /// Takes note of a decoded object, in place of one of the same name. A kind that they do not read is ignored.
    pub fn learn(&mut self, object: &Value<'_>) {
        let (api_version, kind) = (object.str_at("apiVersion"), object.str_at("kind"));
        let Some(is_namespaced) = state::is_namespaced(api_version, kind) else { return };
        let (arena, mut object) = (&Bump::new(), *object);
        within(arena, &mut object, "metadata", |metadata| match is_namespaced {
            true => fill(arena, metadata, "namespace", "default"),
            false => remove_all(arena, metadata, &["namespace"]),
        });
        let (group, version) = split_api_version(api_version);
        defaults::of_kind(arena, group, version, kind, &mut object);
        self.state.insert(&object);
    }

    /// Forgets an object, or with no `name` all of its kind. A kind that they do not read is ignored.
    pub(crate) fn forget(&mut self, api_version: &str, kind: &str, name: Option<(&str, &str)>) {
        let Some(is_namespaced) = state::is_namespaced(api_version, kind) else { return };
        match name {
            None => self.state.clear(kind),
            Some((_, name)) if !is_namespaced => self.state.remove(kind, "", name),
            Some(("", name)) => self.state.remove(kind, "default", name),
            Some((namespace, name)) => self.state.remove(kind, namespace, name),
        }
    }

    /// Runs the plugins in the API server's order, for a request with no subresource. The error is the message of a 403.
    ///
    /// Only a reinvocation denies. What a manifest itself gives may come from a cluster whose objects are not known here.
    /// `namespace` is the request's, since a mutation can remove the object's.
    pub fn run<'a>(
        &'a self,
        arena: &'a Bump,
        namespace: &str,
        object: &Value<'a>,
        old: Option<&Value<'a>>,
        is_reinvocation: bool,
    ) -> Result<Value<'a>, String> {
        let (api_version, kind) = (object.str_at("apiVersion"), object.str_at("kind"));
        let (state, mut result) = (&self.state, *object);
        let object = &mut result;
        if is_reinvocation {
            let (group, version) = split_api_version(api_version);
            conversion::round_trip(arena, group, version, kind, object);
        }
        match (api_version, kind, old) {
            ("v1", "Pod", None) => {
                limit_ranger::apply(arena, object, state, namespace);
                service_account::apply(arena, object, state, namespace);
                priority::apply(arena, object, state);
                tolerations::apply(arena, object);
                runtime_class::apply(arena, object, state);
                if is_reinvocation {
                    service_account::check(object)?;
                    priority::check(object, state)?;
                    runtime_class::check(object, state)?;
                }
            }
            ("v1", "Pod", Some(old)) => {
                priority::keep(arena, object, old);
                tolerations::apply(arena, object);
            }
            ("v1", "Node", None) => node_taint::apply(arena, object),
            ("v1", "PersistentVolumeClaim", None) => {
                default_class::of_claim(arena, object, state);
                protection::add(arena, object, "kubernetes.io/pvc-protection");
            }
            ("v1", "PersistentVolume", None) => protection::add(arena, object, "kubernetes.io/pv-protection"),
            ("storage.k8s.io/v1", "VolumeAttributesClass", None) => {
                protection::add(arena, object, "kubernetes.io/vac-protection");
            }
            ("networking.k8s.io/v1", "Ingress", None) => default_class::of_ingress(arena, object, state),
            _ => {}
        }
        Ok(result)
    }

    /// Refuses a pod that a mutation has moved to an unknown PriorityClass while it keeps its `priority`. A cluster denies
    /// that unless the class has that very value, so taking the class to exist would nearly always be a wrong allow.
    pub fn require_new_priority_class(&self, given: &Value<'_>, mutated: &Value<'_>) -> Result<(), String> {
        priority::require_new_class(given.at("spec"), mutated.at("spec"), &self.state)
    }

    /// Judges a new pod after the last pass, as the plugins' validating phase does. The error is the message of a 403.
    ///
    /// `has_empty_overhead` says that the last mutation wrote `overhead: {}`, which Go holds though it does not encode it.
    pub fn validate_pod(&self, pod: &Value<'_>, has_empty_overhead: bool) -> Result<(), String> {
        service_account::check(pod)?;
        runtime_class::check_overhead(pod, &self.state, has_empty_overhead)
    }
}
