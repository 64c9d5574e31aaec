//! Both ends of an HTTPS exchange on loopback, with no admission logic: a floor for `serve`, and the load for either.
//!
//! `EXCHANGES` is a file whose lines are in turn a review and its answer.

#![allow(deprecated, reason = "`serve` uses ring, so what it is measured against does too")]

mod bare;
mod load;

use std::error::Error;
use std::{env, fs};

use hyper::body::Bytes;

use crate::load::Protocol;

type Failure = Box<dyn Error + Send + Sync>;

const USAGE: &str = "usage: bare PORT EXCHANGES CERT KEY | load PORT EXCHANGES CERT (http/1.1 | h2) REQUESTS";

struct Exchange {
    review: Bytes,
    answer: Bytes,
}

fn main() -> Result<(), Failure> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    match *arguments.iter().map(String::as_str).collect::<Vec<&str>>() {
        ["bare", port, file, certificate, key] => bare::run(port.parse()?, exchanges(file)?, certificate, key),
        ["load", port, file, certificate, protocol, requests] => {
            let protocol = Protocol::named(protocol).ok_or(USAGE)?;
            load::run(port.parse()?, exchanges(file)?, certificate, protocol, requests.parse()?)
        }
        _ => Err(USAGE.into()),
    }
}

fn exchanges(file: &str) -> Result<Vec<Exchange>, Failure> {
    let text = fs::read_to_string(file)?;
    let lines: Vec<_> = text.lines().map(|line| Bytes::from(line.to_owned())).collect();
    match lines.as_chunks::<2>() {
        (pairs @ [_, ..], []) => Ok(pairs
            .iter()
            .map(|[review, answer]| Exchange { review: review.clone(), answer: answer.clone() })
            .collect()),
        _ => Err(format!("{file} does not hold pairs of lines").into()),
    }
}
