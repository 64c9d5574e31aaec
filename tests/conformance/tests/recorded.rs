//! Each recorded request gets the recorded answer, and the two back ends give it in the same bytes at the same cost.

use std::error::Error;
use std::fs;
use std::path::Path;

use celadmit::{PolicySet, Scratch};
use celadmit_build::driver::{self, Input, Options};
use celadmit_manifest::document::read_path;
use celadmit_manifest::schema::Schemas;
use serde_json::{Value, json};

/// The response as `expect` has it.
fn verdict(review: &[u8]) -> Result<Value, Box<dyn Error>> {
    let response = &serde_json::from_slice::<Value>(review)?["response"];
    let mut warnings: Vec<String> = serde_json::from_value(response["warnings"].clone()).unwrap_or_default();
    warnings.sort();
    let annotations = response["auditAnnotations"].as_object().cloned().unwrap_or_default();
    let mut verdict = json!({"allowed": response["allowed"], "warnings": warnings, "auditAnnotations": annotations});
    for key in ["code", "reason", "message"].into_iter().filter(|_| response["allowed"] == false) {
        verdict[key] = response["status"][key].clone();
    }
    Ok(verdict)
}

/// The number of cases, after printing each that differs.
fn replay(policies: &PolicySet, corpus: &str) -> Result<usize, Box<dyn Error>> {
    let (mut cases, mut differing, mut scratch) = (0, 0, Scratch::new());
    let schemas = Schemas::embedded(&policies.program().kubernetes(), policies.program().definitions);
    let folder = Path::new("corpus").join(corpus);
    let options = Options { kubernetes: "1.34".parse()?, allow: vec!["all".into()], ..Options::default() };
    let direct = driver::load(&[Input::Path(folder.join("policies"))], &options).1.ok_or("the policies have errors")?;
    for suite in fs::read_dir(folder.join("suites"))? {
        let (suite, mut back_ends) = (suite?.path(), [policies, &direct].map(|set| (set, set.cluster())));
        for document in read_path(&suite.join("cluster.yaml")).documents {
            for (_, cluster) in &mut back_ends {
                cluster.apply(&celadmit_manifest::stored(&document, &schemas))?;
            }
        }
        for line in fs::read_to_string(suite.join("cases.jsonl"))?.lines() {
            let case: Value = serde_json::from_str(line)?;
            let [compiled, direct] = back_ends.each_ref().map(|(set, cluster)| {
                let (review, mut response) = (case["review"].to_string(), Vec::new());
                let decision = set.evaluator(cluster).review(review.as_bytes(), &mut scratch)?;
                decision.write_review(&mut response);
                Ok::<_, Box<dyn Error>>((String::from_utf8(response)?, decision.cost()))
            });
            let compiled = compiled?;
            assert_eq!(direct?, compiled, "{}: {}", suite.display(), case["name"]);
            let answer = verdict(compiled.0.as_bytes())?;
            if answer != case["expect"] {
                println!("{}: {}\n  want {}\n  got  {answer}", suite.display(), case["name"], case["expect"]);
                differing += 1;
            }
            cases += 1;
        }
    }
    if differing == 0 { Ok(cases) } else { Err(format!("{differing} of {cases} answers differ").into()) }
}

#[test]
fn the_language_is_the_api_servers() {
    assert_eq!(replay(&celadmit_conformance::language(), "language").unwrap(), 2219);
}

#[test]
fn policies_and_bindings_behave_as_in_the_api_server() {
    assert_eq!(replay(&celadmit_conformance::semantics(), "semantics").unwrap(), 515);
}

#[test]
fn random_expressions_give_the_api_servers_values_errors_and_costs() {
    assert_eq!(replay(&celadmit_conformance::random(), "random").unwrap(), 607);
}

#[test]
fn corner_cases_are_the_api_servers() {
    assert_eq!(replay(&celadmit_conformance::corners(), "corners").unwrap(), 41);
}

#[test]
fn objects_and_params_are_converted_as_by_the_api_server() {
    assert_eq!(replay(&celadmit_conformance::conversion(), "conversion").unwrap(), 44);
}
