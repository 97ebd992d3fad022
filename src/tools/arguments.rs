//! A caller's JSON as a typed value. The types deny unknown fields, so that a misspelt one cannot pass unheeded.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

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
    let schema = parameters::<T>();
    let object = inner.map_or(&schema, |name| &schema["properties"][name]);
    object["properties"].as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect()
}

pub(super) fn parameters<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::openapi3().with(|settings| settings.inline_subschemas = true);
    let mut schema = common_subset(settings.into_generator().into_root_schema_for::<T>().as_value());
    schema.remove("description");
    schema.entry("properties").or_insert(json!({}));
    schema.into()
}

/// Only the keywords that OpenAI, Anthropic and Gemini all document.
fn common_subset(schema: &Value) -> Map<String, Value> {
    let keep = |(keyword, value): (&String, &Value)| {
        let value = match keyword.as_str() {
            "type" | "description" | "required" => value.clone(),
            "enum" => value.as_array()?.iter().filter(|choice| !choice.is_null()).cloned().collect(),
            "items" => common_subset(value).into(),
            "properties" => value.as_object()?.iter().map(|(name, it)| (name.clone(), common_subset(it))).collect(),
            _ => return None,
        };
        Some((keyword.clone(), value))
    };
    schema.as_object().into_iter().flatten().filter_map(keep).collect()
}
