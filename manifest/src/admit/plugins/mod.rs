//! What the mutating admission plugins of a stock API server add. One file for each plugin.

mod default_class;
mod limit_ranger;
mod node_taint;
mod priority;
mod protection;
mod runtime_class;
mod service_account;
mod state;
mod tolerations;

use serde_json::Value;

pub(super) use self::state::State;
use super::edit::text;

/// Runs the plugins in the API server's order.
pub(super) fn mutate(state: &State, object: &mut Value, old: Option<&Value>) {
    match (text(&object["apiVersion"]), text(&object["kind"]), old) {
        ("v1", "Pod", None) => {
            limit_ranger::apply(state, object);
            service_account::apply(state, object);
            priority::apply(state, object);
            tolerations::apply(object);
            runtime_class::apply(state, object);
        }
        ("v1", "Pod", Some(old)) => {
            priority::keep(object, old);
            tolerations::apply(object);
        }
        ("v1", "Node", None) => node_taint::apply(object),
        ("v1", "PersistentVolumeClaim", None) => {
            default_class::of_claim(state, object);
            protection::add(object, "kubernetes.io/pvc-protection");
        }
        ("v1", "PersistentVolume", None) => protection::add(object, "kubernetes.io/pv-protection"),
        ("storage.k8s.io/v1", "VolumeAttributesClass", None) => protection::add(object, "kubernetes.io/vac-protection"),
        ("networking.k8s.io/v1", "Ingress", None) => default_class::of_ingress(state, object),
        _ => {}
    }
}
