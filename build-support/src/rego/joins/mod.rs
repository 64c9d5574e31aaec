//! Finds the scans of the inventory that compare each object with something of the request, and has an index narrow them.
//!
//! The steps of such a scan stay as they are. Only `data` changes, to a copy with just the objects that can match. Two
//! functions that are cut out of the steps say which those are: one gives the keys of an object, and runs when the object
//! is stored; the other gives the keys that the request looks for.

mod effects;
mod inline;
mod slice;

use self::effects::Effects;
use self::inline::Inliner;
use self::slice::{Continuation, Slices, slice};
use super::ast::Shape;
use super::ir::{Atom, Block, Definition, Op, Rule, Step, Var, walk};
use super::resolve::RuleKind;

/// An indexed scan.
pub(super) struct Join {
    /// The keys under `data` that lead to its objects, with `None` for any.
    pub path: Vec<Option<String>>,
    /// The rule whose value is the set of an object's keys, if `data` holds that object alone.
    pub keys: usize,
    /// The function whose value is the set of keys to look up. Where it is called, `link` puts the narrowed `data`.
    pub probes: usize,
}

/// Rewrites the rules that are `reached`, and adds two for each join.
pub(super) fn index(rules: &mut Vec<Rule<'_>>, reached: &[usize]) -> Vec<Join> {
    let effects = Effects::of_each(rules);
    let readers: Vec<_> = reached.iter().copied().filter(|rule| effects[*rule].reads_data).collect();
    if readers.is_empty() {
        return Vec::new();
    }
    let written = rules.clone();
    let mut planner = Planner { rules: &written, effects: &effects, found: Vec::new() };
    for rule in readers {
        let Rule { definitions, arity, .. } = &mut rules[rule];
        for branch in definitions.iter_mut().flat_map(|definition| &mut definition.branches) {
            planner.branch(branch, *arity);
        }
    }
    let join = |Slices { path, keys, probes, arguments, .. }| {
        let mut add = |name: &str, arity, block| {
            let definitions = vec![Definition { place: None, branches: vec![block] }];
            rules.push(Rule { name: name.into(), kind: RuleKind::Set, arity, definitions, default: None });
            rules.len() - 1
        };
        Join { path, keys: add("index keys", 0, keys), probes: add("index probes", Vec::len(&arguments), probes) }
    };
    planner.found.into_iter().map(join).collect()
}

/// The position of a step in its block, after those of the steps that hold the block.
type Site = Vec<usize>;

struct Planner<'r, 'a> {
    /// As they are written.
    rules: &'r [Rule<'a>],
    effects: &'r [Effects],
    found: Vec<Slices<'a>>,
}

impl<'a> Planner<'_, 'a> {
    fn branch(&mut self, branch: &mut Block<'a>, arity: usize) {
        let mut next = step_after(branch, &[]);
        while let Some(site) = next {
            match &block_at(branch, &site)[site[site.len() - 1]] {
                Step::Let(_, Op::Data(0)) => _ = self.narrow(branch, arity, &site),
                Step::Let(_, Op::Rule(0, rule, _)) if self.effects.get(*rule).is_some_and(|of| of.reads_data) => {
                    if let Some((inlined, end)) = self.narrow_within_helper(branch, arity, &site) {
                        *branch = inlined;
                        // Its steps are narrowed already, and no slice may meet one of those.
                        next =
                            (end < block_at(branch, &site).len()).then(|| [&site[..site.len() - 1], &[end]].concat());
                        continue;
                    }
                }
                _ => {}
            }
            next = step_after(branch, &site);
        }
    }

    /// A helper that collects objects serves many uses, so only a copy of it can be narrowed for this one. Gives the
    /// new branch, and the position after the copy.
    fn narrow_within_helper(&mut self, branch: &Block<'a>, arity: usize, site: &[usize]) -> Option<(Block<'a>, usize)> {
        let (mut copy, (&first, outer)) = (branch.clone(), site.split_last()?);
        let end = Inliner::new(self.rules, self.effects, branch, arity).inline(block_at_mut(&mut copy, site), first)?;
        let is_inlined = |site: &Site| site.starts_with(outer) && site.get(outer.len()).is_some_and(|at| *at < end);
        let (before, mut next, mut gains) = (self.found.len(), Some(site.to_vec()), false);
        while let Some(site) = next.filter(is_inlined) {
            if let Step::Let(_, Op::Data(_)) = block_at(&copy, &site)[site[site.len() - 1]] {
                let Some(last) = self.narrow(&mut copy, arity, &site) else {
                    gains = false;
                    break;
                };
                gains |= !is_inlined(&last);
            }
            next = step_after(&copy, &site);
        }
        if !gains {
            self.found.truncate(before);
        }
        gains.then_some((copy, end))
    }

    /// If the `data` at a site can be narrowed, does so, and returns the site of the last comparison that counts.
    fn narrow(&mut self, branch: &mut Block<'a>, arity: usize, site: &[usize]) -> Option<Site> {
        let mut continuations = Vec::new();
        for depth in (1..=site.len()).rev() {
            let (at, block) = (site[depth - 1], block_at(branch, &site[..depth]));
            continuations.push(match block[at] {
                _ if depth == site.len() => Continuation { collection: None, steps: &block[at..] },
                Step::Let(var, Op::Collect(shape @ (Shape::Array | Shape::Set), _)) => {
                    Continuation { collection: Some((var, shape)), steps: &block[at + 1..] }
                }
                _ => break,
            });
        }
        let slices = slice(self.rules, self.effects, branch, arity, &continuations)?;
        let (outward, offset) = slices.last_comparison;
        let mut last = site[..site.len() - outward].to_vec();
        *last.last_mut()? += offset + usize::from(outward > 0);
        let probes = self.rules.len() + 2 * self.found.len() + 1;
        if let Step::Let(_, op) = &mut block_at_mut(branch, site)[*site.last()?] {
            *op = Op::Rule(0, probes, slices.arguments.iter().copied().map(Atom::Var).collect());
        }
        self.found.push(slices);
        Some(last)
    }
}

/// The block that holds the step at a site.
fn block_at<'b, 'a>(branch: &'b Block<'a>, site: &[usize]) -> &'b Block<'a> {
    site[..site.len() - 1].iter().fold(branch, |block, at| block[*at].inner().unwrap_or(block))
}

fn block_at_mut<'b, 'a>(branch: &'b mut Block<'a>, site: &[usize]) -> &'b mut Block<'a> {
    match site {
        [at, rest @ ..] if !rest.is_empty() => match &mut branch[*at] {
            Step::Not(inner) | Step::Every(_, inner) | Step::Let(_, Op::Collect(_, inner)) => block_at_mut(inner, rest),
            _ => unreachable!("a site leads through blocks"),
        },
        _ => branch,
    }
}

/// The next site in the order of [`walk`]. The empty one comes before the first.
fn step_after(block: &Block<'_>, site: &[usize]) -> Option<Site> {
    let Some((&at, rest)) = site.split_first() else { return (!block.is_empty()).then(|| vec![0]) };
    match block[at].inner().and_then(|inner| step_after(inner, rest)) {
        Some(inner) => Some([vec![at], inner].concat()),
        None => (at + 1 < block.len()).then(|| vec![at + 1]),
    }
}

/// A variable past all those of a block and of its function's arguments.
fn first_unused(block: &Block<'_>, arity: usize) -> Var {
    let mut first = arity + 1;
    walk(block, &mut |step| first = step.bound().into_iter().fold(first, |first, var| first.max(var + 1)));
    first
}

/// A copy of a function's block for use within another, with new variables from `next` on.
fn instantiate<'a>(block: &Block<'a>, arguments: &[Atom<'a>], next: &mut Var) -> Block<'a> {
    let (mut copy, base) = (block.clone(), *next);
    *next += first_unused(block, arguments.len());
    for step in &mut copy {
        step.substitute(&mut |var| arguments.get(var).copied().unwrap_or(Atom::Var(base + var)));
    }
    copy
}
