//! A browser context of Chrome: its own cookies, storage and proxy. Dropping it disposes of them.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::stream::{self, BoxStream, StreamExt};
use tokio::sync::{Mutex, oneshot};

use super::commands as cdp;
use super::connection::Session;
use super::page::ChromePage;
use super::process::Chrome;
use crate::browser::driver::{Context, Cookie, Event, NewPage};
use crate::browser::error::{BrowserError, Result};

const BLANK: &str = "about:blank";
/// The side of a window that costs next to nothing to draw.
const TINY: u32 = 16;

pub struct ChromeContext {
    id: String,
    browser: Session,
    chrome: Arc<Chrome>,
    /// The pages that we have asked for, by id. It is held while Chrome makes one, so that none is taken for a pop-up.
    awaited: Arc<Mutex<HashMap<String, oneshot::Sender<NewPage>>>>,
}

impl ChromeContext {
    pub(super) async fn create(chrome: Arc<Chrome>, proxy_server: &str) -> Result<Self> {
        let browser = chrome.connection.browser();
        let created = browser.call(cdp::CreateBrowserContext { proxy_server, proxy_bypass_list: "<-loopback>" });
        let id = created.await?.browser_context_id;
        browser.send(cdp::SetDownloadBehavior { behavior: "deny", browser_context_id: &id });
        Ok(Self { id, browser, chrome, awaited: Arc::default() })
    }

    /// Has every new page wait for us, so that a pop-up is under our rules from its first request.
    pub(super) async fn pop_ups(&self) -> Result<BoxStream<'static, NewPage>> {
        let mut attached = self.browser.connection.pages_of(&self.id);
        self.chrome
            .attaches_to_pages
            .get_or_try_init(|| self.browser.call(cdp::SetAutoAttach::to(&["page", cdp::SHARED_WORKER])))
            .await?;
        let (chrome, id, awaited) = (self.chrome.clone(), self.id.clone(), self.awaited.clone());
        let pages = stream::poll_fn(move |context| attached.poll_recv(context)).filter_map(move |attached| {
            let (page, events) =
                ChromePage::attach(chrome.clone(), &id, attached.target_info.target_id, &attached.session_id);
            let (new, awaited) = (NewPage { page, events }, awaited.clone());
            async move {
                match awaited.lock().await.remove(new.page.id()) {
                    Some(opener) => opener.send(new).map_err(|unwanted| unwanted.page.close()).ok().and(None),
                    None => Some(new),
                }
            }
        });
        Ok(pages.boxed())
    }

    /// A page for a read, in a window too small to be worth drawing.
    pub async fn new_unseen_page(&self) -> Result<(Arc<ChromePage>, BoxStream<'static, Event>)> {
        let (browser_context_id, size) = (&*self.id, Some(TINY));
        let tiny =
            cdp::CreateTarget { url: BLANK, browser_context_id, width: size, height: size, new_window: Some(true) };
        let id = self.browser.call(tiny).await?.target_id;
        let attached = self.browser.call(cdp::AttachToTarget { target_id: &id, flatten: true }).await?;
        Ok(ChromePage::attach(self.chrome.clone(), &self.id, id, &attached.session_id))
    }

    /// How many pages and workers it has. Chrome's own interface does not count.
    pub async fn target_count(&self) -> Result<usize> {
        let targets = self.browser.call(cdp::GetTargets {}).await?.target_infos;
        Ok(targets
            .iter()
            .filter(|it| it.browser_context_id.as_ref() == Some(&self.id) && it.r#type != "browser_ui")
            .count())
    }
}

#[async_trait]
impl Context for ChromeContext {
    async fn new_page(&self) -> Result<NewPage> {
        let (opener, opened) = oneshot::channel();
        {
            let mut awaited = self.awaited.lock().await;
            let blank = cdp::CreateTarget { url: BLANK, browser_context_id: &self.id, ..Default::default() };
            awaited.insert(self.browser.call(blank).await?.target_id, opener);
        }
        self.browser.connection.closed.run_until_cancelled(opened).await.and_then(Result::ok).ok_or(BrowserError::Lost)
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        Ok(self.browser.call(cdp::GetCookies { browser_context_id: &self.id }).await?.cookies)
    }

    async fn set_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        self.browser.call(cdp::SetCookies { cookies, browser_context_id: &self.id }).await.map(drop)
    }

    async fn allow_geolocation(&self) -> Result<()> {
        let grant = cdp::GrantPermissions { permissions: &["geolocation"], browser_context_id: &self.id };
        self.browser.call(grant).await.map(drop)
    }

    async fn ping(&self) {
        self.browser.call(cdp::GetVersion {}).await.ok();
    }

    fn is_lost(&self) -> bool {
        self.browser.is_lost()
    }
}

impl Drop for ChromeContext {
    fn drop(&mut self) {
        self.browser.send(cdp::DisposeBrowserContext { browser_context_id: &self.id });
    }
}
