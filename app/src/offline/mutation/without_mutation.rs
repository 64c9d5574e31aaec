//! Stands for `engine` without the feature `mutation`.

use celadmit::host::{Policy, StockPlugins};
use celadmit::{Evaluator, PolicySet, Scratch};
use celadmit_manifest::admit::Received;

use super::Mutations;

pub(crate) fn policies(_: &PolicySet) -> impl Iterator<Item = &'static Policy> + Clone + use<> {
    std::iter::empty()
}

pub(crate) fn expressions(_: &PolicySet) -> Vec<(&'static str, Vec<&'static str>)> {
    Vec::new()
}

pub(crate) fn run(
    _: (Evaluator<'_>, &StockPlugins),
    _: &[u8],
    _: &mut Received,
    _: &mut Scratch,
) -> Result<Mutations, Box<dyn std::error::Error>> {
    Ok(Mutations::default())
}
