//! The first stage: reads the inputs and sorts their objects into policies, bindings, params and CRDs.

pub(crate) mod fields;
mod inputs;
mod joining;
pub(crate) mod kyverno_kinds;
mod model;
mod mutating;
pub(crate) mod names;
#[cfg(feature = "rego")]
mod native_validation;
pub(crate) mod policy;
mod role;
mod suites;
#[cfg(feature = "rego")]
mod template;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use celadmit_manifest::document::Document;
use celadmit_manifest::schema::{Schemas, Version};
use serde_json::Value;

use self::joining::ForeignParams;
pub(crate) use self::joining::kind_of;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Site, did_you_mean};
use crate::kyverno::lookups;
#[cfg(feature = "kyverno")]
pub(crate) use model::replaced;
pub(crate) use model::{
    AuditAnnotation, Exception, FailurePolicy, Kyverno, Loaded, LookedUp, Mutating, Mutation, ParamKind, PatchType,
    Policy, Reason, RegoFile, STATIC_SUFFIX, Source, Validation, Variable,
};
pub use model::{GatekeeperEngine, Input};
#[cfg(feature = "rego")]
pub(crate) use model::{Template, TemplateCode};
use role::Role;
pub(crate) use role::is_mutating;
use suites::Fixtures;

/// Reads every input, and reports every mistake that it can find without looking into an expression or a rule.
#[cfg_attr(not(feature = "rego"), allow(unused_variables))]
pub(crate) fn load(
    inputs: &[Input],
    kubernetes: Version,
    engine: GatekeeperEngine,
    diagnostics: &mut Diagnostics,
) -> Loaded {
    let mut gathered = inputs::gather(inputs, diagnostics);
    let param_kinds: Vec<_> = gathered.documents().filter_map(role::declared_param_kind).collect();
    let foreign_params = ForeignParams::named_by(gathered.documents());
    let fixtures = Fixtures::named_by(gathered.documents());
    let sought = lookups::Sought::by(gathered.documents().collect(), kubernetes, diagnostics);
    let role_of = |document: &Document| match Role::of(document, &param_kinds) {
        Role::Unused if foreign_params.include(document) => Role::Param,
        Role::Unused if sought.include(document) && !fixtures.hold(document, Role::Unused) => Role::Param,
        role => role,
    };
    gathered.report_empty_inputs(&role_of, diagnostics);

    let mut loaded = Loaded {
        modules: std::mem::take(&mut gathered.modules),
        files: std::mem::take(&mut gathered.files),
        folders: std::mem::take(&mut gathered.folders),
        ..Loaded::new(kubernetes)
    };
    let (is_complete, tested) = (gathered.is_complete(), std::mem::take(&mut gathered.tested));
    let mut templates: Vec<Document> = Vec::new();
    let mut objects: BTreeMap<Identity, (Role, Document)> = BTreeMap::new();
    for document in gathered.into_documents() {
        let role = role_of(&document);
        // Two objects with no `---` between them read as one with repeated keys, so this holds for any kind.
        for field in &document.duplicate_keys {
            diagnostics.push(repeated_field(&document, field));
        }
        if role == Role::Suite || fixtures.hold(&document, role) {
            continue;
        }
        loaded.left_out.extend((role == Role::Unused).then(|| kind_of(&document)));
        match role.skip_reason(&document, &param_kinds) {
            Some(reason) => diagnostics.push(reason),
            // Each of gator's tests has a template of its own, so those may share a name.
            None if role == Role::Template && tested.iter().any(|name| name == document.name()) => {
                if !templates.iter().any(|other| other.value["spec"] == document.value["spec"]) {
                    templates.push(document);
                }
            }
            None => insert_once(&mut objects, role, document, diagnostics),
        }
    }
    let mut of_kyverno = Vec::new();
    for (role, document) in objects.into_values() {
        if role == Role::Param || sought.include(&document) || role::is_param(&document, &param_kinds) {
            loaded.params.push(document.clone());
        }
        match role {
            Role::Policy => loaded.policies.push(policy::read(document, diagnostics)),
            Role::Kyverno => of_kyverno.push(document),
            Role::Binding => loaded.bindings.push(document),
            Role::Template => templates.push(document),
            Role::Gatekeeper if let Some(mistake) = role::misplaced_config(&document) => diagnostics.push(mistake),
            Role::Gatekeeper => loaded.gatekeeper.push(document),
            Role::Crd => loaded.add_crd(document, diagnostics),
            Role::Param | Role::Suite | Role::ForeignPolicy | Role::WrongApiVersion | Role::Untyped | Role::Unused => {}
        }
    }
    loaded.policies.extend(crate::kyverno::read(of_kyverno, diagnostics));
    lookups::note(&mut loaded.policies, &loaded.schemas, diagnostics);
    // It is stable, so generated rules stay behind their policy.
    loaded.policies.sort_by(|left, right| (left.is_mutating(), &left.name).cmp(&(right.is_mutating(), &right.name)));
    // What seems to be missing may be in a document that could not be read.
    if is_complete {
        report_unpaired(&loaded, false, diagnostics);
        report_unpaired(&loaded, true, diagnostics);
    }
    #[cfg(feature = "rego")]
    for document in templates {
        let is_for_tests = tested.iter().any(|name| name == document.name());
        loaded.templates.extend(template::read(document, is_for_tests, engine, &mut loaded.policies, diagnostics));
    }
    loaded
}

/// Group, kind, namespace and name.
type Identity = [String; 4];

fn insert_once(
    objects: &mut BTreeMap<Identity, (Role, Document)>,
    role: Role,
    document: Document,
    diagnostics: &mut Diagnostics,
) {
    let site = Site::new(&document, "metadata.name");
    if document.name().is_empty() {
        let message = format!("a {} needs a `metadata.name`, which is a string", document.kind());
        return diagnostics.push(site.diagnostic(Code::InvalidField, message));
    }
    // The other roles are cluster-scoped, and the API server ignores a namespace on those.
    let namespace = match document.namespace() {
        "" if role == Role::Kyverno && kyverno_kinds::is_namespaced(&document) => "default",
        written if role == Role::Param || kyverno_kinds::is_namespaced(&document) => written,
        _ => "",
    };
    match objects.entry([role::group(&document), document.kind(), namespace, document.name()].map(str::to_owned)) {
        Entry::Vacant(entry) => drop(entry.insert((role, document))),
        Entry::Occupied(entry) => {
            let (_, first) = entry.get();
            if first.value != document.value {
                let message = format!("{} `{}` is defined twice, differently", first.kind(), first.name());
                let help = format!("the other is at {}:{}; rename or remove one", first.file.name, first.line);
                diagnostics.push(site.diagnostic(Code::DuplicateObject, message).with_help(help));
            }
        }
    }
}

fn repeated_field(document: &Document, field: &str) -> Diagnostic {
    let help = match field {
        "apiVersion" | "kind" | "metadata" => "put a line with `---` between two objects",
        _ => "only the last would count; merge them, or remove one",
    };
    Site::new(document, field).key_diagnostic(Code::InvalidField, format!("duplicate field `{field}`")).with_help(help)
}

impl Loaded {
    pub(crate) fn new(kubernetes: Version) -> Self {
        Loaded {
            policies: Vec::new(),
            bindings: Vec::new(),
            params: Vec::new(),
            left_out: Vec::new(),
            #[cfg(feature = "rego")]
            templates: Vec::new(),
            gatekeeper: Vec::new(),
            modules: Vec::new(),
            conftest: Vec::new(),
            data: Vec::new(),
            definitions: Vec::new(),
            generated: Vec::new(),
            schemas: Schemas::new(kubernetes),
            files: Vec::new(),
            folders: Vec::new(),
        }
    }

    pub(crate) fn add_crd(&mut self, document: Document, diagnostics: &mut Diagnostics) {
        let (definition, letters) = document.as_definition();
        let document = if let Cow::Owned(reread) = definition { reread } else { document };
        for field in letters {
            let message = "this bare letter is read as text here, but kubectl reads it as a boolean";
            diagnostics
                .push(Site::new(&document, field).key_diagnostic(Code::CrdPitfall, message).with_help("quote it"));
        }
        if let Err(error) = self.schemas.add_crd(&document.value) {
            let site = Site::new(&document, error.field.as_str());
            diagnostics.push(site.diagnostic(Code::InvalidField, error.to_string()));
        }
        self.definitions.push(document);
    }
}

/// A binding names a policy of its own kind, so a validating and a mutating one may have one name.
fn report_unpaired(loaded: &Loaded, mutating: bool, diagnostics: &mut Diagnostics) {
    let of_kind = || loaded.policies.iter().filter(|policy| policy.needs_binding() && policy.is_mutating() == mutating);
    let policies: BTreeSet<_> = of_kind().map(|policy| policy.name.as_str()).collect();
    let mut unbound = policies.clone();
    let (kind, verb) = if mutating { ("Mutating", "changes") } else { ("Validating", "checks") };
    for binding in loaded.bindings.iter().filter(|binding| is_mutating(binding) == mutating) {
        let Some(name) = binding.value.pointer("/spec/policyName").and_then(Value::as_str) else { continue };
        unbound.remove(name);
        if !policies.contains(name) {
            let message = format!("binding `{}` names the policy `{name}`, which is not here", binding.name());
            let is_kyverno = loaded.policies.iter().any(|policy| policy.name == name && policy.kyverno.is_some());
            let help = (is_kyverno.then(|| "Kyverno's policy of this name binds itself, and takes no binding".into()))
                .or_else(|| did_you_mean(name, policies.iter().copied()))
                .unwrap_or_else(|| "the binding has no effect; add the policy's file to the inputs".to_owned());
            let site = Site::new(binding, "spec.policyName");
            diagnostics.push(site.diagnostic(Code::MissingPolicy, message).with_help(help));
        }
    }
    for policy in of_kind().filter(|policy| unbound.contains(policy.name.as_str())) {
        diagnostics.push(
            Site::new(&policy.document, "metadata.name")
                .diagnostic(Code::MissingBinding, format!("policy `{}` has no binding", policy.name))
                .with_help(format!(
                    "it {verb} nothing until a {kind}AdmissionPolicyBinding names it, here or at run time; \
                     `check --bind-unbound` tries it without one"
                )),
        );
    }
}
