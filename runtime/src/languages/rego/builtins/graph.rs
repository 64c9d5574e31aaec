//! Graphs, given as an object with the neighbours of each node.

use super::elements;
use crate::languages::context::Context;
use crate::languages::rego::access::sorted_entries;
use crate::languages::rego::{Values, compare};
use crate::values::Value;

/// `graph.reachable`. A node that is no key of the graph is left out.
pub fn reachable<'a>(cx: &Context<'a>, graph: &Value<'a>, start: &Value<'a>) -> Option<Value<'a>> {
    let Value::Map(graph) = graph else { return None };
    let nodes = sorted_entries(cx, graph);
    let (mut waiting, mut reached) = (vec![elements(start)?], Values::new(cx));
    let mut is_reached = vec![false; nodes.len()];
    while let Some(neighbours) = waiting.pop() {
        for node in neighbours {
            cx.round()?;
            if let Ok(at) = nodes.binary_search_by(|(key, _)| compare(key, node))
                && !std::mem::replace(&mut is_reached[at], true)
            {
                reached.push(node);
                waiting.extend(elements(&nodes[at].1));
            }
        }
    }
    Some(reached.set())
}
