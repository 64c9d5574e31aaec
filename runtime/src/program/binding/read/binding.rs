//! A binding's own fields.

use super::{NO_PATH_SEGMENT, Node, Reader};
use crate::program::binding::{Binding, ParamRef, ParamTarget};
use crate::values::{Action, is_path_segment};

impl<'a> Reader<'a> {
    pub(super) fn binding(&mut self, root: &Node<'a>) -> Binding<'a> {
        self.object(root, &["apiVersion", "kind", "metadata", "spec"]);
        let is_mutating = root.value.str_at("kind") == "MutatingAdmissionPolicyBinding";
        let version = root.value.str_at("apiVersion").rsplit('/').next();
        if !matches!((version, is_mutating), (Some("v1" | "v1beta1"), _) | (Some("v1alpha1"), true)) {
            self.refuse(&root.at("apiVersion"), "must be admissionregistration.k8s.io/v1");
        }
        let spec = root.at("spec");
        let fields = ["policyName", "paramRef", "matchResources", "validationActions"];
        self.object(&spec, if is_mutating { &fields[..3] } else { &fields });
        let (resources, params) = (spec.at("matchResources"), spec.at("paramRef"));
        Binding {
            name: self.metadata(&root.at("metadata")),
            policy: self.name(&spec.at("policyName")),
            actions: if is_mutating { &[] } else { self.actions(&spec.at("validationActions")) },
            resources: (!resources.value.is_null()).then(|| {
                let read = self.match_resources(&resources);
                &*self.arena.alloc(if is_mutating { self.for_mutation(&resources, read) } else { read })
            }),
            params: (!params.value.is_null()).then(|| self.param_ref(&params)),
        }
    }

    fn actions(&mut self, node: &Node<'a>) -> &'a [Action] {
        let choices = [("Deny", Action::Deny), ("Warn", Action::Warn), ("Audit", Action::Audit)];
        let actions = self.list(node, |reader, item| reader.choice(item, &choices, Action::Audit));
        self.distinct(node);
        if actions.is_empty() {
            self.refuse(node, "is required: list Deny, Warn or Audit");
        } else if actions.contains(&Action::Deny) && actions.contains(&Action::Warn) {
            self.refuse(node, "cannot hold both Deny and Warn");
        }
        actions
    }

    fn param_ref(&mut self, node: &Node<'a>) -> ParamRef<'a> {
        self.object(node, &["name", "namespace", "selector", "parameterNotFoundAction"]);
        let (name, selector) = (self.text(&node.at("name")), node.at("selector"));
        match (name.is_empty(), selector.value.is_null()) {
            (true, true) => self.refuse(node, "needs a name or a selector"),
            (false, false) => self.refuse(&node.at("name"), "cannot be given together with a selector"),
            _ if !is_path_segment(name) => self.refuse(&node.at("name"), NO_PATH_SEGMENT),
            _ => {}
        }
        ParamRef {
            namespace: self.text(&node.at("namespace")),
            target: if name.is_empty() {
                ParamTarget::Selector(self.selector(&selector))
            } else {
                ParamTarget::Name(name)
            },
            required: self.choice(&node.at("parameterNotFoundAction"), &[("Allow", false), ("Deny", true)], true),
        }
    }
}
