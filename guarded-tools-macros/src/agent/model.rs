//! An agent, once it has been checked.

use syn::{Attribute, ItemStruct, LitStr, Member, Type};

use super::listed::Listed;
use crate::authority::Authority;

pub struct Agent<'a> {
    pub item: &'a ItemStruct,
    pub name: LitStr,
    pub authority: Authority,
    pub autonomous: bool,
    pub held: Vec<Held<'a>>,
    pub tools: Vec<Listed>,
}

/// A field.
pub struct Held<'a> {
    pub cfg: Vec<&'a Attribute>,
    pub member: Member,
    /// For a toolset, without any `Arc`.
    pub ty: &'a Type,
    /// Whether `tools(…)` lists a method of it. Any other field is a capability.
    pub is_toolset: bool,
}
