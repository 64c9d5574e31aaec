//! Conditions on a request, as binary decision diagrams: equal conditions are one value, and an impossible one is
//! [`Cond::NEVER`].

use rustc_hash::FxHashMap;

/// What each condition has been turned into.
pub(super) type Memo = FxHashMap<Cond, Cond>;

/// Diagrams can grow exponentially. Past this many steps the answers are worthless, and [`Logic::is_exhausted`].
const MAX_STEPS: usize = 400_000;

/// A condition over the atoms of one [`Logic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cond(usize);

impl Cond {
    pub(super) const NEVER: Cond = Cond(0);
    pub(super) const ALWAYS: Cond = Cond(1);

    pub(super) fn of(holds: bool) -> Cond {
        if holds { Cond::ALWAYS } else { Cond::NEVER }
    }

    pub(super) fn is_possible(self) -> bool {
        self != Cond::NEVER
    }
}

/// Later atoms are tested first, so that adding a term to a long chain takes one step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    atom: usize,
    then: Cond,
    otherwise: Cond,
}

#[derive(Default)]
pub(super) struct Logic {
    nodes: Vec<Node>,
    known: FxHashMap<Node, Cond>,
    choices: FxHashMap<(Cond, Cond, Cond), Cond>,
}

impl Logic {
    pub(super) fn is_exhausted(&self) -> bool {
        self.choices.len() > MAX_STEPS
    }

    pub(super) fn atom(&mut self, atom: usize) -> Cond {
        self.intern(Node { atom, then: Cond::ALWAYS, otherwise: Cond::NEVER })
    }

    pub(super) fn not(&mut self, cond: Cond) -> Cond {
        self.choose(cond, Cond::NEVER, Cond::ALWAYS)
    }

    pub(super) fn and(&mut self, left: Cond, right: Cond) -> Cond {
        // Ordered, so that both spellings are worked out once, and a constant comes first.
        let (low, high) = if left.0 < right.0 { (left, right) } else { (right, left) };
        self.choose(low, high, Cond::NEVER)
    }

    pub(super) fn or(&mut self, left: Cond, right: Cond) -> Cond {
        let (low, high) = if left.0 < right.0 { (left, right) } else { (right, left) };
        self.choose(low, Cond::ALWAYS, high)
    }

    /// `cond && !excluded`.
    pub(super) fn unless(&mut self, cond: Cond, excluded: Cond) -> Cond {
        self.choose(excluded, Cond::NEVER, cond)
    }

    /// Where `cond` holds for some value of the atoms that are `free`. `done` keeps the results for those atoms.
    pub(super) fn for_some(&mut self, cond: Cond, free: &dyn Fn(usize) -> bool, done: &mut Memo) -> Cond {
        self.eliminate(cond, free, Logic::or, done)
    }

    /// Where `cond` holds for every value of the atoms that are `free`.
    pub(super) fn for_all(&mut self, cond: Cond, free: &dyn Fn(usize) -> bool, done: &mut Memo) -> Cond {
        self.eliminate(cond, free, Logic::and, done)
    }

    /// Where `cond` holds once the atoms that are `free` are false.
    pub(super) fn for_false(&mut self, cond: Cond, free: &dyn Fn(usize) -> bool, done: &mut Memo) -> Cond {
        self.eliminate(cond, free, |_, _, otherwise| otherwise, done)
    }

    /// `join` makes one condition of those for a free atom's being true and false.
    fn eliminate(
        &mut self,
        cond: Cond,
        free: &dyn Fn(usize) -> bool,
        join: fn(&mut Logic, Cond, Cond) -> Cond,
        done: &mut Memo,
    ) -> Cond {
        let Some(node) = self.node(cond) else { return cond };
        if let Some(result) = done.get(&cond) {
            return *result;
        }
        let then = self.eliminate(node.then, free, join, done);
        let otherwise = self.eliminate(node.otherwise, free, join, done);
        let result =
            if free(node.atom) { join(self, then, otherwise) } else { self.intern(Node { then, otherwise, ..node }) };
        done.insert(cond, result);
        result
    }

    fn choose(&mut self, test: Cond, then: Cond, otherwise: Cond) -> Cond {
        let Some(top) = self.node(test) else { return if test.is_possible() { then } else { otherwise } };
        // Within a branch the test is settled.
        let then = if then == test { Cond::ALWAYS } else { then };
        let otherwise = if otherwise == test { Cond::NEVER } else { otherwise };
        if then == otherwise {
            return then;
        }
        if (then, otherwise) == (Cond::ALWAYS, Cond::NEVER) || self.is_exhausted() {
            return test;
        }
        if let Some(result) = self.choices.get(&(test, then, otherwise)) {
            return *result;
        }
        let atom_of = |cond| self.node(cond).map_or(0, |node| node.atom);
        let atom = top.atom.max(atom_of(then)).max(atom_of(otherwise));
        let [a, b, c] = [self.split(test, atom), self.split(then, atom), self.split(otherwise, atom)];
        let high = self.choose(a.then, b.then, c.then);
        let low = self.choose(a.otherwise, b.otherwise, c.otherwise);
        let result = self.intern(Node { atom, then: high, otherwise: low });
        self.choices.insert((test, then, otherwise), result);
        result
    }

    fn split(&self, cond: Cond, atom: usize) -> Node {
        self.node(cond).filter(|node| node.atom == atom).unwrap_or(Node { atom, then: cond, otherwise: cond })
    }

    fn node(&self, cond: Cond) -> Option<Node> {
        self.nodes.get(cond.0.checked_sub(2)?).copied()
    }

    fn intern(&mut self, node: Node) -> Cond {
        if node.then == node.otherwise {
            return node.then;
        }
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Cond(self.nodes.len() + 1)
        })
    }
}
