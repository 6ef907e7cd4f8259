//! Fixtures that several test binaries share.
