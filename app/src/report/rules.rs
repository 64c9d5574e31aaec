//! Describes each rule that a finding can name, for SARIF.

use celadmit::host::Policy;
use celadmit::{PolicySet, pod_security};

use super::annotation::sarif::Rule;
use crate::offline::{mutation, rego};

const REFUSED: [&str; 4] = [
    super::mutation::REFUSED,
    "The API server would refuse what the mutating policies made of an object.",
    "After the mutating policies, the API server runs its admission plugins again and checks the object's namespace.",
    "Change the object or the mutation as the message says. `--diff` shows what each policy changed.",
];

/// The id, summary, description and help of the rules that are no policy.
const BUILT_IN: [[&str; 4]; 8] = [
    [
        pod_security::NAME,
        "A Pod or workload breaks a Pod Security Standard.",
        "Pod Security admission holds Pods and the templates of workloads to the baseline or restricted level that \
         their namespace's labels, its configuration or `--pod-security` set.",
        "Change the fields that the message names. The levels are described at \
         https://kubernetes.io/docs/concepts/security/pod-security-standards/.",
    ],
    [
        "celadmit/invalid",
        "The API server would refuse an object as invalid.",
        "Before any policy sees an object, the API server holds it to the schema and rules of its CRD, or to the field \
         rules of its built-in kind.",
        "Change the field as the message says.",
    ],
    [
        "celadmit/validation-warning",
        "The API server would accept an object with a warning.",
        "The API server's validation warns of some faults and lets them pass, such as a CRD's rule that fails on a value \
         which an update leaves unchanged.",
        "Change the field as the message says.",
    ],
    [
        "celadmit/not-evaluated",
        "Rules of a CRD were not evaluated.",
        "The objects of this CRD were checked without some of its rules, so the API server may still refuse them.",
        "Mend the cause that the message names, and run the command again.",
    ],
    [
        "celadmit/unknown-field",
        "An object has a field that its kind does not have.",
        "The API server drops an unknown field, or refuses the object under strict field validation. The policies do \
         not see the field.",
        "Check the field's spelling and indentation, and the version of Kubernetes or of the CRD.",
    ],
    [
        "celadmit/duplicate-field",
        "An object has a field twice.",
        "The API server keeps the last value of a repeated field, or refuses the object under strict field validation.",
        "Remove one of the two.",
    ],
    [
        "celadmit/assumption",
        "A verdict rests on something that was not given.",
        "The policies went by something that the input does not settle, such as a namespace's labels, or how a null is \
         sent. A cluster may give another verdict.",
        "Give what the message names.",
    ],
    [
        "celadmit/not-checked",
        "An object or file could not be checked.",
        "No verdict was reached, so the policies may or may not admit it.",
        "Mend the cause that the message names, and run the command again.",
    ],
];

pub(super) fn all(policies: &PolicySet) -> Vec<Rule> {
    let mut names = Vec::from_iter(policies.names());
    // A policy and a template may share a name.
    names.dedup();
    let (packages, _) = rego::packages(policies);
    let compiled = names.into_iter().map(|name| {
        if packages.contains(&name) {
            return rule([
                name,
                &format!("A document breaks one of conftest's rules in the package {name}."),
                &format!("A `deny`, `violation` or `warn` rule of the Rego package `{name}` holds for the document."),
                "Change the document as the rule's message says.",
            ]);
        }
        policies.program().named(name).first().map_or_else(|| of_rego(name), |policy| of_policy(policy))
    });
    let mutating = mutation::named(policies).filter(|policy| !policies.names().any(|name| name == policy.name));
    let refused = policies.has_mutations().then_some(REFUSED);
    compiled.chain(mutating.map(of_mutating)).chain(BUILT_IN.into_iter().chain(refused).map(rule)).collect()
}

fn of_mutating(Policy { name, kyverno, .. }: &Policy) -> Rule {
    let (kind, lost) = match kyverno {
        Some(_) => ("Kyverno policy", "any of its mutations"),
        None => ("MutatingAdmissionPolicy", "that mutation"),
    };
    rule([
        name,
        &format!("The mutating policy {name} fails on an object."),
        &format!(
            "An error in the {kind} {name} denies the request, or under `failurePolicy: Ignore` \
             leaves the object without {lost}."
        ),
        "Change the object or the policy as the message says.",
    ])
}

fn of_policy(policy: &Policy) -> Rule {
    let name = policy.name;
    let kind = if policy.kyverno.is_some() { "Kyverno policy" } else { "ValidatingAdmissionPolicy" };
    let mut description = format!("The {kind} {name} fails a request that it matches");
    let mut help = format!("Change the object so that each validation of {name} is true.");
    for (index, validation) in policy.validations.iter().enumerate() {
        description.extend([if index == 0 { ", saying: " } else { "; or " }, validation.message.trim()]);
        help.extend(["\n\n", validation.source().trim()]);
    }
    rule([name, &format!("An object breaks the policy {name}."), &description, &help])
}

fn of_rego(name: &str) -> Rule {
    // Gatekeeper names a template for its kind, so no template's name holds a dot.
    if name.contains('.') {
        return rule([
            name,
            "An object breaks one of OPA's admission rules.",
            &format!("A `deny` rule of the Rego package `{name}` holds for the request."),
            "Change the object as the rule's message says.",
        ]);
    }
    rule([
        name,
        &format!("An object breaks a constraint of the template {name}."),
        &format!("A constraint of the Gatekeeper ConstraintTemplate {name} matches the object and finds a violation."),
        "Change the object as the message says, or the `match` or `parameters` of the constraint.",
    ])
}

fn rule(texts: [&str; 4]) -> Rule {
    let [id, summary, description, help] = texts.map(str::to_owned);
    Rule { id, summary, description, help, is_markdown: false, level: None }
}
