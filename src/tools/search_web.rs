//! `search_web`: results, each with the passages of its page that match.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, json};

use super::{Call, Kind, Output, PageExcerpt, ToolContext};
use crate::advice::Interface;
use crate::failure::Failure;
use crate::paging::SizeLimit;
use crate::reader::ReadOptions;
use crate::search::{self, Found, Query};

const CHARS_PER_RESULT: usize = 2_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchWeb {
    #[serde(alias = "q")]
    query: String,
    /// Default 5, at most 20
    count: Option<u32>,
}

impl Call for SearchWeb {
    const NAME: &str = "search_web";
    const DESCRIPTION: &str = "Search the web. Each result comes with the passages of its page that best match.";
    const KIND: Kind = Kind::Search;

    async fn run(self, session: &ToolContext) -> Result<Output, Failure> {
        let toolbox = &session.toolbox;
        let fields =
            Map::from_iter([("q".into(), json!(self.query)), ("count".into(), json!(self.count.unwrap_or(5)))]);
        let query = Query::parse(|_| None, &fields)?;
        let mut options =
            ReadOptions::from_body(&Map::from_iter([("retainImages".into(), json!("none"))]), Interface::Tool)?;
        options.output.bound = SizeLimit { chars: Some(CHARS_PER_RESULT), tokens: None };
        (options.output.query, options.output.is_query_a_hint, options.output.skips_usage) =
            (Some(self.query), true, true);
        options.load.route = session.setup.route.clone();
        let results =
            search::search(toolbox.search.as_ref(), &toolbox.reader, &query, &options, session.caller).await?;
        let brief = |Found { data, .. }: &Found| {
            let mut fields = json!({
                "title": data.title, "url": data.url, "description": data.description,
                "content": data.content, "truncated": data.truncated,
            });
            if let Some(warning) = &data.warning {
                fields["warning"] = warning.as_str().into();
            }
            fields
        };
        let was_read = |found: &&Found| found.data.engine.is_some();
        Ok(Output {
            fields: json!({"results": results.iter().map(brief).collect::<Vec<_>>()}),
            seen: results.iter().filter(was_read).map(|found| PageExcerpt::of(&found.data)).collect(),
            ..search::to_text(&results).into()
        })
    }
}
