//! Values that become something else before a cluster sees them: those that SOPS encrypted, and `${VAR}`.

mod marks;
pub(super) mod sops;
mod unknown;
mod variables;

use celadmit::Scratch;
use celadmit_manifest::document::Document;

pub(super) use self::marks::Marks;
pub(super) use self::variables::unreadable;
use super::judge::Judge;
use super::sources::DOCUMENTS_SKIPPED;
use crate::offline::mutation;
use crate::report::assumptions::Topic;
use crate::report::record::Record;

const NOT_JUDGED: &str = "files encrypted by SOPS, whose encrypted values were not judged";
const AS_PARAMS: &str = "params encrypted by SOPS, so that the verdicts of the policies which read them are not known";

impl Judge<'_> {
    /// Judges a document as far as its values are known.
    pub(super) fn as_far_as_known(&self, document: &Document, scratch: &mut Scratch, report: &mut dyn FnMut(Record)) {
        let mut report = |mut record| {
            variables::name(&mut record, document);
            report(record);
        };
        if !sops::is_encrypted(&document.value) {
            return self.document(document, None, scratch, &mut report);
        }
        if sops::hides_header(&document.value) {
            return report(Record::skipped(&document.file.name, sops::NO_HEADER, vec![DOCUMENTS_SKIPPED]));
        }
        let mut document = document.clone();
        let marks = sops::put_stand_ins(&mut document.value);
        let is_param =
            (self.policies.program().policies.iter().copied().chain(mutation::policies(self.policies))).any(|policy| {
                policy.param_kind == Some((document.api_version(), document.kind()))
                    || policy.lookups().iter().any(|lookup| lookup.kind == Some(document.kind()))
            });
        self.document(&document, Some(&marks), scratch, &mut |mut record| {
            record.notes.push((NOT_JUDGED, document.file.name.clone()));
            record.notes.extend(is_param.then(|| (AS_PARAMS, document.file.name.clone())));
            let is_open = record.assumptions.iter().any(|assumed| assumed.topic == Topic::Encrypted);
            record.counts.extend(is_open.then_some(["verdict not known", "verdicts not known"]));
            for finding in record.findings.iter_mut().filter(|finding| finding.is_error()) {
                if marks.find(finding.field_in_message()).is_some_and(Marks::is_value) {
                    finding.message.push_str("; SOPS encrypted this value, so check the decrypted file");
                }
            }
            report(record);
        });
    }
}
