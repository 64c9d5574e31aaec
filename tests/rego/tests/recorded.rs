//! Each recorded case gives OPA's answer, or its compile error at the marked place.

use celadmit_build::Severity;
use celadmit_build::driver::{self, Input, Options};
use celadmit_rego_tests::{Case, FORMS, answer, cluster, recorded, sets};
use serde_json::Value;

const MARK: char = '‹';

fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{} differences:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn answers_are_those_of_opa_with_either_back_end_and_without_read_plans() {
    let world: Value = serde_json::from_str(include_str!("../world.json")).unwrap();
    let sets = sets();
    let cases: Vec<Case> = recorded().unwrap().into_iter().filter(|case| case.refusal.is_none()).collect();
    assert_eq!(cases.len(), 735);
    assert!(cases.iter().all(|case| !case.answers.is_empty()));
    let mut faults = Vec::new();
    for case in cases {
        let name = case.kind.to_lowercase();
        let forms = sets.iter().find(|[set, ..]| set.names().any(|own| own == name)).unwrap();
        let mut whole = Vec::new();
        for (set, form) in forms.iter().zip(FORMS) {
            let cluster = cluster(set, &case.kind, &case.parameters, world["inventory"].as_array().unwrap()).unwrap();
            for (position, expected) in case.answers.iter().enumerate() {
                let found = answer(set, &cluster, &world["requests"][position]).unwrap();
                let is_conflict = found.as_str().is_some_and(|error| error.contains("conflict"));
                let is_right = match case.modules[0].contains("# stricter:") {
                    true => is_conflict && expected != "conflict",
                    false => found == *expected || (is_conflict && expected == "conflict"),
                };
                if whole.len() == position {
                    whole.push(found.clone());
                }
                if !is_right || found != whole[position] {
                    faults.push(format!("{}, {form}:\n   OPA {expected}\n  ours {found}", case.place));
                }
            }
        }
    }
    assert_none(&faults);
}

/// What is wrong with the first error of some files, one of which has the mark.
fn misplaced(files: &[(String, String)], refusal: &str) -> Option<String> {
    let expected = files.iter().find_map(|(name, text)| {
        let before = text.split_once(MARK)?.0;
        let column = before.rsplit('\n').next()?.chars().count() + 1;
        Some((Some(name.clone()), Some(before.matches('\n').count() + 1), Some(column)))
    });
    let inputs: Vec<Input> =
        files.iter().map(|(name, text)| Input::Inline { name: name.clone(), text: text.replace(MARK, "") }).collect();
    let (report, code) = driver::compile(&inputs, &Options::default());
    let first = report.diagnostics.into_iter().find(|found| found.severity == Severity::Error);
    let found = first.map(|error| (error.message, (error.file, error.line, error.column)));
    let is_right = |(message, place): &(String, _)| message.contains(refusal) && Some(place) == expected.as_ref();
    (code.is_some() || !found.as_ref().is_some_and(is_right))
        .then(|| format!("expected {refusal:?} at {expected:?}, found {found:?}"))
}

#[test]
fn mistakes_are_refused_at_their_place_in_a_template_and_in_a_file() {
    let cases: Vec<Case> = recorded().unwrap().into_iter().filter(|case| case.refusal.is_some()).collect();
    assert_eq!(cases.len(), 50);
    let mut faults = Vec::new();
    for case in cases {
        let mut modules: Vec<_> =
            case.modules.iter().enumerate().map(|(at, text)| (format!("{at}.rego"), text.clone())).collect();
        modules.push(("main.rego".into(), "package kubernetes.admission\ndeny := data.p.violation\n".into()));
        for files in [vec![("template.yaml".to_owned(), case.template())], modules] {
            let fault = misplaced(&files, case.refusal.as_ref().unwrap());
            faults.extend(fault.map(|fault| format!("{}: {fault}", case.place)));
        }
    }
    assert_none(&faults);
}
