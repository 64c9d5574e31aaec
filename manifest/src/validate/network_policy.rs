//! A NetworkPolicy: its types, peers and ports.

use serde_json::Value;

use super::addresses::{CIDR, Range};
use super::forms::PROTOCOLS;
use super::{Field, labels};

pub(super) fn check(policy: &Field<'_>, _: Option<&Value>) {
    let spec = policy.get("spec");
    labels::selector(&spec.get("podSelector"));
    for (direction, peers) in [("ingress", "from"), ("egress", "to")] {
        spec.each(direction, |rule| {
            rule.each("ports", port);
            rule.each(peers, peer);
        });
    }
    let types = spec.get("policyTypes");
    if types.list().len() > 2 {
        types.invalid("list Ingress and Egress at most once each");
    } else {
        types.items().for_each(|item| item.one_of(&["Ingress", "Egress"]));
    }
}

fn port(entry: &Field<'_>) {
    entry.get("protocol").one_of(PROTOCOLS);
    let (first, last) = (entry.get("port"), entry.get("endPort"));
    first.port();
    match first.value.as_i64() {
        _ if !last.is_set() => {}
        None => last.invalid("a range needs a number as its `port`: give one, or remove `endPort`"),
        Some(first) if last.number() < first => last.invalid("must be no less than `port`"),
        Some(_) => last.port(),
    }
}

fn peer(peer: &Field<'_>) {
    let selectors = [peer.get("podSelector"), peer.get("namespaceSelector")];
    selectors.iter().for_each(labels::selector);
    let has_selector = selectors.iter().any(Field::is_set);
    match peer.given("ipBlock") {
        Some(block) => {
            ip_block(&block);
            if has_selector {
                peer.forbidden("an `ipBlock` cannot share a peer with a selector: make it an item of its own");
            }
        }
        None if has_selector => {}
        None => peer.required("give a `podSelector`, a `namespaceSelector` or an `ipBlock`"),
    }
}

fn ip_block(block: &Field<'_>) {
    let cidr = block.get("cidr");
    cidr.require_form(CIDR);
    let Some(outer) = Range::parse(cidr.text()) else { return };
    block.each("except", |except| match Range::parse(except.text()) {
        None => except.invalid(CIDR.advice),
        Some(inner) if outer.excludes(inner) => except.invalid("must be a smaller range inside `cidr`"),
        Some(_) => {}
    });
}
