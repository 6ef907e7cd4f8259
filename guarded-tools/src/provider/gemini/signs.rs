//! The traces of Google's own tools beside the parts. A chunk has them where a response does.

use crate::provider::common::signs::Sign::{self, Count, Filled, Within};
use crate::provider::common::signs::Signs;

const CANDIDATE: Sign = Within(&[
    ("groundingMetadata", Filled),
    ("groundingAttributions", Filled),
    ("urlContextMetadata", Filled),
]);

const USAGE: Sign =
    Within(&[("toolUsePromptTokenCount", Count), ("toolUsePromptTokensDetails", Count)]);

pub(super) const RESPONSE: Signs = &[("candidates", CANDIDATE), ("usageMetadata", USAGE)];
