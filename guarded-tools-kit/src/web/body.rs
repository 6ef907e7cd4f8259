//! A response's bytes, within a limit before and after they are unpacked.

use std::io::Read;

use flate2::read::MultiGzDecoder;
use reqwest::header::CONTENT_ENCODING;

use crate::error::{Result, refuse};

pub(super) async fn read(mut response: reqwest::Response, limit: usize) -> Result<Vec<u8>> {
    if response.content_length().is_some_and(|length| length > limit as u64) {
        return too_large(limit);
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.or_else(|_| refuse("the response broke off"))? {
        if chunk.len() > limit - bytes.len() {
            return too_large(limit);
        }
        bytes.extend_from_slice(&chunk);
    }
    let encoding = response.headers().get(CONTENT_ENCODING).filter(|_| !bytes.is_empty());
    match encoding.map(|name| name.as_bytes().to_ascii_lowercase()).as_deref() {
        None | Some(b"" | b"identity") => Ok(bytes),
        Some(b"gzip" | b"x-gzip") => unpack(&bytes, limit),
        Some(_) => refuse("the response is packed with something other than gzip"),
    }
}

// reqwest's feature `gzip` would also change every other client in the user's program.
fn unpack(packed: &[u8], limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match MultiGzDecoder::new(packed).take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)
    {
        Ok(length) if length > limit => too_large(limit),
        Ok(_) => Ok(bytes),
        Err(_) => refuse("the response's gzip data are damaged or cut off"),
    }
}

fn too_large<T>(limit: usize) -> Result<T> {
    refuse(format_args!("the response is larger than the limit of {limit} bytes"))
}
