//! Toolsets that come from `macro_rules!`, depend on `cfg`s, and allow lints.

use std::sync::Arc;

use guarded_tools::{agent, tool, toolset};

use crate::{call, names};

struct Counter(u8);

macro_rules! adders {
    ($owner:ty: $($name:ident by $step:literal),*) => {
        #[toolset]
        impl $owner {
            $(
                #[tool(permissions = "none", irreversible = false, external_data = false)]
                fn $name(&self) -> u8 {
                    self.0 + $step
                }
            )*
        }
    };
}

adders!(Counter: next by 1, after_next by 2);

macro_rules! passed_on {
    ($($method:item)*) => {
        #[toolset]
        impl Counter {
            $($method)*
        }
    };
}

passed_on! {
    #[tool(permissions = "none", irreversible = false, external_data = false)]
    fn current(&self) -> u8 {
        self.0
    }
}

#[toolset]
#[allow(non_snake_case)]
impl Counter {
    #[deprecated = "use `next`"]
    #[tool(permissions = "none", irreversible = false, external_data = false)]
    fn addTo(&self, otherNumber: u8) -> u8 {
        self.0.saturating_add(otherNumber)
    }
}

#[cfg_attr(test, toolset)]
impl Counter {
    #[cfg_attr(
        test,
        must_use,
        tool(permissions = "none", irreversible = false, external_data = false)
    )]
    #[cfg_attr(not(test), tool(permissions = "pay", irreversible = true, external_data = false))]
    fn times(&self, #[arg(max = 9)] factor: u8) -> u8 {
        self.0.saturating_mul(factor)
    }
}

#[agent(
    permissions = "none",
    tools(counter.next, counter.after_next, counter.current, counter.addTo, counter.times)
)]
struct Counting {
    #[cfg(test)]
    counter: Arc<Counter>,
    #[cfg(not(test))]
    counter: Counter,
}

#[test]
fn every_block_adds_its_methods() {
    assert_eq!(names::<Counting>(), ["next", "after_next", "current", "addTo", "times"]);
    let counting = || Counting { counter: Arc::new(Counter(4)) };
    assert_eq!(call(counting(), "after_next", "{}"), "6");
    assert_eq!(call(counting(), "times", r#"{"factor":3}"#), "12");
    assert_eq!(call(counting(), "current", "{}"), "4");
    assert_eq!(call(counting(), "addTo", r#"{"otherNumber":3}"#), "7");
}
