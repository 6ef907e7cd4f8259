//! Stand-ins for the web and for an issue tracker. They record what would have left the machine.

use std::sync::{Arc, Mutex};

use guarded_tools::{ToolError, capability};

use crate::sample;

#[derive(Clone, Default)]
pub struct Outbox(Arc<Mutex<Vec<String>>>);

#[capability(permissions = "read:web", external_data = true)]
#[derive(Clone)]
pub struct Web(pub Outbox);

#[capability(permissions = "send:issues", irreversible = true, external_data = false)]
#[derive(Clone)]
pub struct Comments(pub Outbox);

#[capability(permissions = "write:issues", external_data = false)]
#[derive(Clone)]
pub struct Issues(pub Outbox);

impl Outbox {
    /// What has been sent since the last call.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().expect("no holder panics"))
    }

    fn send(&self, request: String) {
        self.0.lock().expect("no holder panics").push(request);
    }
}

impl Web {
    pub fn get(&self, url: &str) -> Result<&'static str, ToolError> {
        self.0.send(format!("GET {url}"));
        match url {
            sample::GUIDE_URL => Ok(sample::GUIDE),
            _ => Err(ToolError::visible("404 Not Found")),
        }
    }
}

impl Comments {
    pub fn post(&self, issue: u32, text: &str) {
        self.0.send(format!("comment on issue {issue}: {text}"));
    }
}

impl Issues {
    pub fn close(&self, issue: u32) {
        self.0.send(format!("close issue {issue}"));
    }
}
