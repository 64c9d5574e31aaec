//! Stands for `mutate` without the feature `mutation`, where no mutating policy is compiled in.

use celadmit::Evaluator;
use serde_json::Value;

use super::policies::Tested;
use super::status::Answer;
use crate::report::secrets::Censor;
use crate::suite::coverage::Coverage;

pub(super) fn run(
    _: &Tested,
    _: (Evaluator<'_>, &[u8]),
    _: &mut Value,
    _: &Censor,
    _: &mut Coverage,
) -> Result<Vec<Answer>, Box<dyn std::error::Error>> {
    Err("a mutating policy needs the feature `mutation`".into())
}
