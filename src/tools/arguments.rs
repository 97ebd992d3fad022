//! A caller's JSON as a typed value. The types deny unknown fields, so that a misspelt one cannot pass unheeded.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::failure::{Failure, Fault};
use crate::spelling;
use crate::text::{pattern, shortened};

pub fn parse<T: DeserializeOwned + JsonSchema>(what: &str, arguments: Value) -> Result<T, Failure> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let (message, path) = (error.inner().to_string(), error.path().to_string());
        let why = match pattern!("^unknown field `([^`]*)`").captures(&message) {
            Some(found) => {
                let names = fields_of::<T>(path.rsplit_once('.').map(|(outer, _)| outer).filter(|it| !it.is_empty()));
                spelling::unknown_field(&found[1], &names.iter().map(String::as_str).collect::<Vec<_>>())
            }
            None => format!("{}. Check them against its schema.", shortened(&error.to_string(), 300)),
        };
        Fault::BadRequest("arguments").because(format!("The arguments of {what} are not valid: {why}"))
    })
}

pub fn field_names<T: JsonSchema>() -> Vec<String> {
    fields_of::<T>(None)
}

/// Of `T` itself, or of the object in its field `inner`.
fn fields_of<T: JsonSchema>(inner: Option<&str>) -> Vec<String> {
    let schema = super::definition::parameters::<T>();
    let object = inner.map_or(&schema, |name| &schema["properties"][name]);
    object["properties"].as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect()
}
