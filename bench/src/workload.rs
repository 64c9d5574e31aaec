//! The `bench` corpus, if `CELADMIT_CORPUS` was set at build time, or else the example's reviews.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

use celadmit::{MemoryCluster, PolicySet, Violation};
use celadmit_manifest::document::read_path;
use serde_json::Value;
use serde_json::value::RawValue;

pub type Failure = Box<dyn Error>;

pub struct Workload {
    pub policies: PolicySet,
    pub cluster: MemoryCluster,
    /// As the API server wrote them.
    pub reviews: Vec<Vec<u8>>,
}

impl Workload {
    /// Loads it, and checks every answer against the recorded one.
    pub fn load() -> Result<Workload, Failure> {
        let policies = celadmit::include_policies!();
        let mut workload = Workload { cluster: policies.cluster(), policies, reviews: Vec::new() };
        match option_env!("CELADMIT_CORPUS") {
            Some(corpus) => workload.add_suite(&Path::new(corpus).join("bench/suites/all"))?,
            None => workload.add_examples()?,
        }
        Ok(workload)
    }

    fn add_suite(&mut self, suite: &Path) -> Result<(), Failure> {
        for document in read_path(&suite.join("cluster.yaml")).documents {
            self.cluster.apply(&document.value)?;
        }
        for line in fs::read_to_string(suite.join("cases.jsonl"))?.lines() {
            let case: BTreeMap<&str, &RawValue> = serde_json::from_str(line)?;
            let expected: Value = serde_json::from_str(case["expect"].get())?;
            let warnings = serde_json::from_value(expected["warnings"].clone())?;
            let answer = self.add(case["review"].get().into())?;
            if answer != (expected["allowed"] == true, warnings) {
                return Err(format!("the answer to {} is not the recorded one", case["name"]).into());
            }
        }
        Ok(())
    }

    fn add_examples(&mut self) -> Result<(), Failure> {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/admission-binary/reviews");
        for (name, expected) in [("allowed", (true, false)), ("warned", (true, true)), ("denied", (false, false))] {
            let (allowed, warnings) = self.add(fs::read(format!("{folder}/{name}.json"))?)?;
            if (allowed, allowed && !warnings.is_empty()) != expected {
                return Err(format!("the example's review {name} is not {name}").into());
            }
        }
        Ok(())
    }

    /// Adds a review, and returns its verdict and sorted warnings.
    fn add(&mut self, review: Vec<u8>) -> Result<(bool, Vec<String>), Failure> {
        let decision =
            self.policies.evaluator(&self.cluster).review(&review, &mut celadmit::Scratch::new())?.into_owned();
        let mut warnings: Vec<_> = decision.warnings().map(Violation::to_string).collect();
        warnings.sort();
        self.reviews.push(review);
        Ok((decision.allowed(), warnings))
    }
}
