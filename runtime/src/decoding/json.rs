//! JSON values into the arena, to the extent that a plan asks for.

use bumpalo::Bump;
use bumpalo::collections::Vec;

use super::scanner::Scanner;
use super::{Named, Plan};
use crate::values::{Entry, Error, Map, NO_ENTRIES, Scratch, Value};

/// More than a byte of JSON can take in the arena. The densest is `[0,0,…]`, whose list of members grows by doubling.
const MOST_PER_BYTE: usize = 128;

/// Decodes a whole JSON document.
pub fn decode_json<'a>(bytes: &'a [u8], arena: &'a Bump) -> Result<Value<'a>, Error> {
    let mut decoder = Decoder::new(bytes, arena)?;
    let value = decoder.whole()?;
    decoder.scanner.end()?;
    Ok(value)
}

/// The same, within the limit of a scratch.
pub(crate) fn decode_within<'a>(bytes: &'a [u8], scratch: &'a Scratch) -> Result<Value<'a>, Error> {
    let mut decoder = Decoder::new(bytes, &scratch.arena)?.within(scratch);
    let value = decoder.whole()?;
    decoder.scanner.end().map(|()| value)
}

/// Decodes what a plan names of a JSON document.
pub(crate) fn decode_planned<'a>(bytes: &'a [u8], arena: &'a Bump, plan: &Plan) -> Result<Value<'a>, Error> {
    let mut decoder = Decoder::new(bytes, arena)?;
    let value = decoder.value(plan)?;
    decoder.scanner.end().map(|()| value)
}

pub(super) struct Decoder<'a> {
    pub scanner: Scanner<'a>,
    /// The members so far of every list and map that is open, innermost last. A list's have a null key.
    members: Vec<'a, Entry<'a>>,
    /// While a subtree is kept whole: its open lists and maps.
    open: Vec<'a, Open<'a>>,
    /// Set if the input is long enough to reach this scratch's limit.
    limit: Option<&'a Scratch>,
    length: usize,
}

#[derive(Clone, Copy)]
struct Open<'a> {
    closer: u8,
    first_member: usize,
    /// The key of the member that is being read.
    key: Value<'a>,
}

impl<'a> Decoder<'a> {
    pub fn new(bytes: &'a [u8], arena: &'a Bump) -> Result<Self, Error> {
        Ok(Decoder {
            scanner: Scanner::new(bytes, arena)?,
            members: Vec::with_capacity_in(if bytes.len() > 1024 { 48 } else { 4 }, arena),
            open: Vec::new_in(arena),
            limit: None,
            length: bytes.len(),
        })
    }

    /// Keeps to the limit of the scratch whose arena this fills.
    pub fn within(self, scratch: &'a Scratch) -> Self {
        Decoder { limit: (!scratch.fits(self.length.saturating_mul(MOST_PER_BYTE))).then_some(scratch), ..self }
    }

    /// Says whether the open list or map has another member.
    #[inline(always)]
    fn more(&mut self, closer: u8) -> Result<bool, Error> {
        if let Some(scratch) = self.limit {
            self.check_room(scratch)?;
        }
        self.scanner.more(closer)
    }

    /// There must be room for one more member, and for closing all that is open.
    #[cold]
    fn check_room(&self, scratch: &Scratch) -> Result<(), Error> {
        let has_room = scratch.grant_growth(&self.members) && scratch.grant(size_of_val(self.members.as_slice()));
        if has_room { Ok(()) } else { Err(scratch.error()) }
    }

    /// Recurses only as deep as the plan, which the limit on an expression's nesting bounds.
    #[inline(always)]
    pub fn value(&mut self, plan: &Plan) -> Result<Value<'a>, Error> {
        match self.scanner.peek() {
            b'{' | b'[' if plan.whole => self.whole(),
            b'{' => self.map(plan).map(Value::Map),
            b'[' => self.list(plan).map(Value::List),
            _ => self.scanner.scalar(),
        }
    }

    #[inline(never)]
    fn map(&mut self, plan: &Plan) -> Result<&'a Map<'a>, Error> {
        if plan.is_surface() {
            return self.scanner.skip().map(|()| &NO_ENTRIES);
        }
        let first_member = self.members.len();
        let mut more = self.scanner.open(b'}')?;
        while more {
            let key = self.scanner.key()?;
            match (plan.field(key), &plan.each) {
                (Some(Named { name, chars, plan }), _) => self.member(Value::Str(name, *chars), plan)?,
                (None, Some(each)) => self.member(Value::text(key), each)?,
                (None, None) => self.scanner.skip()?,
            }
            more = self.more(b'}')?;
        }
        Ok(self.close_map(first_member))
    }

    /// Each common sort of value is written straight to its place. Copying one that was just made stalls the processor.
    #[inline(always)]
    fn member(&mut self, key: Value<'a>, plan: &Plan) -> Result<(), Error> {
        match self.scanner.peek() {
            b'"' => {
                let (text, chars) = self.scanner.counted_string()?;
                self.members.push((key, Value::Str(text, chars)));
            }
            b'{' if !plan.whole => {
                let map = self.map(plan)?;
                self.members.push((key, Value::Map(map)));
            }
            b'[' if !plan.whole => {
                let items = self.list(plan)?;
                self.members.push((key, Value::List(items)));
            }
            _ => {
                let value = self.value(plan)?;
                self.members.push((key, value));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn list(&mut self, plan: &Plan) -> Result<&'a [Value<'a>], Error> {
        let Some(each) = plan.each.as_deref() else { return self.scanner.skip().map(|()| &[][..]) };
        let first_member = self.members.len();
        let mut more = self.scanner.open(b']')?;
        while more {
            self.member(Value::Null, each)?;
            more = self.more(b']')?;
        }
        Ok(self.close_list(first_member))
    }

    #[inline(always)]
    fn close(&mut self, closer: u8, first_member: usize) -> Value<'a> {
        if closer == b'}' {
            Value::Map(self.close_map(first_member))
        } else {
            Value::List(self.close_list(first_member))
        }
    }

    #[inline(always)]
    fn close_map(&mut self, first_member: usize) -> &'a Map<'a> {
        let members = self.members.get(first_member..).unwrap_or_default();
        let map = if members.is_empty() { &NO_ENTRIES } else { Map::build(self.scanner.arena, members) };
        self.members.truncate(first_member);
        map
    }

    #[inline(always)]
    fn close_list(&mut self, first_member: usize) -> &'a [Value<'a>] {
        let members = self.members.get(first_member..).unwrap_or_default();
        let items = self.scanner.arena.alloc_slice_fill_iter(members.iter().map(|member| member.1));
        self.members.truncate(first_member);
        items
    }

    /// Keeps all of a value. It does not recurse, since the input decides how deep it goes.
    pub fn whole(&mut self) -> Result<Value<'a>, Error> {
        loop {
            let mut value = match self.scanner.peek() {
                bracket @ (b'{' | b'[') => {
                    let closer = bracket + 2;
                    if self.scanner.open(closer)? {
                        let key = self.member_key(closer)?;
                        self.open.push(Open { closer, first_member: self.members.len(), key });
                        continue;
                    }
                    self.close(closer, self.members.len())
                }
                _ => self.scanner.scalar()?,
            };
            loop {
                let Some(open) = self.open.pop() else { return Ok(value) };
                self.members.push((open.key, value));
                if self.more(open.closer)? {
                    let key = self.member_key(open.closer)?;
                    self.open.push(Open { key, ..open });
                    break;
                }
                value = self.close(open.closer, open.first_member);
            }
        }
    }

    #[inline]
    fn member_key(&mut self, closer: u8) -> Result<Value<'a>, Error> {
        if closer == b'}' { self.scanner.key().map(Value::text) } else { Ok(Value::Null) }
    }
}
