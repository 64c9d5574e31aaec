//! Times both back ends on the same AdmissionReviews, from bytes to response. Standard input has the suites.

#[path = "../../src/timing.rs"]
mod timing;

use std::error::Error;
use std::hint::black_box;
use std::io::{read_to_string, stdin};

use celadmit::{MemoryCluster, PolicySet, Scratch};
use celadmit_build::driver::{self, Input, Options};
use serde::Deserialize;
use serde_json::{Value, json};

const ROUNDS: usize = 300;

#[derive(Deserialize)]
struct Suite {
    cluster: Vec<Value>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    review: String,
}

/// One back end, with the cluster state of each suite.
struct BackEnd<'s> {
    policies: PolicySet,
    suites: Vec<(&'s Suite, MemoryCluster)>,
    scratch: Scratch,
    response: Vec<u8>,
}

impl<'s> BackEnd<'s> {
    fn new(policies: PolicySet, suites: &'s [Suite]) -> Result<Self, celadmit::Error> {
        let mut prepared = Vec::new();
        for suite in suites {
            let mut cluster = policies.cluster();
            suite.cluster.iter().try_for_each(|object| cluster.apply(object).map(drop))?;
            prepared.push((suite, cluster));
        }
        Ok(BackEnd { policies, suites: prepared, scratch: Scratch::new(), response: Vec::new() })
    }

    fn answer_all(&mut self, mut take: impl FnMut(&[u8], u64)) -> Result<(), celadmit::Error> {
        for (suite, cluster) in &self.suites {
            for case in &suite.cases {
                let decision = self.policies.evaluator(cluster).review(case.review.as_bytes(), &mut self.scratch)?;
                self.response.clear();
                decision.write_review(&mut self.response);
                take(&self.response, decision.cost());
            }
        }
        Ok(())
    }

    fn answers(&mut self) -> Result<Vec<(Vec<u8>, u64)>, celadmit::Error> {
        let mut answers = Vec::new();
        self.answer_all(|response, cost| answers.push((response.to_vec(), cost))).map(|()| answers)
    }

    fn run(&mut self) {
        black_box(self.answer_all(|response, _| _ = black_box(response)).is_ok());
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let name = std::env::args().nth(1).unwrap_or_default();
    let compiled = match name.as_str() {
        "kubescape" => celadmit::include_policies!("kubescape"),
        "gatekeeper" => celadmit::include_policies!("gatekeeper"),
        _ => return Err("usage: kubescape | gatekeeper".into()),
    };
    let corpus = option_env!("CELADMIT_CORPUS").ok_or("it was built without CELADMIT_CORPUS")?;
    let options = Options { allow: vec!["all".into()], gatekeeper_engine: "rego".parse()?, ..Options::default() };
    let (_, direct) = driver::load(&[Input::Path(format!("{corpus}/{name}/policies").into())], &options);

    let suites: Vec<Suite> = serde_json::from_str(&read_to_string(stdin())?)?;
    let mut compiled = BackEnd::new(compiled, &suites)?;
    let mut direct = BackEnd::new(direct.ok_or("the policies have errors")?, &suites)?;
    let answers = compiled.answers()?;
    if direct.answers()? != answers {
        return Err("the back ends differ in an answer or its cost".into());
    }
    let times = timing::fastest(ROUNDS, &mut [&mut || compiled.run(), &mut || direct.run()]);
    let micros = |seconds: f64| seconds * 1e6 / answers.len() as f64;
    println!("{}", json!({"compiled_us": micros(times[0]), "direct_us": micros(times[1])}));
    Ok(())
}
