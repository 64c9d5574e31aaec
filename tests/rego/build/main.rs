//! Compiles the recorded cases and some seeded random rules, each as a ConstraintTemplate.

#[allow(dead_code, reason = "only the tests read what is expected")]
#[path = "../src/case.rs"]
mod case;
mod random;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use celadmit_build::Builder;

use crate::case::Case;
use crate::random::Generator;

const OF_REQUEST: [&str; 3] = ["input.review.object", "input.review.object", "input.review.oldObject"];
const OF_INVENTORY: [&str; 1] = [r#"data.inventory.cluster["example.com/v1"].Thing.x"#];
const RANDOM: usize = 120;
const RANDOM_OF_INVENTORY: usize = 8;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=recorded");
    let mut cases = case::recorded()?;
    cases.retain(|case| case.refusal.is_none());
    let mut generator = Generator::new(9);
    for number in 0..RANDOM {
        let module = generator.module(if number < RANDOM_OF_INVENTORY { &OF_INVENTORY } else { &OF_REQUEST });
        let kind = format!("Random{number}");
        cases.push(Case { place: kind.clone(), kind, is_v1: true, modules: vec![module], ..Case::default() });
    }
    // All templates of a set share one read plan for the cluster's state, so each that reads it has a set of its own.
    let (alone, together): (Vec<_>, Vec<_>) =
        cases.into_iter().partition(|case| case.modules.iter().any(|text| text.contains("inventory")));
    let (mut sets, out) = (Vec::new(), PathBuf::from(env::var("OUT_DIR")?));
    for group in alone.chunks(1).chain([&together[..]]) {
        let name = format!("set{}", sets.len());
        let add = |builder: Builder, case: &Case| builder.inline(format!("{}.yaml", case.place), case.template());
        group.iter().fold(Builder::new(), add).allow("all").output(&name).compile()?;
        // The direct back end loads the same templates from this file.
        let templates: Vec<_> = group.iter().map(Case::template).collect();
        fs::write(out.join(format!("{name}.yaml")), templates.join("---\n"))?;
        sets.push(format!("celadmit::include_policies!({name:?})"));
    }
    Ok(fs::write(out.join("sets.rs"), format!("vec![{}]", sets.join(", ")))?)
}
