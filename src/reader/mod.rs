//! A read from start to end. Every interface calls [`Reader::read`], which joins three parts that do not know of each
//! other's work: the cache, the loader and the converter.

mod answer;
mod body;
mod cache;
mod convert;
mod cursor;
mod data;
mod error;
mod fallback;
mod fragment;
mod links;
mod load;
mod lru;
pub mod options;
mod page;
mod robots;
mod source;
mod target;
mod validators;
mod view;

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;

pub use self::cache::SharedCache;
pub use self::convert::DocumentConversion;
pub use self::cursor::Cursor;
pub use self::data::{Data, Links, Usage, by_label};
pub use self::error::ReadError;
pub use self::links::Outlinks;
pub use self::load::Loader;
pub use self::options::ReadOptions;
pub use self::page::Engine;
pub use self::robots::{Robots, RobotsRules};
pub use self::source::Source;
pub use self::target::Target;

use self::answer::Views;
use self::cache::{Cache, Key};
use self::convert::{CheckedPage, Converter};
use self::options::{EngineChoice, LoadOptions};
use self::page::Page;
use self::view::ViewOptions;
use crate::browser;
use crate::egress::Egress;
use crate::failure::Fault;
use crate::fetch::Audience;
use crate::limits::{Caller, RequestContext};
use crate::metrics;
use crate::warning::Warning;

#[derive(Clone, Default)]
pub struct Settings {
    pub browser: browser::Settings,
    pub cache_bytes: u64,
    pub allow_evaluate: bool,
    pub shared: Option<SharedCache>,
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

    pub async fn outlinks(&self, context: &RequestContext) -> Result<Outlinks, ReadError> {
        let page = self.page.clone();
        Ok(self.page.job(context).run(move || Outlinks::of(&page)).await?)
    }
}

pub struct Reader {
    pub loader: Loader,
    pub robots: Robots,
    cache: Cache,
    converter: Converter,
    allow_evaluate: bool,
}

impl Reader {
    pub fn new(settings: Settings, egress: Arc<Egress>) -> Arc<Self> {
        Arc::new(Self {
            loader: Loader::new(settings.browser, egress),
            robots: Robots::new(),
            cache: Cache::new(settings.cache_bytes / 4 * 3, settings.shared),
            converter: Converter::new(settings.cache_bytes / 4),
            allow_evaluate: settings.allow_evaluate,
        })
    }

    pub fn cached_bytes(&self) -> u64 {
        self.cache.bytes() + self.converter.cached_bytes()
    }

    /// `None` if there is no shared store.
    pub fn is_store_connected(&self) -> Option<bool> {
        self.cache.shared.as_ref().map(|shared| shared.store.is_connected())
    }

    pub async fn read(
        self: &Arc<Self>,
        source: Source,
        options: ReadOptions,
        caller: Caller,
    ) -> Result<Reading, ReadError> {
        let context = RequestContext::for_read(caller, source.target().map(|target| &target.url), options.timeout);
        let outcome = self.answer(source, options, &context).await;
        match &outcome {
            Ok(Reading { data, from_cache, stages, .. }) => {
                metrics::read(data.engine, data.verdict, *from_cache, stages)
            }
            Err(error) => metrics::failed_read(error.fault()),
        }
        outcome
    }

    /// The rarer steps are boxed: a cache hit pays for the size of this future.
    async fn answer(
        self: &Arc<Self>,
        source: Source,
        mut options: ReadOptions,
        context: &RequestContext,
    ) -> Result<Reading, ReadError> {
        let started = Instant::now();
        self.admit(&source, &mut options, context).await?;
        let target = source.target().cloned();
        let cursor = options.output.cursor.as_deref().map(Cursor::parse).transpose()?;
        let page_number = options.output.page_number.or(target.as_ref().and_then(Target::page_number));
        let wanted = Views::wanted(&options.output, page_number);

        let (checked, from_cache) =
            match (self.page_for_cursor(cursor.as_ref(), target.as_ref(), &options.load).await, source) {
                (Some(page), _) => (CheckedPage::from_cache(page, context.caller()), true),
                (None, Source::Url(target)) => self.page_at(&target, &mut options, &wanted[0], context).await?,
                (None, given) => {
                    let page = Box::pin(given.into_page(context)).await?;
                    (Box::pin(self.converter.check(page, &wanted[0], context)).await?, false)
                }
            };
        let load_time = started.elapsed().saturating_sub(checked.convert_time);

        let mut views = Views(Vec::new());
        for view_options in wanted {
            views.0.push((view_options.form, self.converter.view(&checked, view_options, context).await?));
        }
        let (page, reported, output) = (checked.page.clone(), target.clone(), options.output);
        let is_ready = views.is_ready_for(&output);
        let compose = move || answer::compose(&page, reported.as_ref(), &views, &output, cursor.as_ref());
        let data = if is_ready { compose()? } else { Box::pin(checked.page.job(context).run(compose)).await?? };
        if data.next_cursor.is_some() {
            self.cache.keep_copy(target.as_ref().map(Target::page), checked.page.clone()).await;
        }
        let stages = vec![("load", load_time), ("convert", started.elapsed() - load_time)];
        Ok(Reading { data, from_cache, stages, page: checked.page })
    }

    /// The checks that hold for a cached page as much as for a new one.
    async fn admit(
        &self,
        source: &Source,
        options: &mut ReadOptions,
        context: &RequestContext,
    ) -> Result<(), ReadError> {
        if options.load.runs_scripts() && !self.allow_evaluate {
            let name =
                if options.load.render.page_scripts.is_empty() { "injectFrameScript" } else { "injectPageScript" };
            return Err(ReadError::option(name, format!("{name} is turned off. Start Lectern with --allow-evaluate.")));
        }
        let Source::Url(target) = source else {
            let wants_browser = options.load.render.pictures.any() || options.load.runs_scripts();
            return if wants_browser {
                Err(ReadError::option("respondWith", "Posted content is not rendered. Give a url instead."))
            } else {
                Ok(())
            };
        };
        self.loader.egress.check_document(&target.url, &options.load.route)?;
        options.drop_credentials_not_for(&target.url);
        if options.load.runs_scripts() {
            Box::pin(self.fetch_scripts(&mut options.load, context)).await?;
        }
        let Some(agent) = &options.robots_agent else { return Ok(()) };
        // For one page that a caller has named, rules that cannot be had forbid nothing.
        match Box::pin(self.robots.rules_for(&self.loader, target, agent, &options.load, context)).await {
            Ok(Some(rules)) if !rules.allows(&target.url) => Err(ReadError::Robots(agent.clone())),
            _ => Ok(()),
        }
    }

    /// Replaces each injected script that is given as an address with its code.
    async fn fetch_scripts(&self, options: &mut LoadOptions, context: &RequestContext) -> Result<(), ReadError> {
        let anonymous = LoadOptions { route: options.route.clone(), ..LoadOptions::default() };
        for script in options.render.page_scripts.iter_mut().chain(&mut options.render.frame_scripts) {
            if let Some(url) = url::Url::parse(script).ok().filter(|url| url.scheme().starts_with("http")) {
                let fetched = self.loader.file(&url, &anonymous, context).await?;
                if !fetched.last.status.is_success() {
                    return Err(ReadError::Status(fetched.last.status));
                }
                *script = crate::text::decode(&fetched.body, None).into_owned();
            }
        }
        Ok(())
    }

    async fn page_for_cursor(
        &self,
        cursor: Option<&Cursor>,
        target: Option<&Target>,
        options: &LoadOptions,
    ) -> Option<Arc<Page>> {
        let page = self.cache.copy(&cursor?.page, target.map(Target::page).as_ref()).await?;
        let is_allowed = |url| self.loader.egress.check_document(url, &options.route).is_ok();
        page.final_url.as_ref().is_none_or(is_allowed).then_some(page)
    }

    /// The page at `target`, and whether it came from the cache. It is loaded again with its fragment if its scripts
    /// may take that for a route.
    async fn page_at(
        self: &Arc<Self>,
        target: &Target,
        options: &mut ReadOptions,
        view: &ViewOptions,
        context: &RequestContext,
    ) -> Result<(CheckedPage, bool), ReadError> {
        let bare = target.page();
        let dropped = target.url.fragment().filter(|it| !it.is_empty() && *target != bare).map(str::to_owned);
        let found = self.cached_or_loaded(bare, options, view, context).await?;
        let page = found.0.page.clone();
        let Some(dropped) = dropped.filter(|_| page.engine() != Engine::Direct) else { return Ok(found) };
        if !Box::pin(page.job(context).run(move || fragment::may_change(&page, &dropped))).await? {
            return Ok(found);
        }
        // What pages of its kind showed without a fragment is no evidence about this one.
        if options.load.engine == EngineChoice::Adaptive {
            options.load.engine = EngineChoice::Auto;
        }
        Box::pin(self.cached_or_loaded(target.clone(), options, view, context)).await
    }

    async fn cached_or_loaded(
        self: &Arc<Self>,
        target: Target,
        options: &ReadOptions,
        view: &ViewOptions,
        context: &RequestContext,
    ) -> Result<(CheckedPage, bool), ReadError> {
        let key = Key::new(target, &options.load);
        match self.cache.fresh(&key, options.cache, context.caller()).await {
            Some(page) => Ok((CheckedPage::from_cache(page, context.caller()), true)),
            None => Ok((Box::pin(self.load_shared(key, options, view, context)).await?, false)),
        }
    }

    /// Joins a load of the same page that is under way, where the options allow it.
    async fn load_shared(
        self: &Arc<Self>,
        key: Key,
        options: &ReadOptions,
        view: &ViewOptions,
        context: &RequestContext,
    ) -> Result<CheckedPage, ReadError> {
        let (cache, caller) = (options.cache, context.caller());
        let may_store = !cache.do_not_store && !options.load.is_personal();
        let may_join =
            may_store && !cache.no_cache && cache.max_age != Some(Duration::ZERO) && view.page_number.is_none();
        let stale = self.cache.get(&key, caller).filter(|_| !cache.no_cache);
        // Whichever caller drives a shared load, it stays the work of the one who began it.
        let start = || self.clone().load(key.clone(), stale.clone(), view.clone(), may_store, context.clone()).boxed();
        if may_join {
            let mut has_joined = true;
            let shared = self.cache.share(key.clone(), context.timeout, || {
                has_joined = false;
                start()
            });
            match shared.await {
                // A queue that refused another caller may have room for this one.
                Err(error) if has_joined && error.fault() == Fault::Unavailable => {}
                Ok(checked)
                    if checked.page.cache_policy.audience != Audience::Anyone
                        && checked.loaded_by.key != caller.key => {}
                outcome => return outcome,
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
        context: RequestContext,
    ) -> Result<CheckedPage, ReadError> {
        let client = self.loader.client(&key.options, &context);
        let _permit = self.loader.admit(&client).await?;
        let mut page = self.loader.load(&client, &key.target, stale.as_deref()).await?;
        let (url, was_plain, sent) = (page.url.clone(), page.engine() == Engine::Direct, page.sent.take());
        let mut checked = match (self.converter.check(page, &view, &context).await, url) {
            // The wall may have been meant only for clients that are not browsers.
            (Err(ReadError::BotWall(status)), Some(url))
                if client.may_render() && (was_plain || status.is_success()) =>
            {
                self.converter.check(client.render(&url).await?, &view, &context).await?
            }
            (checked, _) => fallback::best_of(checked?, sent, &self.converter, &context).await?,
        };
        if may_store
            && checked.view.as_ref().is_some_and(|(_, view)| view.is_final())
            && !checked.page.is_partial
            && !checked.page.warnings.contains(&Warning::ScriptsFailed)
            && self.cache.store(&key, &checked.page, context.caller()).await
        {
            self.converter.keep_views(&mut checked);
        }
        Ok(checked)
    }
}
