//! Reads a ConstraintTemplate, and picks the engine that runs it.

use celadmit::__private::Operation;
use celadmit_manifest::document::Document;
use serde_json::Value;

use super::fields::Fields;
use super::{GatekeeperEngine, Policy, Template, TemplateCode, names, native_validation, policy};
use crate::diagnostic::{Diagnostics, Site};

const TARGET: &str = "admission.k8s.gatekeeper.sh";
const CEL: &str = "K8sNativeValidation";

/// A template in CEL adds its policy to `policies`. `None` if it has no kind, which has been reported.
pub(super) fn read(
    document: Document,
    is_for_tests: bool,
    engine: GatekeeperEngine,
    policies: &mut Vec<Policy>,
    diagnostics: &mut Diagnostics,
) -> Option<Template> {
    let top = Fields::open(&document.value, Site::new(&document, ""), policy::TOP_FIELDS, diagnostics)?;
    // A cluster refuses an unknown field, and gator passes over it.
    let top = if is_for_tests { top.ignoring_unknown() } else { top };
    let spec = top.required_object("spec", &["crd", "targets"], diagnostics)?;
    let crd = spec.required_object("crd", &["spec"], diagnostics)?;
    let crd = crd.required_object("spec", &["names", "validation"], diagnostics)?;
    // Templates in the wild carry other names of a CRD, which Gatekeeper drops.
    let known = ["categories", "kind", "listKind", "plural", "shortNames", "singular"];
    let names = crd.required_object("names", &known, diagnostics)?;
    let kind = names.name("kind", names::KIND, diagnostics)?.to_owned();
    if document.name() != kind.to_lowercase() {
        let rule = format!("must be the template's name, `{}`, but for its case", document.name());
        names.refuse("kind", &rule, diagnostics);
    }

    let validation = crd.object("validation", &["legacySchema", "openAPIV3Schema"], diagnostics);
    let is_legacy =
        validation.as_ref().and_then(|of| of.typed("legacySchema", "a boolean", Value::as_bool, diagnostics));
    let mut schema = validation.and_then(|of| of.get("openAPIV3Schema")).cloned().unwrap_or_default();
    drop_descriptions(&mut schema);
    let targets = spec.objects("targets", &["code", "libs", "operations", "rego", "target"], diagnostics);
    let (mut code, mut operations) = (None, None);
    match &targets[..] {
        [target] if target.get("target").is_some_and(|name| name == TARGET) => {
            code = chosen_code(&document, target, engine, policies, diagnostics);
            operations = declared_operations(target, diagnostics);
        }
        _ => spec.refuse("targets", &format!("must have one item, whose `target` is `{TARGET}`"), diagnostics),
    }
    let prunes = !is_legacy.unwrap_or(!document.api_version().ends_with("/v1"));
    Some(Template { kind, schema, prunes, operations, code, is_for_tests, document })
}

fn drop_descriptions(schema: &mut Value) {
    let Value::Object(keywords) = schema else { return };
    keywords.remove("description");
    for (keyword, part) in keywords {
        match (keyword.as_str(), part) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(drop_descriptions),
            ("items" | "additionalProperties", part) => drop_descriptions(part),
            _ => {}
        }
    }
}

fn declared_operations(target: &Fields<'_>, diagnostics: &mut Diagnostics) -> Option<Vec<Operation>> {
    let listed = target.typed("operations", "a list", Value::as_array, diagnostics).filter(|all| !all.is_empty())?;
    if listed[..] == ["*"] {
        return Some(vec![Operation::Create, Operation::Update, Operation::Delete, Operation::Connect]);
    }
    let named: Option<Vec<_>> = listed.iter().map(|name| Operation::named(name.as_str()?)).collect();
    if named.is_none() {
        target.refuse("operations", "must be `*` alone, or some of CREATE, UPDATE, DELETE and CONNECT", diagnostics);
    }
    named
}

fn chosen_code(
    document: &Document,
    target: &Fields<'_>,
    engine: GatekeeperEngine,
    policies: &mut Vec<Policy>,
    diagnostics: &mut Diagnostics,
) -> Option<TemplateCode> {
    let code = target.objects("code", &["engine", "source"], diagnostics);
    let written_in = |name| code.iter().find(|item| item.get("engine").is_some_and(|own| own == name));
    let is_in_target = target.get("rego").is_some_and(|rego| rego != "");
    match (written_in(CEL), written_in("Rego")) {
        (Some(cel), rego) if engine == GatekeeperEngine::Cel || (rego.is_none() && !is_in_target) => {
            policies.push(native_validation::read(document, cel, diagnostics)?);
            Some(TemplateCode::Cel(policies.len() - 1))
        }
        _ if is_in_target => rego(target, diagnostics),
        (_, Some(item)) => {
            rego(&item.required_object("source", &["libs", "rego", "version"], diagnostics)?, diagnostics)
        }
        _ => {
            let rule = format!("must have the engine `Rego` or `{CEL}`, unless `rego` is given");
            target.refuse("code", &rule, diagnostics);
            None
        }
    }
}

fn rego(source: &Fields<'_>, diagnostics: &mut Diagnostics) -> Option<TemplateCode> {
    let is_v1 = source.choice("version", &[("", false), ("v0", false), ("v1", true)], diagnostics).unwrap_or_default();
    let main = source.expression("rego", diagnostics)?;
    Some(TemplateCode::Rego { modules: [main].into_iter().chain(source.texts("libs", diagnostics)).collect(), is_v1 })
}
