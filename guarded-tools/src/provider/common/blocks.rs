//! The blocks of a turn whose events say which block they add to.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::arguments::Arguments;
use super::draft::Draft;
use super::wire;
use crate::Error;

#[derive(Default)]
pub(crate) struct Blocks(pub BTreeMap<u64, Block>);

#[derive(Default)]
pub(crate) struct Block {
    pub draft: Draft,
    pub arguments: Arguments,
    /// Whether this is a call that began with no arguments, and whose end has not come.
    is_open_call: bool,
}

impl Blocks {
    pub fn start(&mut self, index: u64, mut draft: Draft, is_open_call: bool) -> Result<(), Error> {
        draft.fields()?;
        let Entry::Vacant(place) = self.0.entry(index) else {
            return Err(wire::malformed(format_args!("block {index} has started before")));
        };
        place.insert(Block { draft, arguments: Arguments::default(), is_open_call });
        Ok(())
    }

    pub fn get(&mut self, index: u64) -> Result<&mut Block, Error> {
        let unknown = || wire::malformed(format_args!("block {index} has not started"));
        self.0.get_mut(&index).ok_or_else(unknown)
    }

    pub fn stop(&mut self, index: u64) {
        if let Some(block) = self.0.get_mut(&index) {
            block.is_open_call = false;
        }
    }

    /// The blocks in order, with the arguments of each call at `path`.
    pub fn list(&self, path: &[&str]) -> Draft {
        let whole = |block: &Block| {
            let mut draft = block.draft.clone();
            if let Some(arguments) = block.whole_arguments()
                && let Ok(place) = path.iter().try_fold(&mut draft, |draft, key| draft.at(key))
// `{}` does not replace the arguments that the block began with.
&& (matches!(place, Draft::Null) || !matches!(&arguments, Draft::Json(json) if json == "{}"))
            {
                *place = arguments;
            }
            draft.closed()
        };
        self.0.values().map(whole).collect()
    }
}

impl Block {
    /// A call is finished by its end, or by complete arguments.
    pub fn is_finished(&self) -> bool {
        !self.is_open_call || self.arguments.is_closed()
    }

    /// `None` if there were none. Text that is no object stays a string, for the session to refuse.
    fn whole_arguments(&self) -> Option<Draft> {
        let quoted = self.arguments.quoted()?.to_string();
        match serde_json::from_str::<String>(&quoted) {
            Ok(text) if text.is_empty() => None,
            Ok(text) if wire::is_object(&text) => Some(Draft::Json(text)),
            _ => Some(Draft::Json(quoted)),
        }
    }
}
