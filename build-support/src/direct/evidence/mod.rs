//! Says why an expression failed: which fields decided it, and what its parts gave.
//!
//! Nothing is recorded while a policy runs. After a failure, [`Tracer`] walks the syntax tree from the top, and runs
//! the loaded code of each subexpression whose value it needs. It does so in a context of its own, so that neither the
//! answer nor the cost can change.

mod blame;
mod excerpts;
mod finding;
mod json;
mod loops;
mod origins;
mod source;
#[cfg(test)]
mod tests;
mod tracer;

use std::cell::RefCell;

use celadmit::__private::{Context, LoadedTest, Test, evidence};
use celadmit::Scratch;
use celadmit::host::{Detail, Evidence};

pub(super) use self::source::Source;
use self::tracer::{Term, Tracer};
use super::function::TestFunction;

/// The memory for explaining one failure.
const MEMORY: usize = 64 << 20;

thread_local! {
    /// It is kept, so that a computed regular expression is not compiled again for each failure.
    static SCRATCH: RefCell<Scratch> = RefCell::new(Scratch::limited(MEMORY));
}

/// A validation or a match condition that can explain its failure.
pub(super) struct Explained {
    pub code: TestFunction,
    pub source: Option<Source>,
    /// The policy's variables, by position; `None` if nothing reads it.
    pub variables: &'static [Option<Source>],
    pub blames_every_clause: bool,
}

impl LoadedTest for Explained {
    fn run<'a>(&self, cx: &Context<'a>) -> Test<'a> {
        self.code.run(cx)
    }

    fn explain<'a>(&'static self, cx: &Context<'a>, detail: Detail) -> Option<&'a Evidence<'a>> {
        SCRATCH.with_borrow_mut(|scratch| {
            let aside = cx.aside(scratch, self.variables.len());
            let root = Term::root(self.source.as_ref()?);
            let outcome = root.value(&aside)?.test_or(self.code.otherwise);
            let tracer = Tracer::new(&aside, self.variables, outcome.is_err(), self.blames_every_clause);
            let finding = tracer.blame(root, outcome);

            let paths = finding.paths();
            if !cx.can_spare(paths.iter().map(|path| path.len()).sum()) {
                return None;
            }
            let arena = cx.arena();
            let fields = arena.alloc_slice_fill_iter(paths.iter().map(|path| &*arena.alloc_str(path)));
            let excerpts = if detail >= Detail::Values { tracer.excerpts(cx, root, &finding.clauses) } else { &[] };
            Some(&*arena.alloc(evidence::evidence(fields, excerpts)))
        })
    }
}
