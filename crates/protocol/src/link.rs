//! A moment of a run as an address fragment: `#/share/1/` and its JSON, deflated, in URL-safe Base64.

use crate::{View, Viewing};
use base::limits;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use experiment::Experiment;
use serde::{Deserialize, Serialize};

pub const PREFIX: &str = "#/share/";
const VERSION: &str = "1";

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

impl Link {
    pub fn fragment(&self) -> Result<String, String> {
        let json = serde_json::json!(self).to_string();
        let data = BASE64_URL_SAFE_NO_PAD
            .encode(miniz_oxide::deflate::compress_to_vec(json.as_bytes(), 9));
        if json.len() > limits::LINK_BYTES || data.len() > limits::LINK_CHARACTERS {
            return Err(
                "This experiment is too large for a link. Save it as a file, or use fills for its inputs.".into()
            );
        }
        Ok(format!("{PREFIX}{VERSION}/{data}"))
    }

    pub fn read(fragment: &str) -> Result<Link, String> {
        const DAMAGED: &str = "This link is damaged, or was cut short when it was copied.";
        let (version, data) =
            fragment.strip_prefix(PREFIX).and_then(|rest| rest.split_once('/')).ok_or(DAMAGED)?;
        if version != VERSION {
            return Err("This link was made by a newer Lanelab.".into());
        }
        let packed = BASE64_URL_SAFE_NO_PAD.decode(data).map_err(|_| DAMAGED)?;
        let json = miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, limits::LINK_BYTES)
            .map_err(|_| DAMAGED)?;
        serde_json::from_slice(&json).map_err(|_| DAMAGED.into())
    }
}
