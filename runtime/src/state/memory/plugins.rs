//! The objects that the stock admission plugins read, for `admit`.

use bumpalo::Bump;

use super::MemoryCluster;
use crate::program::split_api_version;
use crate::scheme::{Decoder, Mode, Node, StockPlugins};
use crate::values::Value;

impl MemoryCluster {
    /// The plugins take an object as Go has decoded it: with no null, and with each quantity in its canonical form.
    pub(super) fn give_to_plugins(&mut self, object: &Value<'_>) {
        let (api_version, kind) = (object.str_at("apiVersion"), object.str_at("kind"));
        let (group, version) = split_api_version(api_version);
        if StockPlugins::reads(api_version, kind)
            && let Some(go_type) = Node::of_kind(self.program.minor, group, version, kind).and_then(Node::go_type)
        {
            let arena = Bump::new();
            self.plugins.learn(&Decoder::new(&arena, Mode::Manifest).decode(go_type, None, object));
        }
    }
}
