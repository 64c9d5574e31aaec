//! An upper bound on what a policy's messages can cost.
//!
//! The API server evaluates every message, even of a validation that passes, and all that can come of one is that the
//! budget runs out. Where a bound shows that it will not, the runtime leaves such messages out.

use celadmit::__private::{SMALL_INPUT, Value};

use crate::check::checked::Expressions;
use crate::lower::ir::{Call, Input, Key, Node, Step};

/// The longest text that `string` makes of a number, a time or a duration.
const PRINTED: u64 = 64;

/// The bound for inputs in which no string, list or map is larger than `SMALL_INPUT`; `None` if none is known.
pub(super) fn messages(code: &Expressions<Node<'_>>) -> Option<u64> {
    let mut bounds = Bounds { definitions: &code.variables, variables: vec![None; code.variables.len()] };
    code.messages.iter().flatten().try_fold(0, |sum: u64, message| sum.checked_add(bounds.of(message)?.cost))
}

#[derive(Clone, Copy, Default)]
struct Bound {
    cost: u64,
    /// Of the value, and of anything inside it.
    size: u64,
}

struct Bounds<'c, 'a> {
    definitions: &'c [Node<'a>],
    variables: Vec<Option<Option<Bound>>>,
}

impl<'a> Bounds<'_, 'a> {
    fn of(&mut self, node: &Node<'a>) -> Option<Bound> {
        let is_fixed = |it: &Step<'_>| matches!(it.key, Key::Field(_) | Key::Computed { key: Node::Constant(_), .. });
        let (own, operands) = match node {
            Node::Constant(constant) => (0, Bound { cost: 0, size: size(constant) }),
            Node::Input(Input::Object | Input::OldObject | Input::Params | Input::Request) => {
                (0, Bound { cost: 0, size: SMALL_INPUT as u64 })
            }
            Node::Variable(position) => (0, self.variable(*position)?),
            Node::Charged(inner, units) => (*units, self.of(inner)?),
            Node::Not(inner) | Node::Succeeds(inner) | Node::Among(inner, _) => (0, self.of(inner)?),
            Node::And(operands) | Node::Or(operands) | Node::OrElse { operands, .. } => (0, self.all(&operands[..])?),
            Node::Conditional(parts) => (0, self.all(&parts[..])?),
            Node::Equal { operands, .. } => self.all(&operands[..]).map(|both| (both.size / 10 + 1, both))?,
            Node::Path(path) if path.steps.iter().all(is_fixed) => (path.steps.len() as u64 + 1, self.of(&path.base)?),
            Node::Call(call) => return self.call(call),
            _ => return None,
        };
        Some(Bound { cost: operands.cost.checked_add(own)?, ..operands })
    }

    fn all(&mut self, nodes: &[Node<'a>]) -> Option<Bound> {
        nodes.iter().try_fold(Bound::default(), |all, node| {
            let one = self.of(node)?;
            Some(Bound { cost: all.cost.checked_add(one.cost)?, size: all.size.checked_add(one.size)? })
        })
    }

    /// Counted at each use, though it is paid once.
    fn variable(&mut self, position: usize) -> Option<Bound> {
        if self.variables[position].is_none() {
            self.variables[position] = Some(self.of(&self.definitions[position]));
        }
        self.variables[position].flatten()
    }

    /// These functions cost at most a tenth of their arguments' sizes together, and give nothing larger than that sum.
    fn call(&mut self, call: &Call<'a>) -> Option<Bound> {
        matches!(call.function, "_+_" | "string" | "size" | "dyn" | "hasValue" | "value").then_some(())?;
        let args = self.all(&call.args)?;
        Some(Bound { cost: args.cost.checked_add(args.size / 10 + 1)?, size: args.size.max(PRINTED) })
    }
}

/// At least 1, which is the size that cost formulas give to what has none.
fn size(constant: &Value<'_>) -> u64 {
    constant.largest_size().max(1) as u64
}
