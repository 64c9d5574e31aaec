//! celadmit, with all the templates compiled in.

use celadmit::{MemoryCluster, PolicySet, Scratch};
use serde_json::Value;

use crate::work::{Case, Failure, Suite};

pub struct Ours {
    policies: PolicySet,
    scratch: Scratch,
    response: Vec<u8>,
}

impl Ours {
    pub fn new() -> Ours {
        Ours { policies: celadmit::include_policies!(), scratch: Scratch::new(), response: Vec::new() }
    }

    pub fn cluster(&self, suite: &Suite) -> Result<MemoryCluster, Failure> {
        let mut cluster = self.policies.cluster();
        for object in &suite.cluster {
            cluster.apply(object)?;
        }
        Ok(cluster)
    }

    /// The response's bytes, from an AdmissionReview's.
    pub fn answer(&mut self, cluster: &MemoryCluster, review: &[u8]) -> Result<&[u8], celadmit::Error> {
        self.response.clear();
        self.policies.evaluator(cluster).review(review, &mut self.scratch)?.write_review(&mut self.response);
        Ok(&self.response)
    }

    /// Fails unless the written response has the recorded answer.
    pub fn check(&mut self, cluster: &MemoryCluster, case: &Case) -> Result<(), Failure> {
        let written: Value = serde_json::from_slice(self.answer(cluster, case.review.as_bytes())?)?;
        let response = &written["response"];
        let warnings: Vec<_> =
            response["warnings"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        let told = if response["allowed"] == true {
            warnings.join("\n")
        } else {
            response["status"]["message"].as_str().ok_or("a denial has no message")?.into()
        };
        if response["allowed"] == case.allowed && told == case.violations.join("\n") {
            return Ok(());
        }
        Err(format!("celadmit's answer to {} is not the recorded one: {response}", case.name).into())
    }
}
