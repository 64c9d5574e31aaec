//! The `review` command: AdmissionReviews in, one answering AdmissionReview a line out.

mod frames;

use std::io::{self, BufReader, Write};
use std::process::ExitCode;

use celadmit::{Error, MAX_REQUEST_BYTES, PolicySet, Scratch};

use self::frames::Frames;
use crate::failure::{COULD_NOT_RUN, Failure};
use crate::{cluster, memory};

const READ_BYTES: usize = 256 * 1024;
/// Answers are gathered until they have this many bytes, or until the next read.
const WRITE_BYTES: usize = 32 * 1024;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    cluster: cluster::Arguments,
    #[command(flatten)]
    memory: memory::Arguments,
    /// Answer as the mutating webhook, with a JSON Patch, and not as the validating one
    #[cfg(feature = "mutation")]
    #[arg(long)]
    mutating: bool,
}

pub(crate) fn run(policies: &PolicySet, arguments: &Arguments) -> Result<ExitCode, Failure> {
    let policies = &arguments.cluster.with_pod_security(policies, None)?;
    let cluster = arguments.cluster.load(policies)?;
    let evaluator = policies.evaluator(&cluster);
    // One byte past the limit is enough for the runtime to refuse a review as too large.
    let mut frames = Frames::new(BufReader::with_capacity(READ_BYTES, io::stdin().lock()), MAX_REQUEST_BYTES + 1);
    let budget = arguments.memory.memory_budget;
    let mut scratch = Scratch::limited(budget.0);
    let mut answers = Vec::new();
    let mut status = ExitCode::SUCCESS;
    loop {
        if answers.len() >= WRITE_BYTES {
            flush(&mut answers)?;
        }
        let mut answer = |review: &[u8], answers: &mut Vec<u8>| {
            #[cfg(feature = "mutation")]
            if arguments.mutating {
                evaluator.mutate_review(review, &mut scratch)?.write_review(answers);
                answers.push(b'\n');
                return Ok(());
            }
            evaluator.review(review, &mut scratch)?.write_review(answers);
            answers.push(b'\n');
            Ok::<(), Error>(())
        };
        let tried = frames.peek_line().map(|line| (line.len(), answer(line, &mut answers)));
        if let Some((length, Ok(()))) = tried {
            frames.pass_line(length);
            continue;
        }
        let Some(frame) = frames.next(|| flush(&mut answers))? else { return flush(&mut answers).map(|()| status) };
        let outcome = match tried {
            Some((length, failure)) if length == frame.bytes.len() => failure,
            _ => answer(frame.bytes, &mut answers),
        };
        if let Err(mut error) = outcome {
            if error.is_out_of_memory() {
                error.set_message(format!("evaluating the request needs more memory than --memory-budget {budget}"));
            }
            // On a terminal, the message follows the earlier answers.
            flush(&mut answers)?;
            crate::tell(format_args!("error: the review at line {}: {error}", frame.line));
            error.write_review(&mut answers);
            answers.push(b'\n');
            status = ExitCode::from(COULD_NOT_RUN);
        }
    }
}

fn flush(answers: &mut Vec<u8>) -> Result<(), Failure> {
    let mut output = io::stdout().lock();
    output.write_all(answers).and_then(|()| output.flush()).map_err(Failure::output)?;
    answers.clear();
    Ok(())
}
