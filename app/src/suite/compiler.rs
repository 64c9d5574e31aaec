//! How the `celadmit` command lends its compiler to the suites that bring their own policies.

use std::path::PathBuf;
use std::rc::Rc;

use celadmit::PolicySet;

/// Compiles the files and folders that one suite names. It shows their diagnostics, and its error sums them up.
#[doc(hidden)]
#[derive(Clone)]
pub struct SuiteCompiler(#[cfg_attr(not(feature = "kyverno"), expect(dead_code))] pub(super) Rc<Compile>);

type Compile = dyn Fn(&[PathBuf]) -> Result<PolicySet, String>;

impl SuiteCompiler {
    /// One that calls this function, at most once for each suite.
    pub fn new(compile: impl Fn(&[PathBuf]) -> Result<PolicySet, String> + 'static) -> Self {
        SuiteCompiler(Rc::new(compile))
    }
}
