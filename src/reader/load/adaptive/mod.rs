//! `X-Engine: adaptive`: skips Chrome for a page when others built like it read the same with and without Chrome.

mod assets;
mod evidence;
mod shapes;
mod template;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use moka::policy::EvictionPolicy;
use tokio::sync::OnceCell;
use url::Url;

use self::assets::Assets;
use self::evidence::{Evidence, Plan, Trial};
use self::shapes::Shapes;
use self::template::Template;
use super::client::Client;
use crate::dom::Dom;
use crate::extract::Verdict;
use crate::fetch::Fetched;
use crate::reader::ReadError;
use crate::reader::body::{Body, Styled};
use crate::reader::page::Page;
use crate::reader::view::{View, ViewOptions};
use crate::sync::Locked;

/// Scripts and sheets can change behind their addresses, so what was learnt of them is soon learnt afresh.
const REMEMBERED_FOR: Duration = Duration::from_secs(600);
const MAX_BYTES: u64 = 64 << 20;

/// What is known of the pages that share one template.
#[derive(Default)]
struct TemplateRecord {
    /// `None` inside if they could not all be had.
    assets: OnceCell<Option<Assets>>,
    evidence: Mutex<Evidence>,
}

impl TemplateRecord {
    fn assets(&self) -> Option<&Assets> {
        self.assets.get()?.as_ref()
    }
}

#[derive(Clone)]
pub struct Templates(moka::sync::Cache<template::Key, Arc<TemplateRecord>>);

impl Templates {
    pub fn new() -> Self {
        let size = |record: &TemplateRecord| record.assets().map_or(4_096, |assets| assets.size + Evidence::MAX_BYTES);
        let builder = moka::sync::Cache::builder().max_capacity(MAX_BYTES).eviction_policy(EvictionPolicy::lru());
        let builder =
            builder.weigher(move |_, record: &Arc<TemplateRecord>| size(record).try_into().unwrap_or(u32::MAX));
        Self(builder.time_to_live(REMEMBERED_FOR).build())
    }
}

enum Decision {
    Infer(Box<Page>),
    Compare(Template, Arc<TemplateRecord>),
    Render,
}

/// `plain` is the page as it was fetched.
pub async fn load(
    client: &Client<'_>,
    templates: &Templates,
    url: &Url,
    fetched: &Fetched,
    plain: Page,
) -> Result<Page, ReadError> {
    let (options, plain) = (client.options.clone(), Arc::new(plain));
    let (known, page, hop) = (templates.clone(), plain.clone(), fetched.last.clone());
    let choose = move || {
        let dom = Dom::parse(page.body.html().unwrap_or_default()).ok();
        let template = dom.as_ref().and_then(|dom| Template::of(dom, &hop, &options));
        dom.zip(template).map_or(Decision::Render, |(dom, template)| choose(&known, template, dom, &page))
    };
    let rendering = client.render_fetched(url, fetched, &plain);
    let (template, record) = match plain.job(client.context).run(choose).await? {
        Decision::Infer(page) => return Ok(*page),
        Decision::Render => return rendering.await,
        Decision::Compare(template, record) => (template, record),
    };
    let gathering = record.assets.get_or_init(|| Assets::fetch(client, &template, fetched.met_public));
    let is_new = !record.assets.initialized();
    let (mut rendered, _) = tokio::try_join!(rendering, async { Ok(gathering.await) })?;
    if is_new {
        // Weighed again, now that it has its assets.
        templates.0.insert(template.key, record.clone());
    }
    let comparing = rendered.job(client.context).run(move || {
        rendered.usual_view =
            View::of(&rendered.body, rendered.final_url.as_ref(), None, &ViewOptions::default()).ok().map(Arc::new);
        compare(&record, &plain, &rendered);
        rendered
    });
    Ok(comparing.await?)
}

fn choose(templates: &Templates, template: Template, dom: Dom, plain: &Page) -> Decision {
    let entry = templates.0.entry(template.key).or_default();
    // Many pages have a script of their own, and so a template that is never met again.
    if entry.is_fresh() {
        return Decision::Render;
    }
    let record = entry.into_value();
    let assets = match record.assets.get() {
        None => return Decision::Compare(template, record),
        Some(None) => return Decision::Render,
        Some(Some(assets)) => assets,
    };
    let shapes = Shapes::of(&dom, &assets.vocabulary);
    let plan = record.evidence.locked().plan(shapes);
    match plan {
        Plan::Render => Decision::Render,
        Plan::Compare => Decision::Compare(template, record),
        Plan::Infer => match styled_view(dom, plain, assets).filter(is_sound) {
            Some(view) => {
                let html = plain.body.html().unwrap_or_default().to_owned();
                let page = plain.with_body(Body::Styled(Styled { html, sheets: assets.sheets.clone() }));
                Decision::Infer(Box::new(Page { usual_view: Some(Arc::new(view)), ..page }))
            }
            None => Decision::Render,
        },
    }
}

fn compare(record: &TemplateRecord, plain: &Page, rendered: &Page) -> Option<()> {
    let (assets, dom) = (record.assets()?, Dom::parse(plain.body.html()?).ok()?);
    // A page that did not finish says nothing either way.
    let seen = rendered.usual_view.as_ref().filter(|_| !rendered.is_partial && rendered.warnings.is_empty())?;
    let shapes = Shapes::of(&dom, &assets.vocabulary);
    let agrees = styled_view(dom, plain, assets)
        .is_some_and(|view| view.text() == seen.text() && view.extracted.verdict == seen.extracted.verdict)
        && seen.extracted.missing.is_empty();
    let page = plain.final_url.as_ref()?;
    let (data_requests, loaded_more_code) = (&rendered.requests.data, rendered.requests.scripts > assets.script_files);
    record.evidence.locked().record(Trial { page, shapes, data_requests, loaded_more_code, agrees });
    Some(())
}

fn styled_view(mut dom: Dom, plain: &Page, assets: &Assets) -> Option<View> {
    dom.attach_sheets(&assets.sheets);
    View::of_dom(&dom, plain.final_url.as_ref()?, &ViewOptions::default()).ok()
}

fn is_sound(view: &View) -> bool {
    view.extracted.verdict == Verdict::Ok && view.extracted.missing.is_empty() && !view.extracted.is_bot_wall
}
