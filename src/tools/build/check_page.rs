//! `check_page`: everything that is wrong with a page, in one call.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::visit::{PHONE, Visit};
use crate::browser::Area;
use crate::failure::Failure;
use crate::tools::browser::with_source;
use crate::tools::{Call, Image, Kind, Output, PageExcerpt, ToolContext};

const MAX_LISTED: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckPage {
    url: String,
}

impl Call for CheckPage {
    const NAME: &str = "check_page";
    const DESCRIPTION: &str =
        "Load a page afresh and report errors, failed requests, broken images and phone overflow, with a screenshot.";
    const KIND: Kind = Kind::Check;

    async fn run(self, session: &ToolContext) -> Result<Output, Failure> {
        let visit = Visit::to(session, &self.url).await?;
        let (page, status) = (&visit.page, visit.status);
        page.run_out_timers().await?;
        let (image, broken_images) =
            (Image::from(page.picture(Area::Viewport).await?), visit.audit().await?.broken_images);
        page.resize(&PHONE).await?;
        let overflow = visit.audit().await?.overflow;

        let mut errors = Vec::new();
        let messages: Vec<_> = page.messages().into_iter().filter(|message| message.is_error()).collect();
        for message in messages.iter().take(MAX_LISTED) {
            errors.push(with_source(page, message).await);
        }
        errors.extend(rest_of(messages.len()));
        let failed = page.requests().into_iter().filter(|it| it.has_failed() && !it.url.ends_with("/favicon.ico"));
        let failed: Vec<String> = failed.map(|request| request.to_string()).collect();
        let failed: Vec<String> = failed.iter().take(MAX_LISTED).cloned().chain(rest_of(failed.len())).collect();
        let labelled = [("Error", &errors), ("Failed request", &failed), ("Broken image", &broken_images)];
        let problems =
            labelled.into_iter().flat_map(|(label, items)| items.iter().map(move |item| format!("{label}: {item}")));
        let problems: Vec<String> = problems
            .chain(overflow.iter().map(ToString::to_string))
            .chain(visit.is_unsettled.then(|| "The page never finished loading.".into()))
            .collect();

        let (url, title) = (page.url(), page.title().await);
        let findings = if problems.is_empty() { "No problems found.".to_owned() } else { problems.join("\n") };
        let text = format!("URL: {url}\nHTTP status: {status}\n{findings}");
        let fields = json!({
            "url": url, "title": title, "status": status, "ok": problems.is_empty() && status < 400, "errors": errors,
            "failedRequests": failed, "brokenImages": broken_images, "overflow": overflow, "text": text, "images": [image],
        });
        let seen = vec![PageExcerpt { urls: vec![url], title, text: findings, fetched_at: None }];
        Ok(Output { text, images: vec![image], fields, seen, ..Output::default() })
    }
}

fn rest_of(count: usize) -> Option<String> {
    (count > MAX_LISTED).then(|| format!("and {} more", count - MAX_LISTED))
}
