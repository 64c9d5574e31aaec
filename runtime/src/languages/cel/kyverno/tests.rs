//! The limits of the functions whose results can be much larger than their arguments, and damaged input.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{gzip, json, x509, yaml};
use crate::languages::context::Context;
use crate::values::{Scratch, Value};

#[test]
fn a_result_past_the_memory_limit_ends_the_evaluation() {
    let (roomy, zeros) = (Scratch::new(), "0".repeat(2 << 20));
    let outside = Context::detached(&roomy);
    let packed = gzip::compress(&outside, &Value::text(&zeros)).unwrap();
    let doubled = (0..64).fold(Value::text(&zeros[..100]), |it, _| Value::List(outside.arena().alloc([it, it])));
    let list = format!("[{}0]", "0,".repeat(100_000));
    let calls: [&dyn Fn(&Scratch) -> bool; 4] = [
        &|scratch| gzip::decompress(&Context::detached(scratch), packed).is_err(),
        &|scratch| json::marshal(&Context::detached(scratch), &doubled).is_err(),
        &|scratch| json::unmarshal(&Context::detached(scratch), &Value::text(&list)).is_err(),
        &|scratch| yaml::parse(&Context::detached(scratch), &list).is_err(),
    ];
    for (position, fails) in calls.into_iter().enumerate() {
        let scratch = Scratch::limited(1 << 20);
        assert!(fails(&scratch) && scratch.is_exhausted(), "{position}");
    }
}

#[test]
fn a_damaged_certificate_is_read_or_refused() {
    let block = pem::parse(include_str!("x509/sample.pem")).unwrap();
    let (mut read, mut refused) = (0, 0);
    for (at, flip) in (0..block.contents().len()).flat_map(|at| [(at, 0x01), (at, 0x20), (at, 0x80)]) {
        let mut bytes = block.contents().to_vec();
        bytes[at] ^= flip;
        let text = format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----", STANDARD.encode(bytes));
        let scratch = Scratch::new();
        *(if x509::decode(&Context::detached(&scratch), &text).is_ok() { &mut read } else { &mut refused }) += 1;
    }
    assert!(read > 0 && refused > 0);
}
