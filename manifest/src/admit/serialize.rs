//! Turns a caller's struct into JSON, refusing one that nests deeper than a file may.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Serializer, Value};

use super::Problem;
use crate::document::MAX_DEPTH;

pub(super) fn to_manifest(object: &impl Serialize) -> Result<Value, Vec<Problem>> {
    to_value(object).map_err(|cause| vec![Problem::new("", format!("the object cannot be written as JSON: {cause}"))])
}

fn to_value(object: &impl Serialize) -> Result<Value, serde_json::Error> {
    let mut json = Vec::new();
    object.serialize(&mut Serializer::with_formatter(&mut json, Depth(0)))?;
    serde_json::from_slice(&json)
}

struct Depth(usize);

impl Depth {
    fn open(&mut self, writer: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        self.0 += 1;
        if self.0 > MAX_DEPTH {
            return Err(io::Error::other(format!("it nests more than {MAX_DEPTH} levels deep")));
        }
        writer.write_all(bracket)
    }

    fn close(&mut self, writer: &mut (impl Write + ?Sized), bracket: &[u8]) -> io::Result<()> {
        self.0 = self.0.saturating_sub(1);
        writer.write_all(bracket)
    }
}

impl Formatter for Depth {
    fn begin_array<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.open(writer, b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.close(writer, b"]")
    }

    fn begin_object<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.open(writer, b"{")
    }

    fn end_object<W: Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        self.close(writer, b"}")
    }
}
