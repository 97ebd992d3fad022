//! Moving the browser and its tabs.

use std::sync::Arc;

use url::Url;

use super::Browsing;
use crate::browser::Viewport;
use crate::browser::session::{Files, SessionError, SessionTab};
use crate::failure::{Failure, Fault};
use crate::reader::{ReadError, Target};
use crate::tools::{Output, Tool, ToolContext};

pub fn tools() -> [Tool; 10] {
    [
        Tool::of::<Navigate>(),
        Tool::of::<Back>(),
        Tool::of::<Forward>(),
        Tool::of::<Reload>(),
        Tool::of::<Resize>(),
        Tool::of::<Close>(),
        Tool::of::<TabList>(),
        Tool::of::<TabNew>(),
        Tool::of::<TabSelect>(),
        Tool::of::<TabClose>(),
    ]
}

/// Where `address` leads, judged before any browser starts.
pub async fn destination(session: &ToolContext, address: &str) -> Result<Url, Failure> {
    let path = address.trim().trim_start_matches("./").trim_start_matches('/');
    let is_own_file = session.setup.files.has(path.split(['?', '#']).next().unwrap_or(path));
    let target = Target::parse(&if is_own_file { Files::url(path) } else { address.to_owned() })?;
    if Files::holds(&target.url) {
        return Ok(target.over_http().unwrap_or(target.url));
    }
    let judged = session.toolbox.reader.loader.egress.judge_document(&target.url, &session.setup.route).await;
    let is_public = judged.map_err(ReadError::from)?.is_public;
    // With no scheme, a local server is taken to be a development one.
    Ok(target.over_http().filter(|_| !is_public).unwrap_or(target.url))
}

async fn go(browsing: &mut Browsing, tab: Arc<SessionTab>, url: &Url) -> Result<Output, Failure> {
    browsing.context().await?.navigate(&tab, url).await?;
    browsing.report_arrival(tab).await
}

browser_tool! {
    "navigate", Observe, "Open a URL in the current tab. Returns a snapshot of the page, with refs to act by.",
    struct Navigate { url: String }
    async |browsing, session| {
        let url = if url == "about:blank" { Url::parse(&url).map_err(|it| Fault::Internal.because(it.to_string()))? } else { destination(session, &url).await? };
        let tab = browsing.tab().await?;
        go(browsing, tab, &url).await
    }
}

async fn go_by(browsing: &mut Browsing, steps: isize) -> Result<Output, Failure> {
    let tab = browsing.tab().await?;
    tab.go_by(steps).await?;
    browsing.report_arrival(tab).await
}

browser_tool! {
    "navigate_back", Observe, "Go back.",
    struct Back {}
    async |browsing| go_by(browsing, -1).await
}

browser_tool! {
    "navigate_forward", Observe, "Go forward.",
    struct Forward {}
    async |browsing| go_by(browsing, 1).await
}

browser_tool! {
    "reload", Observe, "Reload the page.",
    struct Reload {}
    async |browsing| {
        let tab = browsing.tab().await?;
        tab.reload().await?;
        browsing.report_arrival(tab).await
    }
}

browser_tool! {
    "resize", Observe, "Resize the viewport.",
    struct Resize { width: u32, height: u32 }
    async |browsing| {
        if ![width, height].iter().all(|size| Viewport::SIZES.contains(size)) {
            return Err(Fault::BadRequest("width").because("width and height must be from 100 to 4096."));
        }
        let tab = browsing.tab().await?;
        tab.resize(&Viewport { width, height, ..browsing.setup.viewport }).await?;
        browsing.report_changes(tab).await
    }
}

browser_tool! {
    "close", Close, "Close the browser, with its tabs and cookies.",
    struct Close {}
    async |browsing| {
        browsing.close(None);
        Ok("The browser is closed.".to_owned().into())
    }
}

async fn tab_list(browsing: &mut Browsing) -> Result<Output, Failure> {
    let (current, mut lines) = (browsing.tab().await?, Vec::new());
    for (index, tab) in browsing.context().await?.tabs().iter().enumerate() {
        let mark = if tab.id() == current.id() { " (current)" } else { "" };
        lines.push(format!("{index}{mark}: {:?} {}", tab.title().await, tab.url()));
        browsing.shown.entry(tab.id().to_owned()).or_default();
    }
    Ok(lines.join("\n").into())
}

browser_tool! {
    "tab_list", Observe, "List the tabs, counted from 0.",
    struct TabList {}
    async |browsing| tab_list(browsing).await
}

browser_tool! {
    "tab_new", Observe, "Open a tab and switch to it.",
    struct TabNew { url: Option<String> }
    async |browsing, session| {
        let url = match url.filter(|url| !matches!(&**url, "" | "about:blank")) {
            Some(url) => Some(destination(session, &url).await?),
            None => None,
        };
        let tab = browsing.context().await?.new_tab().await?;
        match url {
            Some(url) => go(browsing, tab, &url).await,
            None => tab_list(browsing).await,
        }
    }
}

browser_tool! {
    "tab_select", Observe, "Switch to a tab.",
    struct TabSelect { index: usize }
    async |browsing| {
        let tab = browsing.context().await?.select(index)?;
        // An open dialog is part of the report.
        tab.rest().await.ok();
        browsing.report_arrival(tab).await
    }
}

browser_tool! {
    "tab_close", Close, "Close a tab, by default the current one.",
    struct TabClose { index: Option<usize> }
    async |browsing| {
        let context = browsing.context().await?;
        let tab = match index {
            Some(index) => context.tabs().get(index).cloned().ok_or(SessionError::NoSuchTab(index))?,
            None => browsing.tab().await?,
        };
        context.close_tab(&tab);
        tab_list(browsing).await
    }
}
