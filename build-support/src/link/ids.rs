//! Numbers the shared subexpressions, so that two programs that are joined at run time have no id in common.

use std::ops::Range;

use super::Program;

impl Program<'_> {
    /// One id for each of `shared`, and none is 0. They start at a hash of the policies' names, since sets with a name in
    /// common cannot be joined anyway. The runtime refuses to join two whose ids do meet.
    pub fn shared_ids(&self) -> Range<u32> {
        let sharing = self.policies.iter().filter(|policy| policy.mutating.is_none());
        // A template may have the name of a validating policy.
        let bytes = sharing.flat_map(|policy| policy.name.bytes().chain([u8::from(policy.is_validating())]));
        // FNV-1a, which unlike the standard hasher is the same in every release of Rust.
        let hash = bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        let first = 1 + (hash >> 1);
        first..first + self.shared.len() as u32
    }
}
