//! Passes over values that no policy reads. That is most of a request, `managedFields` above all.

use super::Scanner;
use crate::decoding::MAX_DEPTH;
use crate::values::{Error, find_special};

impl Scanner<'_> {
    /// Validates and passes one value.
    #[inline(always)]
    pub fn skip(&mut self) -> Result<(), Error> {
        match self.peek() {
            b'"' => self.skip_string(),
            _ => match compact_end(self.text.as_bytes(), self.at).filter(|_| self.depth + 64 <= MAX_DEPTH) {
                Some(end) => {
                    self.at = end;
                    Ok(())
                }
                None => self.skip_nested(),
            },
        }
    }

    /// Keeps one bit for each open bracket, and calls itself for every 63 levels, so at most 159 deep.
    #[inline(never)]
    fn skip_nested(&mut self) -> Result<(), Error> {
        // Above a leading 1: whether each open bracket is a map's.
        let mut open: u64 = 1;
        loop {
            let mut entered = false;
            match self.peek() {
                b'"' => self.skip_string()?,
                b'{' | b'[' if open >> 63 != 0 => self.skip_nested()?,
                bracket @ (b'{' | b'[') => {
                    entered = self.open(bracket + 2)?;
                    open = if entered { open << 1 | u64::from(bracket == b'{') } else { open };
                }
                _ => _ = self.scalar()?,
            }
            while !entered {
                if open == 1 {
                    return Ok(());
                }
                entered = self.more(if open & 1 == 1 { b'}' } else { b']' })?;
                open >>= u32::from(!entered);
            }
            if open & 1 == 1 {
                if self.peek() != b'"' {
                    return Err(self.expected("a key"));
                }
                self.skip_string()?;
                self.colon()?;
            }
        }
    }
}

/// The end of a value that is written as the API server writes most: with no space, no `\\u`, only small whole numbers
/// and fewer than 64 levels. `None` for any other, valid or not. With no error to word, all its state fits in registers.
#[inline(never)]
fn compact_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut open: u64 = 1;
    loop {
        at = match *bytes.get(at..)?.first_chunk::<2>()? {
            [b'{', b'}'] | [b'[', b']'] => at + 2,
            [b'{', b'"'] if open >> 62 == 0 => {
                open = open << 1 | 1;
                at = key_end(bytes, at + 2)?;
                continue;
            }
            [b'[', _] if open >> 62 == 0 => {
                open <<= 1;
                at += 1;
                continue;
            }
            [b'"', _] => string_end(bytes, at + 1)?,
            _ => word_end(bytes, at)?,
        };
        loop {
            match (open, *bytes.get(at..)?.first_chunk::<2>()?) {
                (1, _) => return Some(at),
                (_, [b',', b'"']) if open & 1 == 1 => at = key_end(bytes, at + 2)?,
                (_, [b',', _]) if open & 1 == 0 => at += 1,
                (_, [closer, _]) if closer == if open & 1 == 1 { b'}' } else { b']' } => {
                    open >>= 1;
                    at += 1;
                    continue;
                }
                _ => return None,
            }
            break;
        }
    }
}

/// Also passes the members before it whose value is `{}`, as most are in `managedFields`.
#[inline(always)]
fn key_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        let end = find_special(bytes, at);
        at = match bytes.get(end..)? {
            [b'"', b':', b'{', b'}', b',', b'"', ..] => end + 6,
            [b'"', b':', ..] => return Some(end + 2),
            [b'\\', b'"' | b'\\' | b'n' | b't', ..] => end + 2,
            _ => return None,
        };
    }
}

#[inline(always)]
fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at = find_special(bytes, at);
        match *bytes.get(at..)?.first_chunk::<2>()? {
            [b'"', _] => return Some(at + 1),
            [b'\\', b'"' | b'\\' | b'n' | b't'] => at += 2,
            _ => return None,
        }
    }
}

#[inline(always)]
fn word_end(bytes: &[u8], at: usize) -> Option<usize> {
    let rest = bytes.get(at..)?;
    let length = match rest {
        [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
        [b'f', b'a', b'l', b's', b'e', ..] => 5,
        [b'0', ..] => 1,
        [b'1'..=b'9', ..] => rest.iter().take(18).take_while(|byte| byte.is_ascii_digit()).count(),
        _ => return None,
    };
    matches!(rest.get(length)?, b',' | b'}' | b']').then_some(at + length)
}
