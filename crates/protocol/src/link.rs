//! A moment of a run as an address fragment: `#/share/1/`, and then its JSON, deflated, in URL-safe
//! Base64.

use crate::{View, Viewing};
use base::limits;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use experiment::Experiment;
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::{Deserialize, Serialize};

pub const PREFIX: &str = "#/share/";
const VERSION: &str = "1";
const COMPRESSION_LEVEL: u8 = 9;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub experiment: Experiment,
    /// Without one, the end of the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub viewing: Option<Viewing>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub views: Vec<View>,
    /// The steps that a presenter moves between.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stops: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error(
        "This experiment is too large for a link. Save it as a file, or use fills for its inputs."
    )]
    TooLarge,
    #[error("This link is damaged, or was cut short when it was copied.")]
    Damaged,
    #[error("This link was made by a newer Lanelab.")]
    NewerVersion,
}

impl Link {
    pub fn fragment(&self) -> Result<String, LinkError> {
        let json = serde_json::json!(self).to_string();
        let deflated = compress_to_vec(json.as_bytes(), COMPRESSION_LEVEL);
        let encoded = BASE64_URL_SAFE_NO_PAD.encode(deflated);
        if json.len() > limits::LINK_BYTES || encoded.len() > limits::LINK_CHARACTERS {
            return Err(LinkError::TooLarge);
        }
        Ok(format!("{PREFIX}{VERSION}/{encoded}"))
    }

    pub fn read(fragment: &str) -> Result<Link, LinkError> {
        let rest = fragment.strip_prefix(PREFIX).ok_or(LinkError::Damaged)?;
        let (version, encoded) = rest.split_once('/').ok_or(LinkError::Damaged)?;
        if version != VERSION {
            return Err(LinkError::NewerVersion);
        }
        let deflated = BASE64_URL_SAFE_NO_PAD.decode(encoded).map_err(|_| LinkError::Damaged)?;
        let json = decompress_to_vec_with_limit(&deflated, limits::LINK_BYTES)
            .map_err(|_| LinkError::Damaged)?;
        serde_json::from_slice(&json).map_err(|_| LinkError::Damaged)
    }
}

#[cfg(test)]
mod tests {
    use super::{Link, LinkError};

    #[test]
    fn a_link_reads_back_or_says_what_is_wrong() {
        let link = Link { stops: vec![6, 11], ..Link::default() };
        let fragment = link.fragment().unwrap();
        assert_eq!(Link::read(&fragment), Ok(link));
        assert_eq!(Link::read(&fragment[..fragment.len() - 9]), Err(LinkError::Damaged));
        assert_eq!(Link::read("#/share/1"), Err(LinkError::Damaged));
        assert_eq!(Link::read("#/share/2/abc"), Err(LinkError::NewerVersion));
    }
}
