//! Whether two simple patterns have a string in common.

use std::collections::BTreeSet;
use std::iter::Peekable;
use std::str::Chars;

use crate::languages::context::Context;
use crate::values::Value;

/// The first and last character of a range.
type Range = (char, char);

#[derive(PartialEq, Eq)]
enum Atom {
    Any,
    One([Range; 1]),
    /// Sorted, with gaps between them.
    Class(Vec<Range>),
}

struct Piece {
    atom: Atom,
    /// `*` or `+`.
    repeat: Option<char>,
}

impl Piece {
    fn ranges(&self) -> Option<&[Range]> {
        match &self.atom {
            Atom::Any => None,
            Atom::One(range) => Some(range),
            Atom::Class(ranges) => Some(ranges),
        }
    }

    fn meets(&self, other: &Piece) -> bool {
        let (Some(ours), Some(theirs)) = (self.ranges(), other.ranges()) else { return true };
        ours.iter()
            .any(|&(low, high)| theirs.get(theirs.partition_point(|of| of.1 < low)).is_some_and(|of| of.0 <= high))
    }
}

/// What follows `[`.
fn class(rest: &mut Peekable<Chars<'_>>) -> Option<Atom> {
    let member = |c, rest: &mut Peekable<Chars<'_>>| match c {
        '\\' => rest.next(),
        '-' | ']' => None,
        _ => Some(c),
    };
    let mut ranges = Vec::new();
    while rest.next_if_eq(&']').is_none() {
        let low = member(rest.next()?, rest)?;
        let high = if rest.next_if_eq(&'-').is_some() { member(rest.next()?, rest)? } else { low };
        ranges.push((low <= high).then_some((low, high))?);
    }
    ranges.sort_unstable();
    ranges.dedup_by(|next, kept| {
        let touches = u32::from(next.0) <= u32::from(kept.1) + 1;
        kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
        touches
    });
    Some(Atom::Class(ranges))
}

/// Repetitions of one atom in a row become one.
fn parse(text: &str) -> Option<Vec<Piece>> {
    let (mut rest, mut pieces): (Peekable<Chars<'_>>, Vec<Piece>) = (text.chars().peekable(), Vec::new());
    while let Some(c) = rest.next() {
        let atom = match c {
            '.' => Atom::Any,
            '[' => class(&mut rest)?,
            ']' | '*' | '+' => return None,
            '\\' => rest.next().map(|c| Atom::One([(c, c)]))?,
            _ => Atom::One([(c, c)]),
        };
        let repeat = rest.next_if(|c| matches!(c, '*' | '+'));
        match pieces.last_mut() {
            Some(last) if last.atom == atom && last.repeat.and(repeat).is_some() => {
                last.repeat = last.repeat.max(repeat);
            }
            _ => pieces.push(Piece { atom, repeat }),
        }
    }
    Some(pieces)
}

/// A point of the search. The leader is the pattern whose repetition goes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    is_swapped: bool,
    leader: usize,
    follower: usize,
    /// Whether the leader's piece is taking in the follower's.
    is_repeating: bool,
}

fn search(cx: &Context<'_>, a: &[Piece], b: &[Piece]) -> Option<bool> {
    let mut open = vec![State { is_swapped: false, leader: 0, follower: 0, is_repeating: false }];
    let mut seen = BTreeSet::new();
    while let Some(state @ State { is_swapped, leader, follower, is_repeating }) = open.pop() {
        cx.round()?;
        cx.reserve(4 * seen.len() * size_of::<State>()).ok()?;
        if !seen.insert(state) {
            continue;
        }
        let (leading, following) = if is_swapped { (b, a) } else { (a, b) };
        let (Some(ours), Some(theirs)) = (leading.get(leader), following.get(follower)) else {
            if (leader + usize::from(is_repeating), follower) == (leading.len(), following.len()) {
                return Some(true);
            }
            continue;
        };
        let taken = ours.meets(theirs).then_some(State { follower: follower + 1, is_repeating: true, ..state });
        match (is_repeating, ours.repeat, theirs.repeat) {
            (true, ..) => {
                let may_stop = leading.get(leader + 1).is_some_and(|next| next.meets(theirs));
                open.extend(taken);
                open.extend(may_stop.then_some(State { leader: leader + 1, is_repeating: false, ..state }));
            }
            (_, Some('+'), repeat) => {
                open.extend(taken);
                open.extend(taken.and(repeat).map(|_| State { leader: leader + 1, ..state }));
            }
            (_, Some(_), _) => open.push(State { is_repeating: true, ..state }),
            (_, _, Some(_)) => {
                open.push(State { is_swapped: !is_swapped, leader: follower, follower: leader, ..state })
            }
            _ => open.extend(taken.map(|next| State { leader: leader + 1, is_repeating: false, ..next })),
        }
    }
    Some(false)
}

/// `regex.globs_match`. Like OPA, it misses some common strings in which a `*` stands for nothing.
pub fn globs_match<'a>(cx: &Context<'a>, a: &Value<'a>, b: &Value<'a>) -> Option<Value<'a>> {
    let (a, b) = (a.as_str()?, b.as_str()?);
    cx.reserve((a.len() + b.len()).saturating_mul(2 * size_of::<Piece>())).ok()?;
    let (mut a, mut b) = (parse(a)?, parse(b)?);
    let is_plain = |(a, b): &(&Piece, &Piece)| a.repeat.or(b.repeat).is_none();
    // A plain ending that both have is compared by itself, and only its first piece is searched for.
    let ending = a.iter().rev().zip(b.iter().rev()).take_while(is_plain).count();
    if !a.iter().rev().zip(b.iter().rev()).take(ending).all(|(a, b)| a.meets(b)) {
        return Some(Value::Bool(false));
    }
    let start = a.iter().zip(&b).take_while(is_plain).count().saturating_sub(1);
    let cut = ending.min(a.len().min(b.len()) - start).saturating_sub(1);
    a.truncate(a.len() - cut);
    b.truncate(b.len() - cut);
    search(cx, &a, &b).map(Value::Bool)
}
