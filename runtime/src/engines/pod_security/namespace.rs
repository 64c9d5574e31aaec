//! The admission plugin for Namespaces: their labels must be valid, and a stricter one warns about the pods that exist.

use super::admit::Visit;
use super::modes::{MODES, Modes};
use super::offenders::joined;
use super::{Mode, Standard, existing};
use crate::languages::cel::go_quote::Quoted;
use crate::values::{Action, Error, Lookup, Need, Operation, Reason};

impl<'a> Visit<'_, 'a> {
    pub(super) fn namespace(&mut self) -> Result<(), Error> {
        let (name, defaults) = (self.admission.name, self.plugin.configuration.defaults);
        let new = Modes::of(self.admission.object, defaults);
        let old =
            (self.admission.operation == Operation::Update).then(|| Modes::of(self.admission.old_object, defaults));
        // A namespace that was stored with bad labels can still be edited otherwise.
        if !new.mistakes.is_empty() && old.as_ref().is_none_or(|old| old.mistakes != new.mistakes) {
            let message = self.print(format_args!("Namespace {} is invalid: {}", Quoted(name), new.complaint()));
            self.tell(Action::Deny, Reason::Invalid, message);
            let fields: Vec<_> = new.mistakes.iter().map(|mistake| mistake.field.clone()).collect();
            self.point(Action::Deny, format_args!("{message}"), &fields);
            return Ok(());
        }
        let enforced = new.standard(Mode::Enforce);
        if old.as_ref().is_some_and(|old| !may_refuse_more(enforced, old.standard(Mode::Enforce))) {
            return Ok(());
        }
        let warnings = if self.plugin.configuration.namespaces.iter().any(|exempt| exempt == name) {
            ignored_labels(name, &new, defaults).into_iter().collect()
        } else if old.is_some() {
            match self.cluster.pods(name) {
                Lookup::Found(pods) => existing::warnings(self, pods, enforced),
                Lookup::Absent => Vec::new(),
                Lookup::Failed(_) => vec!["failed to list pods while checking new PodSecurity enforce level".into()],
                Lookup::Pending => return Err(Error::pending(Need::Pods(name.into()))),
            }
        } else {
            Vec::new()
        };
        for warning in warnings {
            self.tell(Action::Warn, Reason::Forbidden, self.arena.alloc_str(&warning));
        }
        Ok(())
    }
}

/// A lower level at another version may: it can have checks that the old version lacked.
fn may_refuse_more(new: Standard, old: Standard) -> bool {
    !new.allows_all() && (new.minor != old.minor || new.level > old.level)
}

/// The warning for an exempt namespace whose labels ask for something.
fn ignored_labels(name: &str, modes: &Modes<'_>, defaults: [Standard; 3]) -> Option<String> {
    let is_default = |mode| {
        let (own, default) = (modes.standard(mode), defaults[mode as usize]);
        own == default || (own.allows_all() && default.allows_all())
    };
    let allows_all = |mode| modes.standard(mode).allows_all();
    if MODES.into_iter().all(allows_all) || MODES.into_iter().all(is_default) {
        return None;
    }
    let asked = (MODES.into_iter().filter(|mode| modes.is_labelled(*mode) && !allows_all(*mode)))
        .map(|mode| format!("{}={}", mode.as_str(), modes.standard(mode)));
    Some(format!(
        "namespace {} is exempt from Pod Security, and the policy ({}) will be ignored",
        Quoted(name),
        joined(asked)
    ))
}
