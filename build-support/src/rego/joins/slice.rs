//! Splits the steps after a read of `data` into those that depend only on the scanned object and those that do not depend
//! on it, and finds the equalities between the two.
//!
//! Each slice leaves out the other's conditions, so it computes at least the values that the steps do. It also raises
//! every error of its side: the runtime never skips an object whose slice failed, and skips none if the request's did.
//! That leaves the steps that depend on both sides. The search ends at the first of those that could raise an error.

use std::collections::{BTreeMap, BTreeSet};
use std::{mem, slice};

use celadmit::__private::Value;

use super::effects::{Effects, any, can_conflict, is_under_with};
use super::{first_unused, instantiate};
use crate::rego::ast::Shape;
use crate::rego::ir::{Atom, Block, Op, Rule, Scan, Step, Var, walk};
use crate::rego::resolve::RuleKind;

/// The most steps that are looked at, with those of the functions that are followed.
const MAX_STEPS: usize = 512;
/// The most scans of a slice, and the most calls and blocks that are followed into one another.
const MAX_NESTING: usize = 32;

/// Steps that run after the read of `data`: the rest of its block, or of a block around it.
pub(super) struct Continuation<'b, 'a> {
    /// The comprehension that holds what the previous continuation gives.
    pub collection: Option<(Var, Shape)>,
    pub steps: &'b [Step<'a>],
}

pub(super) struct Slices<'a> {
    pub path: Vec<Option<String>>,
    /// Each gives arrays, with one item for each equality.
    pub keys: Block<'a>,
    pub probes: Block<'a>,
    /// The variables that `probes` takes.
    pub arguments: Vec<Var>,
    /// The position of a continuation, and that of a step in it.
    pub last_comparison: (usize, usize),
}

/// What a value depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Neither,
    Object,
    Request,
    Both,
}

impl Side {
    fn and(self, other: Side) -> Side {
        match (self, other) {
            (Side::Neither, side) | (side, Side::Neither) => side,
            _ if self == other => self,
            _ => Side::Both,
        }
    }
}

/// A comprehension over the scanned objects, until its one use.
#[derive(Clone, Copy)]
struct Collected<'a> {
    var: Var,
    shape: Shape,
    member: Atom<'a>,
}

/// Its functions return `None` where the search ends. The equalities up to there count.
struct Slicer<'r, 'a> {
    rules: &'r [Rule<'a>],
    effects: &'r [Effects],
    /// How often the branch uses each variable.
    uses: BTreeMap<Var, usize>,
    next: Var,
    steps_left: usize,
    /// How many calls and blocks have been followed into.
    depth: usize,
    /// A variable that is not here was bound before the read, and belongs to the request.
    sides: BTreeMap<Var, Side>,
    aliases: BTreeMap<Var, Atom<'a>>,
    /// The results of `==` and `in` between the sides, with the built-in's name and operands.
    comparisons: BTreeMap<Var, (&'static str, [Atom<'a>; 2])>,
    /// The object's slice and the request's.
    slices: [Block<'a>; 2],
    /// How much of each is needed.
    lengths: [usize; 2],
    equalities: Vec<[Atom<'a>; 2]>,
    /// The part of `data` that `path` has led to, while it may hold several objects.
    container: Option<Var>,
    path: Vec<Option<String>>,
    /// The key of `path` from which on the objects under any key count, because a step before it can fail for them.
    fallible_from: Option<usize>,
    collected: Option<Collected<'a>>,
    /// Whether the steps at hand need not hold for the round to go on. They are followed only for their errors.
    is_trial: bool,
    /// Whether an equality follows a scan of the request. Another scan would multiply the probes.
    has_many_probes: bool,
}

/// `None` if no index can narrow the `data` that the first step reads.
pub(super) fn slice<'a>(
    rules: &[Rule<'a>],
    effects: &[Effects],
    branch: &Block<'a>,
    arity: usize,
    continuations: &[Continuation<'_, 'a>],
) -> Option<Slices<'a>> {
    let read @ Step::Let(data, _) = continuations.first()?.steps.first()? else { return None };
    let mut uses = BTreeMap::new();
    walk(branch, &mut |step| step.used().into_iter().for_each(|var| *uses.entry(var).or_default() += 1));
    let mut slicer = Slicer {
        rules,
        effects,
        uses,
        next: first_unused(branch, arity),
        steps_left: MAX_STEPS,
        depth: 0,
        sides: BTreeMap::from([(*data, Side::Object)]),
        aliases: BTreeMap::new(),
        comparisons: BTreeMap::new(),
        slices: [vec![read.clone()], Vec::new()],
        lengths: [0; 2],
        equalities: Vec::new(),
        container: Some(*data),
        path: Vec::new(),
        fallible_from: None,
        collected: None,
        is_trial: false,
        has_many_probes: false,
    };
    let mut last_comparison = None;
    let mut given = None;
    'search: for (outward, Continuation { collection, steps }) in continuations.iter().enumerate() {
        if let Some((var, shape)) = *collection {
            let (Some(member), None, true) = (given.take(), slicer.collected, slicer.is_used_once(var)) else { break };
            (slicer.collected, slicer.container) = (Some(Collected { var, shape, member }), None);
        }
        for (at, step) in steps.iter().enumerate().skip(usize::from(outward == 0)) {
            let before = slicer.equalities.len();
            let outcome = slicer.own_step(step, steps.get(at + 1));
            if slicer.equalities.len() > before {
                last_comparison = Some((outward, at));
            }
            match (outcome, step) {
                (None, _) => break 'search,
                (_, Step::Give(value)) => given = Some(slicer.resolved(*value)),
                _ => {}
            }
        }
    }
    slicer.finish(last_comparison?)
}

/// The fewest and the most keys at which an object stands under a path's first two.
fn object_depth(path: &[Option<String>]) -> Option<(usize, usize)> {
    match (path.first()?.as_deref()?, path.get(1)?.as_deref()?) {
        ("inventory", "namespace") => Some((6, 6)),
        ("inventory", "cluster") => Some((5, 5)),
        ("kubernetes", _) => Some((3, 4)),
        _ => None,
    }
}

fn is_var(atom: &Atom<'_>, var: Var) -> bool {
    matches!(atom, Atom::Var(own) if *own == var)
}

impl<'a> Slicer<'_, 'a> {
    fn finish(mut self, last_comparison: (usize, usize)) -> Option<Slices<'a>> {
        if self.path.len() < object_depth(&self.path)?.0 {
            return None;
        }
        self.path.iter_mut().skip(self.fallible_from.unwrap_or(usize::MAX)).for_each(|key| *key = None);
        let [keys, mut probes] = [0, 1].map(|side| {
            let mut steps = mem::take(&mut self.slices[side]);
            steps.truncate(self.lengths[side]);
            let items = self.equalities.iter().map(|sides| sides[side]).collect();
            steps.extend([Step::Let(self.next, Op::Build(Shape::Array, items)), Step::Give(Atom::Var(self.next))]);
            steps
        });
        let arguments = Vec::from_iter(free_variables(&probes));
        for step in &mut probes {
            step.substitute(&mut |var| Atom::Var(arguments.binary_search(&var).unwrap_or(arguments.len() + var)));
        }
        Some(Slices { path: self.path, keys, probes, arguments, last_comparison })
    }

    fn is_used_once(&self, var: Var) -> bool {
        self.uses.get(&var) == Some(&1)
    }

    fn resolved(&self, atom: Atom<'a>) -> Atom<'a> {
        if let Atom::Var(var) = atom { self.aliases.get(&var).copied().unwrap_or(atom) } else { atom }
    }

    fn side(&self, atom: Atom<'a>) -> Side {
        let Atom::Var(var) = atom else { return Side::Neither };
        self.sides.get(&var).copied().unwrap_or(Side::Request)
    }

    fn fresh(&mut self) -> Var {
        self.next += 1;
        self.next - 1
    }

    /// A step of the branch itself, where the uses of each variable are known.
    fn own_step(&mut self, step: &Step<'a>, following: Option<&Step<'a>>) -> Option<()> {
        if let Some(collected) = self.collected {
            return match free_variables(slice::from_ref(step)).contains(&collected.var) {
                true => self.use_collection(collected, step, following),
                // Until the use, no step depends on what is narrowed. So the probes need not read `data` again.
                false if Effects::of(slice::from_ref(step), self.effects).reads_data => self.leave_out(step),
                false => self.step(step),
            };
        }
        let Some(container) = self.container.filter(|var| self.is_used_once(*var)) else { return self.step(step) };
        let (member, name) = match step {
            Step::Scan(scan) if is_var(&scan.source, container) => (scan.value, None),
            Step::Let(member, Op::Get(collection, key, _) | Op::Stored { collection, key, .. })
                if is_var(collection, container) =>
            {
                (*member, if let Atom::Constant(Value::Str(name, _)) = key { Some(String::from(*name)) } else { None })
            }
            _ => return self.step(step),
        };
        self.step(step).filter(|()| self.sides.get(&member) == Some(&Side::Object))?;
        self.path.push(name);
        self.container =
            Some(member).filter(|_| object_depth(&self.path).is_none_or(|depth| self.path.len() < depth.1));
        self.keep_all_so_far();
        Some(())
    }

    /// The uses to which it makes no difference if members that fail the equalities are missing.
    fn use_collection(
        &mut self,
        collected: Collected<'a>,
        step: &Step<'a>,
        following: Option<&Step<'a>>,
    ) -> Option<()> {
        let Collected { var, shape, member } = collected;
        self.collected = None;
        match step {
            Step::Scan(scan) if shape == Shape::Set || !self.uses.contains_key(&scan.key) => {
                self.aliases.extend([(scan.key, member), (scan.value, member)]);
                Some(())
            }
            Step::Let(found, Op::Get(collection, key, _)) if shape == Shape::Set && is_var(collection, var) => {
                self.aliases.insert(*found, member);
                self.step(&Step::Equal(member, *key))
            }
            Step::Let(result, Op::Builtin(builtin, operands)) => {
                let other = *operands.iter().find(|operand| !is_var(operand, var))?;
                let is_tested = matches!(following, Some(Step::Truthy(tested)) if is_var(tested, *result));
                match builtin.name {
                    "or" if shape == Shape::Set && self.is_used_once(*result) => {
                        self.collected = Some(Collected { var: *result, ..collected });
                        Some(())
                    }
                    "internal.member_2" if is_var(&operands[1], var) && is_tested && self.is_used_once(*result) => {
                        self.sides.insert(*result, Side::Both);
                        self.step(&Step::Equal(member, other))
                    }
                    "and" if shape == Shape::Set => self.equate_member(member, self.resolved(other)).and(None),
                    _ => None,
                }
            }
            Step::Not(inner) | Step::Let(_, Op::Collect(_, inner)) if !is_under_with(step) => {
                self.collected = Some(collected);
                inner.iter().enumerate().try_for_each(|(at, step)| self.own_step(step, inner.get(at + 1))).and(None)
            }
            _ => None,
        }
    }

    fn step(&mut self, step: &Step<'a>) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        if is_under_with(step) || any(step, |step| matches!(step, Step::Let(_, Op::Data(_)))) {
            return None;
        }
        let mut step = step.clone();
        step.substitute(&mut |var| self.resolved(Atom::Var(var)));
        match &mut step {
            // The path matters only under `with`, where no slice runs.
            Step::Let(_, Op::Stored { path, key, .. }) => *path = vec![*key],
            Step::Give(_) => return Some(()),
            Step::Put(..) => return None,
            _ => {}
        }
        let effects = Effects::of(slice::from_ref(&step), self.effects);
        let own = if effects.reads_env { Side::Request } else { Side::Neither };
        let operands = free_variables(slice::from_ref(&step)).into_iter();
        match operands.fold(own, |side, var| side.and(self.side(Atom::Var(var)))) {
            Side::Both => self.step_of_both(&step),
            side => {
                if effects.can_fail && side != Side::Request {
                    self.fallible_from.get_or_insert(self.path.len());
                }
                self.add(side, step)
            }
        }
    }

    fn add(&mut self, side: Side, step: Step<'a>) -> Option<()> {
        let is_scan = |step: &&Step<'_>| matches!(step, Step::Scan(_));
        if is_scan(&&step)
            && ((side == Side::Request && self.has_many_probes)
                || self.slices.iter().any(|steps| steps.iter().filter(is_scan).count() >= MAX_NESTING))
        {
            return None;
        }
        self.sides.extend(step.bound().into_iter().map(|var| (var, side)));
        for (steps, own) in self.slices.iter_mut().zip([Side::Object, Side::Request]) {
            steps.extend((side.and(own) == own).then(|| step.clone()));
        }
        Some(())
    }

    fn leave_out(&mut self, step: &Step<'a>) -> Option<()> {
        self.sides.extend(step.bound().into_iter().map(|var| (var, Side::Both)));
        Some(())
    }

    fn step_of_both(&mut self, step: &Step<'a>) -> Option<()> {
        match *step {
            Step::Equal(left, right) => self.equate(left, right),
            Step::Truthy(Atom::Var(var)) => match self.comparisons.get(&var) {
                Some(&("equal", [left, right])) => self.equate(left, right),
                Some(&(_, [member, collection])) => self.equate_member(member, collection)?,
                None => {}
            },
            Step::Let(value, Op::Get(source, key, _) | Op::Stored { collection: source, key, .. })
                if self.are_opposite(source, key) =>
            {
                let scan = Scan { source, key: self.fresh(), value, is_ordered: false };
                self.add(self.side(source), Step::Scan(scan))?;
                self.equate(Atom::Var(scan.key), key);
                return Some(());
            }
            Step::Let(result, Op::Rule(_, rule, ref arguments)) => return self.call(result, rule, arguments),
            Step::Let(result, Op::Builtin(builtin, ref operands)) => match (builtin.name, &operands[..]) {
                ("equal" | "internal.member_2", &[left, right]) => {
                    self.comparisons.insert(result, (builtin.name, [left, right]));
                }
                _ if Effects::of(slice::from_ref(step), self.effects).can_fail => return None,
                _ => {}
            },
            Step::Not(ref inner) | Step::Let(_, Op::Collect(_, ref inner)) => self.trial(inner)?,
            Step::Every(scan, ref inner) => self.trial(&[&[Step::Scan(scan)], &inner[..]].concat())?,
            _ => {}
        }
        self.leave_out(step)
    }

    /// Whether an equality between them would count.
    fn are_opposite(&self, left: Atom<'a>, right: Atom<'a>) -> bool {
        let sides = (self.side(left), self.side(right));
        !self.is_trial && matches!(sides, (Side::Object, Side::Request) | (Side::Request, Side::Object))
    }

    fn equate(&mut self, left: Atom<'a>, right: Atom<'a>) {
        if self.are_opposite(left, right) {
            self.equalities.push(if self.side(left) == Side::Object { [left, right] } else { [right, left] });
            self.has_many_probes = self.slices[1].iter().any(|step| matches!(step, Step::Scan(_)));
            self.keep_all_so_far();
        }
    }

    fn equate_member(&mut self, member: Atom<'a>, source: Atom<'a>) -> Option<()> {
        if self.are_opposite(member, source) {
            let scan = Scan { source, key: self.fresh(), value: self.fresh(), is_ordered: false };
            self.add(self.side(source), Step::Scan(scan))?;
            self.equate(member, Atom::Var(scan.value));
        }
        Some(())
    }

    fn keep_all_so_far(&mut self) {
        self.lengths = self.slices.each_ref().map(Vec::len);
    }

    /// A function with one body is defined only if all its steps hold, as if they stood in place of the call.
    fn call(&mut self, result: Var, rule: usize, arguments: &[Atom<'a>]) -> Option<()> {
        let rule = &self.rules[rule];
        let blocks: Vec<_> = rule.blocks().map(|block| instantiate(block, arguments, &mut self.next)).collect();
        if let (RuleKind::Single, [only]) = (rule.kind, &blocks[..])
            && let Some(Step::Give(value)) = only.last()
        {
            self.follow(only)?;
            self.aliases.insert(result, self.resolved(*value));
        } else {
            blocks.iter().try_for_each(|block| self.trial(block))?;
            self.sides.insert(result, Side::Both);
        }
        (!can_conflict(rule)).then_some(())
    }

    fn follow(&mut self, steps: &[Step<'a>]) -> Option<()> {
        self.depth = Some(self.depth + 1).filter(|depth| *depth <= MAX_NESTING)?;
        steps.iter().try_for_each(|step| self.step(step))?;
        self.depth -= 1;
        Some(())
    }

    /// Has each slice run its part of a block to the end, whatever comes of that, if the part can raise an error.
    fn trial(&mut self, steps: &[Step<'a>]) -> Option<()> {
        if !Effects::of(steps, self.effects).can_fail {
            return Some(());
        }
        let (outer, was_trial) = (mem::take(&mut self.slices), mem::replace(&mut self.is_trial, true));
        let had_many_probes = mem::take(&mut self.has_many_probes);
        let outcome = self.follow(steps);
        (self.is_trial, self.has_many_probes) = (was_trial, had_many_probes);
        for (side, mut part) in mem::replace(&mut self.slices, outer).into_iter().enumerate() {
            if Effects::of(&part, self.effects).can_fail {
                part.push(Step::Truthy(Atom::Constant(Value::Bool(false))));
                self.slices[side].push(Step::Not(part));
            }
        }
        outcome
    }
}

/// The variables that steps use and do not bind.
fn free_variables(steps: &[Step<'_>]) -> BTreeSet<Var> {
    let (mut used, mut bound) = (BTreeSet::new(), BTreeSet::new());
    walk(steps, &mut |step| {
        used.extend(step.used());
        bound.extend(step.bound());
    });
    &used - &bound
}
