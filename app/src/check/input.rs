//! What is to be checked, opened once so that it can be judged by one set of policies after another.

use celadmit::PolicySet;

use super::Arguments;
use super::old::{self, OldObject};
use super::render::helm::{Target, Templates};
use super::render::{self, Rendering};
use super::sources::{Found, Sources};
use crate::failure::Failure;
use crate::report::Rendered;
use crate::report::record::Record;

pub(super) struct Input {
    pub(super) sources: Sources,
    pub(super) renderings: Vec<Rendering>,
    /// An error for each overlay or chart that was not rendered.
    pub(super) unrendered: Vec<Record>,
    /// Those that `# Source:` comments name in `sources`.
    pub(super) templates: Templates,
    pub(super) old: Vec<OldObject>,
}

impl Input {
    /// Also gives what the report must say of files that were left out.
    pub(super) fn open(arguments: &Arguments, policies: &PolicySet) -> Result<(Self, Rendered), Failure> {
        let old = old::read(&arguments.old)?;
        let mut found = Found::under(&arguments.paths, &arguments.sources)?;
        let target = Target { namespace: arguments.namespace.as_deref(), minor: policies.program().minor };
        let (renderings, unrendered) = render::expand(&mut found, &arguments.paths, &arguments.render, target)?;
        let sources = Sources::new(found.entries);
        Ok((Input { sources, renderings, unrendered, templates: Templates::default(), old }, found.said))
    }
}
