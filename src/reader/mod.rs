//! A read from start to end: cache, load, convert, cut. Every interface calls [`Reader::read`].

mod adaptive;
mod answer;
mod cache;
mod convert;
mod cursor;
mod data;
mod error;
mod fragment;
mod image;
mod links;
mod load;
pub mod options;
mod page;
mod robots;
mod target;
mod view;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::FutureExt;

pub use cache::SharedCache;
pub use convert::DocumentConversion;
pub use cursor::Cursor;
pub use data::{Data, Links, Usage, by_label};
pub use error::ReadError;
pub use options::ReadOptions;
pub use page::Engine;
pub use robots::RobotsRules;
pub use target::Target;

use self::adaptive::Families;
use self::answer::Views;
use self::cache::{Cache, Key};
use self::load::{Deadline, Load};
use self::options::EngineChoice;
use self::page::{Body, Page};
use self::robots::Robots;
use self::view::{View, ViewOptions};
use crate::browser::{self, Browser};
use crate::compute::Job;
use crate::egress::Egress;
use crate::extract::Verdict;
use crate::fetch::{Audience, Fetcher};
use crate::limits::{Full, Party, Turns};
use crate::metrics;

/// Loads at once, rendered or not. Each may hold a download in memory.
const MAX_LOADS: usize = 256;

#[derive(Clone, Default)]
pub struct Settings {
    pub browser: browser::Settings,
    pub cache_bytes: u64,
    pub allow_evaluate: bool,
    pub shared: Option<SharedCache>,
}

pub enum Source {
    Url(Target),
    /// Content that the caller brings. `url` is only the base of its links.
    Posted {
        bytes: Bytes,
        content_type: Option<String>,
        name: Option<String>,
        url: Option<Target>,
    },
    Html {
        html: String,
        url: Option<Target>,
    },
    /// A session's page as it stands.
    Rendered {
        snapshot: String,
        url: Option<Target>,
    },
}

impl Source {
    fn target(&self) -> Option<&Target> {
        match self {
            Self::Url(target) => Some(target),
            Self::Posted { url, .. } | Self::Html { url, .. } | Self::Rendered { url, .. } => url.as_ref(),
        }
    }

    /// Content that came with the request, as a page.
    async fn into_page(self, deadline: Deadline) -> Result<Page, ReadError> {
        let url = self.target().map(|target| target.url.clone());
        let body = match self {
            Self::Html { html, .. } => Body::Html(html),
            Self::Rendered { snapshot, .. } => Body::Snapshot(snapshot),
            Self::Posted { bytes, content_type, name, .. } => {
                let job = Job::on(bytes.len()).until(deadline.at);
                job.run_linear(move || Body::identify(bytes, content_type.as_deref(), name.as_deref())).await??
            }
            Self::Url(_) => return Err(ReadError::Internal("an address is not content".into())),
        };
        Ok(Page::new(body, url))
    }
}

pub struct Reading {
    pub data: Data,
    pub from_cache: bool,
    pub stages: Vec<(&'static str, Duration)>,
    page: Arc<Page>,
}

impl Reading {
    /// How long ago the page was loaded.
    pub fn age(&self) -> Duration {
        self.page.age()
    }
}

/// A page, with the view that was made to judge it.
#[derive(Clone)]
struct Loaded {
    page: Arc<Page>,
    view: Option<(ViewOptions, Arc<View>)>,
    /// It is in a cache, so its views are worth keeping too.
    is_stored: bool,
    convert_time: Duration,
    /// The API key on whose behalf it was loaded.
    loaded_by: Option<usize>,
}

impl Loaded {
    fn new(page: Arc<Page>) -> Self {
        Self {
            page,
            view: None,
            is_stored: false,
            convert_time: Duration::ZERO,
            loaded_by: Party::current().caller.key,
        }
    }

    fn stored(page: Arc<Page>) -> Self {
        Self { is_stored: true, ..Self::new(page) }
    }
}

async fn is_route(target: &Target, page: &Arc<Page>, deadline: Deadline) -> Result<bool, ReadError> {
    let fragment = target.url.fragment().unwrap_or("").to_owned();
    if fragment.is_empty() || page.engine() == Engine::Direct {
        return Ok(false);
    }
    let (job, page) = (deadline.job_on(page), page.clone());
    Ok(job.run(move || fragment::may_change(&page, &fragment)).await?)
}

pub struct Reader {
    pub egress: Arc<Egress>,
    pub browser: Arc<Browser>,
    pub fetcher: Fetcher,
    cache: Cache,
    families: Families,
    robots: Robots,
    loads: Turns,
    pub shared: Option<SharedCache>,
    allow_evaluate: bool,
}

impl Reader {
    pub fn new(settings: Settings, egress: Arc<Egress>) -> Arc<Self> {
        Arc::new(Self {
            browser: Browser::new(settings.browser, egress.clone()),
            fetcher: Fetcher::new(egress.clone()),
            cache: Cache::new(settings.cache_bytes),
            families: Families::new(),
            robots: Robots::new(),
            loads: Turns::new("loads", MAX_LOADS, MAX_LOADS),
            shared: settings.shared,
            allow_evaluate: settings.allow_evaluate,
            egress,
        })
    }

    pub fn cached_bytes(&self) -> u64 {
        self.cache.bytes()
    }

    pub async fn read(self: &Arc<Self>, source: Source, options: ReadOptions) -> Result<Reading, ReadError> {
        let party = Party::current().reading(source.target().map(|target| &target.url));
        let outcome = party.does(self.answer(source, options)).await;
        match &outcome {
            Ok(Reading { data, from_cache, stages, .. }) => {
                metrics::read(data.engine, data.verdict, *from_cache, stages)
            }
            Err(error) => metrics::failed_read(error.fault()),
        }
        outcome
    }

    /// The rarer steps are boxed: a cache hit pays for the size of this future.
    async fn answer(self: &Arc<Self>, source: Source, mut options: ReadOptions) -> Result<Reading, ReadError> {
        let (started, deadline) = (Instant::now(), Deadline::after(options.timeout));
        self.admit(&source, &mut options, deadline).await?;
        let target = source.target().cloned();
        let cursor = options.cursor.as_deref().map(Cursor::parse).transpose()?;
        let wanted = Views::wanted(&options, options.page_number.or(target.as_ref().and_then(Target::page_number)));

        let stored = self.stored(&source, &options, cursor.as_ref()).await;
        let mut from_cache = stored.is_some();
        let is_fetched = matches!(source, Source::Url(_));
        let mut loaded = match (stored, source) {
            (Some(page), _) => Loaded::stored(page),
            (None, Source::Url(target)) => {
                self.load_shared(target.page(), &options, wanted[0].clone(), deadline).await?
            }
            (None, given) => {
                let page = Box::pin(given.into_page(deadline)).await?;
                Box::pin(self.judge(page, &wanted[0], deadline)).await?
            }
        };
        if let Some(route) = target.as_ref().filter(|it| is_fetched && cursor.is_none() && **it != it.page())
            && Box::pin(is_route(route, &loaded.page, deadline)).await?
        {
            // What pages of its kind showed without a fragment is no evidence about this one.
            if options.load.engine == EngineChoice::Adaptive {
                options.load.engine = EngineChoice::Auto;
            }
            let stored = self.fresh_page(route.clone(), &options).await;
            from_cache = stored.is_some();
            loaded = match stored {
                Some(page) => Loaded::stored(page),
                None => self.load_shared(route.clone(), &options, wanted[0].clone(), deadline).await?,
            };
        }
        let load_time = started.elapsed().saturating_sub(loaded.convert_time);

        let mut views = Views(Vec::new());
        for view_options in wanted {
            views.0.push((view_options.form, self.view(&loaded, view_options, deadline).await?));
        }
        let (page, reported) = (loaded.page.clone(), target.clone());
        let is_ready = views.is_ready_for(&options);
        let compose = move || answer::compose(&page, reported.as_ref(), &views, &options, cursor.as_ref());
        let data = if is_ready { compose()? } else { Box::pin(deadline.job_on(&loaded.page).run(compose)).await?? };
        if data.next_cursor.is_some() {
            self.keep_copy(target.as_ref().map(Target::page), loaded.page.clone()).await;
        }
        let stages = vec![("load", load_time), ("convert", started.elapsed() - load_time)];
        Ok(Reading { data, from_cache, stages, page: loaded.page })
    }

    /// The checks that hold for a cached page as much as for a new one.
    async fn admit(&self, source: &Source, options: &mut ReadOptions, deadline: Deadline) -> Result<(), ReadError> {
        if options.load.runs_scripts() && !self.allow_evaluate {
            let name =
                if options.load.wishes.page_scripts.is_empty() { "injectFrameScript" } else { "injectPageScript" };
            return Err(ReadError::option(name, format!("{name} is turned off. Start Lectern with --allow-evaluate.")));
        }
        let Source::Url(target) = source else {
            let wants_browser = options.load.wishes.pictures.any() || options.load.runs_scripts();
            return if wants_browser {
                Err(ReadError::option("respondWith", "Posted content is not rendered. Give a url instead."))
            } else {
                Ok(())
            };
        };
        self.egress.check_document(&target.url, &options.load.route)?;
        options.drop_credentials_not_for(&target.url);
        let wishes = &mut options.load.wishes;
        for script in wishes.page_scripts.iter_mut().chain(&mut wishes.frame_scripts) {
            if let Some(url) = url::Url::parse(script).ok().filter(|url| url.scheme().starts_with("http")) {
                let fetched =
                    Box::pin(deadline.bound(self.fetcher.get(&url, &Default::default(), &options.load.route))).await?;
                let is_found = fetched.last.status.is_success();
                *script = is_found
                    .then(|| crate::text::decode(&fetched.body, None).into_owned())
                    .ok_or(ReadError::Status(fetched.last.status))?;
            }
        }
        match &options.robots_agent {
            Some(agent) => Box::pin(deadline.bound(self.check_robots(target, agent, &options.load))).await,
            None => Ok(()),
        }
    }

    async fn load_shared(
        self: &Arc<Self>,
        page: Target,
        options: &ReadOptions,
        view: ViewOptions,
        deadline: Deadline,
    ) -> Result<Loaded, ReadError> {
        let key = Key { target: page, options: options.load.clone(), owner: None };
        let may_store = !options.do_not_store && !options.load.is_personal();
        let may_join =
            may_store && !options.no_cache && options.max_age != Some(Duration::ZERO) && view.page_number.is_none();
        let stale = self.cache.page(&key).filter(|_| !options.no_cache);
        // Whichever caller drives a shared load, it stays the work of the one who began it.
        let start = || {
            let load = self.clone().load(key.clone(), stale.clone(), view.clone(), may_store, deadline);
            Party::current().does(load).boxed()
        };
        if may_join {
            let loaded = self.cache.share(key.clone(), options.timeout, start).await?;
            if loaded.page.cache_policy.audience == Audience::Anyone || loaded.loaded_by == Party::current().caller.key
            {
                return Ok(loaded);
            }
        }
        start().await
    }

    async fn load(
        self: Arc<Self>,
        key: Key,
        stale: Option<Arc<Page>>,
        view: ViewOptions,
        may_store: bool,
        deadline: Deadline,
    ) -> Result<Loaded, ReadError> {
        let _slot = tokio::time::timeout_at(deadline.at, self.loads.take()).await.unwrap_or(Err(Full))?;
        let load = Load { reader: &self, options: &key.options, deadline };
        // A site whose pages fill the browser's queue is spared a fetch that would end in the same refusal.
        if load.may_render() && self.browser.is_swamped() {
            return Err(Full.into());
        }
        let page = load.renewed(&key.target, stale.as_deref()).await?;
        let (url, was_plain) = (page.url.clone(), page.engine() == Engine::Direct);
        let mut loaded = match (self.judge(page, &view, deadline).await, url) {
            // The wall may have been meant only for clients that are not browsers.
            (Err(ReadError::BotWall(status)), Some(url)) if load.may_render() && (was_plain || status.is_success()) => {
                self.judge(load.render(&url, None).await?, &view, deadline).await?
            }
            (judged, _) => judged?,
        };
        if let Some((options, view)) = loaded.view.clone()
            && may_store
            && loaded.page.cache_policy.audience != Audience::Nobody
            && !loaded.page.is_partial
            && view.extracted.verdict == Verdict::Ok
        {
            loaded.is_stored = true;
            self.cache.views.insert((loaded.page.id, options), view);
            let is_private = loaded.page.cache_policy.audience == Audience::Owner;
            self.cache.pages.insert(if is_private { key.private() } else { key.clone() }, loaded.page.clone());
            if let Some(shared) = self.shared.as_ref().filter(|_| !is_private) {
                shared.keep_page(&key, &loaded.page).await;
            }
        }
        Ok(loaded)
    }
}
