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
use super::ReadError;
use super::load::Load;
use super::page::{Body, Page, Styled};
use super::view::{View, ViewOptions};
use crate::dom::Dom;
use crate::extract::Verdict;
use crate::fetch::Fetched;
use crate::sync::Locked;

/// Scripts and sheets can change behind their addresses, so what was learnt of them is soon learnt afresh.
const REMEMBERED_FOR: Duration = Duration::from_secs(600);
const MAX_BYTES: u64 = 64 << 20;

/// What is known of the pages that share one template.
#[derive(Default)]
struct Family {
    /// `None` inside if they could not all be had.
    assets: OnceCell<Option<Assets>>,
    evidence: Mutex<Evidence>,
}

impl Family {
    fn assets(&self) -> Option<&Assets> {
        self.assets.get()?.as_ref()
    }
}

#[derive(Clone)]
pub struct Families(moka::sync::Cache<template::Key, Arc<Family>>);

impl Families {
    pub fn new() -> Self {
        let size = |family: &Family| family.assets().map_or(4_096, |assets| assets.size + Evidence::MAX_BYTES);
        let builder = moka::sync::Cache::builder().max_capacity(MAX_BYTES).eviction_policy(EvictionPolicy::lru());
        let builder = builder.weigher(move |_, family: &Arc<Family>| size(family).try_into().unwrap_or(u32::MAX));
        Self(builder.time_to_live(REMEMBERED_FOR).build())
    }
}

enum Course {
    Infer(Box<Page>),
    Compare(Template, Arc<Family>),
    Render,
}

/// `plain` is the page as it was fetched.
pub async fn load(load: &Load<'_>, url: &Url, fetched: &Fetched, plain: Page) -> Result<Page, ReadError> {
    let (reader, options, plain) = (load.reader, load.options.clone(), Arc::new(plain));
    let (families, page, hop) = (reader.families.clone(), plain.clone(), fetched.last.clone());
    let choose = move || {
        let dom = Dom::parse(page.html().unwrap_or_default()).ok();
        let template = dom.as_ref().and_then(|dom| Template::of(dom, &hop, &options));
        dom.zip(template).map_or(Course::Render, |(dom, template)| choose(&families, template, dom, &page))
    };
    let rendering = load.render_fetched(url, fetched, &plain);
    let (template, family) = match load.deadline.job_on(&plain).run(choose).await? {
        Course::Infer(page) => return Ok(*page),
        Course::Render => return rendering.await,
        Course::Compare(template, family) => (template, family),
    };
    let gathering = family.assets.get_or_init(|| Assets::fetch(load, &template, fetched.met_public));
    let is_new = !family.assets.initialized();
    let (mut rendered, _) = tokio::try_join!(rendering, async { Ok(gathering.await) })?;
    if is_new {
        // Weighed again, now that it has its assets.
        reader.families.0.insert(template.key, family.clone());
    }
    let comparing = load.deadline.job_on(&rendered).run(move || {
        rendered.usual_view = View::of(&rendered, None, &ViewOptions::default()).ok().map(Arc::new);
        compare(&family, &plain, &rendered);
        rendered
    });
    Ok(comparing.await?)
}

fn choose(families: &Families, template: Template, dom: Dom, plain: &Page) -> Course {
    let entry = families.0.entry(template.key).or_default();
    // Many pages have a script of their own, and so a template that is never met again.
    if entry.is_fresh() {
        return Course::Render;
    }
    let family = entry.into_value();
    let assets = match family.assets.get() {
        None => return Course::Compare(template, family),
        Some(None) => return Course::Render,
        Some(Some(assets)) => assets,
    };
    let shapes = Shapes::of(&dom, &assets.vocabulary);
    let plan = family.evidence.locked().plan(shapes);
    match plan {
        Plan::Render => Course::Render,
        Plan::Compare => Course::Compare(template, family),
        Plan::Infer => match styled_view(dom, plain, assets).filter(is_sound) {
            Some(view) => {
                let html = plain.html().unwrap_or_default().to_owned();
                let page = plain.with_body(Body::Styled(Styled { html, sheets: assets.sheets.clone() }));
                Course::Infer(Box::new(Page { usual_view: Some(Arc::new(view)), ..page }))
            }
            None => Course::Render,
        },
    }
}

fn compare(family: &Family, plain: &Page, rendered: &Page) -> Option<()> {
    let (assets, dom) = (family.assets()?, Dom::parse(plain.html()?).ok()?);
    // A page that did not finish says nothing either way.
    let seen = rendered.usual_view.as_ref().filter(|_| !rendered.is_partial && rendered.warnings.is_empty())?;
    let shapes = Shapes::of(&dom, &assets.vocabulary);
    let agrees = styled_view(dom, plain, assets)
        .is_some_and(|view| view.text() == seen.text() && view.extracted.verdict == seen.extracted.verdict);
    let page = plain.final_url.as_ref()?;
    let (data_requests, loaded_more_code) = (&rendered.requests.data, rendered.requests.scripts > assets.script_files);
    family.evidence.locked().record(Trial { page, shapes, data_requests, loaded_more_code, agrees });
    Some(())
}

fn styled_view(mut dom: Dom, plain: &Page, assets: &Assets) -> Option<View> {
    dom.attach_sheets(&assets.sheets);
    View::of_dom(&dom, plain.final_url.as_ref()?, &ViewOptions::default()).ok()
}

fn is_sound(view: &View) -> bool {
    view.extracted.verdict == Verdict::Ok && !view.extracted.is_bot_wall
}
