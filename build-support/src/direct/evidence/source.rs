//! An expression as it was written, with code for each of its subexpressions.

use celadmit::__private::{Context, Value};

use crate::diagnostic::Site;
use crate::direct::function::{Loader, Probe, Scope, with_slots};
use crate::direct::node::Node;
use crate::link;
use crate::link::expression::Slot;
use crate::parse::ast::{Expr, NodeId};

pub(in crate::direct) struct Source {
    /// The name of the variable that it defines.
    pub(super) variable: Option<&'static str>,
    pub(super) text: &'static str,
    pub(super) site: Site,
    pub(super) syntax: Expr,
    /// By the id of a node. The parts of a constant have none, nor has `variables`.
    probes: Vec<Option<Probe>>,
    /// The name of each slot.
    locals: Vec<String>,
}

impl Source {
    pub fn load(scope: Scope<'_>, variable: Option<&'static str>, expression: &link::Expression<'_>) -> Option<Self> {
        let link::Probed { site, syntax, constants, function } = expression.probed.as_ref()?;
        let (statics, mut loader) = (scope.statics, Loader::new(scope, function));
        loader.expr(&function.body);
        let constant = |value| Probe { code: Node::Constant(statics.keep(statics.value(value))), scope: &[] };
        let mut probes = Vec::new();
        for (id, probe) in loader.probes.into_iter().chain(constants.iter().map(|(id, value)| (*id, constant(value)))) {
            probes.resize(probes.len().max(id as usize + 1), None);
            probes[id as usize] = Some(probe);
        }
        Some(Source {
            variable,
            text: statics.text(expression.source),
            site: Site::clone(site),
            syntax: Expr::clone(syntax),
            probes,
            locals: function.locals.iter().map(|local| local.name.clone()).collect(),
        })
    }

    fn probe(&self, id: NodeId) -> Option<&Probe> {
        self.probes.get(id as usize)?.as_ref()
    }

    pub(super) fn constant(&self, id: NodeId) -> Option<&'static Value<'static>> {
        if let Node::Constant(value) = self.probe(id)?.code { Some(value) } else { None }
    }

    /// Runs a subexpression. `local` gives the value of each name that is bound around it.
    pub(super) fn evaluate<'a>(
        &self,
        cx: &Context<'a>,
        id: NodeId,
        local: impl Fn(&str) -> Option<&'a Value<'a>>,
    ) -> Option<&'a Value<'a>> {
        let probe = self.probe(id)?;
        cx.evaluate_aside(|cx| {
            with_slots(cx, self.locals.len(), |slots| {
                for &Slot(slot) in probe.scope {
                    slots[slot].set(local(&self.locals[slot]).map(|value| (value, 0)));
                }
                probe.code.kept(cx, slots)
            })
        })
    }
}
