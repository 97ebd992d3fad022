//! Cookies and local storage, as a caller gives and takes them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::driver::Cookie;

/// A login, in Playwright's form.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StorageState {
    pub cookies: Vec<Cookie>,
    pub origins: Vec<OriginState>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OriginState {
    pub origin: String,
    #[serde(default)]
    pub local_storage: Vec<StoredItem>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct StoredItem {
    name: String,
    value: String,
}
