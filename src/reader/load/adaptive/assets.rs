//! The style sheets and scripts of a template, fetched once for all of its pages.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use http::StatusCode;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::shapes::Vocabulary;
use super::template::Template;
use crate::compute::Job;
use crate::egress::Route;
use crate::reader::load::client::Client;
use crate::text::{decode, pattern};

const MAX_FILES: usize = 64;
const MAX_BYTES: usize = 8 << 20;
/// The read that fetches them waits for them.
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Assets {
    /// In the order of their links, with their imports in place.
    pub sheets: Arc<[String]>,
    pub vocabulary: Vocabulary,
    pub script_files: usize,
    pub size: usize,
}

impl Assets {
    pub async fn fetch(client: &Client<'_>, template: &Template, is_public: bool) -> Option<Self> {
        let route = Route { public_only: is_public, ..client.options.route.clone() };
        let files = Files { client, route, count: 0.into(), bytes: 0.into() };
        let sheets = join_all(template.sheets.iter().map(|url| files.sheet(url.clone())));
        let scripts = join_all(template.scripts.iter().map(|url| files.text(url)));
        let give_up = client.context.deadline.min(Instant::now() + FETCH_TIMEOUT);
        let (sheets, scripts) = timeout_at(give_up, async { tokio::join!(sheets, scripts) }).await.ok()?;

        let sheets: Arc<[String]> = sheets.into_iter().collect::<Option<_>>()?;
        let mut scripts: Vec<String> = scripts.into_iter().map(|script| Some(script?.1)).collect::<Option<_>>()?;
        scripts.push(template.inline_scripts.clone());
        let script_files = template.scripts.len();
        let job = Job::new(scripts.iter().chain(&*sheets).map(String::len).sum(), client.context);
        let index = move || {
            let vocabulary = Vocabulary::of(&scripts, &sheets);
            let size = sheets.iter().map(String::len).sum::<usize>() + vocabulary.size();
            Self { sheets, vocabulary, script_files, size }
        };
        job.run(index).await.ok()
    }
}

struct Files<'a> {
    client: &'a Client<'a>,
    route: Route,
    count: AtomicUsize,
    bytes: AtomicUsize,
}

impl Files<'_> {
    /// The final address and the text. A file that is not there is empty, as it is to a browser.
    async fn text(&self, url: &Url) -> Option<(Url, String)> {
        if self.count.fetch_add(1, Ordering::Relaxed) >= MAX_FILES {
            return None;
        }
        let file =
            self.client.fetcher.get(url, &self.client.options.identity, &self.route, self.client.context).await.ok()?;
        let bytes = self.bytes.fetch_add(file.body.len(), Ordering::Relaxed) + file.body.len();
        match file.last.status {
            StatusCode::OK if bytes <= MAX_BYTES => Some((file.last.url, decode(&file.body, None).into_owned())),
            StatusCode::NOT_FOUND => Some((file.last.url, String::new())),
            _ => None,
        }
    }

    fn sheet(&self, url: Url) -> BoxFuture<'_, Option<String>> {
        let import = pattern!(r#"@import\s*(?:url\(\s*)?(?:"([^"]*)"|'([^']*)'|([^\s"')]+))\s*\)?([^;]*);"#);
        async move {
            let (url, css) = self.text(&url).await?;
            let (mut whole, mut copied) = (String::new(), 0);
            for found in import.captures_iter(&css) {
                let (statement, [address, media]) = (found.get_match(), found.extract().1);
                let imported = self.sheet(url.join(address).ok()?).await?;
                whole += &css[copied..statement.start()];
                whole += &match media.trim() {
                    "" => imported,
                    media if media.starts_with("layer") || media.starts_with("supports") => return None,
                    media => format!("@media {media} {{{imported}}}"),
                };
                copied = statement.end();
            }
            Some(whole + &css[copied..])
        }
        .boxed()
    }
}
