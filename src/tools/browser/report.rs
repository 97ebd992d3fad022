//! What a caller is told after each step: the page, or only what has changed on it.

use std::sync::Arc;

use super::Browsing;
use crate::browser::BrowserError;
use crate::browser::live::{LiveError, News, Page};
use crate::compute::Job;
use crate::failure::Failure;
use crate::reader::ReadError;
use crate::text::shortened;
use crate::tools::{Output, Seen};
use crate::tree::{self, Line, Tree};

/// In a listing of up to this many lines, every element has a ref and every link its address.
const ROOMY_LINES: usize = 120;
const MAX_NOTES: usize = 5;
const MAX_GONE: usize = 8;

/// What the caller knows of a tab.
#[derive(Default)]
pub struct Shown {
    pub url: String,
    document: usize,
    lines: Option<Vec<Line>>,
    /// The number of the last console or network entry.
    entry: usize,
}

pub async fn tree_of(page: &Page) -> Result<Tree, Failure> {
    let snapshot = page.tree_snapshot().await?;
    Ok(Job::on(snapshot.len()).run(move || Tree::of(&snapshot)).await?.map_err(ReadError::from)?)
}

impl Browsing {
    /// The whole page after a navigation, or the failure of that navigation.
    pub(super) async fn report_arrival(&mut self, page: Arc<Page>) -> Result<Output, Failure> {
        self.shown.entry(page.id().to_owned()).or_default().lines = None;
        let news = page.news();
        match news.failure {
            Some(failure) if !matches!(failure, BrowserError::Status(_)) => Err(LiveError::from(failure).into()),
            _ => self.report(page, news).await,
        }
    }

    pub(super) async fn report_changes(&mut self, page: Arc<Page>) -> Result<Output, Failure> {
        let current = self.page().await?;
        if Arc::ptr_eq(&page, &current) {
            return self.report(page, current.news()).await;
        }
        let output = self.report_arrival(current).await?;
        Ok(Output { text: format!("The tab closed itself. The current tab is now:\n{}", output.text), ..output })
    }

    async fn report(&mut self, page: Arc<Page>, news: News) -> Result<Output, Failure> {
        let notes = self.notes(&page, &news).await?;
        if news.dialog.is_some() {
            return Ok(notes.trim_end().to_owned().into());
        }
        let Tree { title, lines } = tree_of(&page).await?;
        let shown = self.shown.entry(page.id().to_owned()).or_default();
        let before = shown.lines.take().filter(|_| shown.document == news.document);
        let has_moved = before.is_none() || shown.url != news.url;
        (shown.url, shown.document) = (news.url.clone(), news.document);
        let mut text = if has_moved { heading(&news, &title) } else { String::new() } + &notes;

        let changes = before.as_ref().map(|before| tree::changes(before, &lines));
        // Where most of the page is new, the whole of it is the shorter story.
        let changes = changes.filter(|(new, gone)| new.len() * 2 <= lines.len() || gone.len() <= MAX_GONE);
        let listed = changes.as_ref().map_or(&lines, |(new, _)| new);
        match &changes {
            Some((new, gone)) if new.is_empty() && gone.is_empty() => text += "Done. The page shows no change.",
            Some((new, _)) if !new.is_empty() => text += "Changed:\n",
            _ => {}
        }
        let seen = Seen { urls: vec![news.url], title, text: String::new(), fetched_at: None };
        let mut output = self.list(text, listed, listed.len() <= ROOMY_LINES, seen);
        if let Some((_, gone)) = changes.filter(|(_, gone)| !gone.is_empty()) {
            let first: Vec<_> =
                gone.iter().take(MAX_GONE).map(|line| shortened(&line.words(), 60).into_owned()).collect();
            let more =
                if gone.len() > MAX_GONE { format!("; and {} more", gone.len() - MAX_GONE) } else { String::new() };
            output.text = format!("{}\nGone: {}{more}", output.text, first.join("; ")).trim_start().to_owned();
        }
        self.remember(&page, lines);
        Ok(output)
    }

    /// The line that a ref was last shown on.
    pub fn describe(&self, name: &str) -> Option<String> {
        let key = self.refs.key(name)?;
        let lines = self.shown.values().find_map(|shown| tree::subtree(shown.lines.as_ref()?, key))?;
        Some(shortened(&lines.first()?.words(), 200).into_owned())
    }

    fn remember(&mut self, page: &Page, lines: Vec<Line>) {
        self.refs.prune(&lines);
        self.shown.entry(page.id().to_owned()).or_default().lines = Some(lines);
    }

    /// What has happened beside the page's content, a line each.
    async fn notes(&mut self, page: &Page, news: &News) -> Result<String, Failure> {
        let (tabs, mut notes) = (self.window().await?.tabs(), Vec::new());
        self.shown.retain(|id, _| tabs.iter().any(|tab| tab.id() == id));
        for (index, tab) in tabs.iter().enumerate().filter(|(_, tab)| tab.id() != page.id()) {
            if !self.shown.contains_key(tab.id()) {
                let refusal =
                    tab.news().failure.map(|failure| format!(" It did not load: {failure}")).unwrap_or_default();
                notes.push(format!("New tab {index}: {}. Switch to it with browser_tab_select.{refusal}", tab.url()));
                self.shown.insert(tab.id().to_owned(), Shown::default());
            }
        }
        notes.extend(news.dialog.as_ref().map(|dialog| LiveError::DialogOpen(dialog.clone()).to_string()));
        notes.extend(news.dismissed.as_ref().map(|dialog| format!("A dialog was dismissed: {dialog}.")));
        notes.extend(news.handed_off.as_ref().map(|url| match url.split(':').next() {
            Some("http" | "https") => format!("The browser does not save downloads. Use read_webpage on {url}"),
            Some("blob" | "data") => "The page made a file to download, which the browser does not save.".to_owned(),
            _ => format!("That link is for another program: {url}"),
        }));
        notes.extend(news.failure.as_ref().filter(|_| news.handed_off.is_none()).map(|failure| match failure {
            BrowserError::Download => {
                "That is a download, which the browser does not save. Use read_webpage on its URL.".to_owned()
            }
            failure => format!("The navigation failed: {failure}"),
        }));
        notes.extend(
            news.wants_files.then(|| "A file chooser opened. Use browser_file_upload with the same ref.".to_owned()),
        );
        notes.extend(news.is_unsettled.then(|| "The page is still loading. Use browser_wait_for.".to_owned()));

        let shown = self.shown.entry(page.id().to_owned()).or_default();
        let (messages, requests) = (page.messages(), page.requests());
        let errors = messages
            .iter()
            .filter(|it| it.is_error())
            .map(|it| (it.number, format!("Console: {}", shortened(&it.to_string(), 400))));
        let is_own = |url: &str| !url.ends_with("/favicon.ico");
        let failed = requests
            .iter()
            .filter(|it| it.has_failed() && it.kind != "document" && is_own(&it.url))
            .map(|it| (it.number, format!("Request: {it}")));
        let faults: Vec<_> = errors.chain(failed).filter(|(number, _)| *number > shown.entry).collect();
        shown.entry = faults.iter().map(|(number, _)| *number).fold(shown.entry, usize::max);
        let more = faults
            .len()
            .checked_sub(MAX_NOTES + 1)
            .map(|more| format!("And {} more errors or failed requests.", more + 1));
        notes.extend(faults.into_iter().take(MAX_NOTES).map(|(_, fault)| fault).chain(more));
        Ok(notes.into_iter().map(|note| note + "\n").collect())
    }

    /// The page now, narrowed to an element and then to some words.
    pub(super) async fn snapshot(
        &mut self,
        page: &Page,
        key: Option<&str>,
        words: Option<&str>,
    ) -> Result<Output, Failure> {
        let Tree { title, lines } = tree_of(page).await?;
        let news = page.news();
        let mut text = heading(&news, &title) + &self.notes(page, &news).await?;
        let within = key.map(|key| tree::subtree(&lines, key).ok_or(LiveError::Gone)).transpose()?;
        let found = words.map(|words| tree::find(within.as_ref().unwrap_or(&lines), words));
        let listed = found.as_ref().or(within.as_ref()).unwrap_or(&lines);
        if listed.is_empty() {
            text += if words.is_some() {
                "No line holds those words. Try others, or leave out find."
            } else {
                "The page is empty."
            };
        }
        let seen = Seen { urls: vec![news.url.clone()], title, text: String::new(), fetched_at: None };
        let output = self.list(text, listed, listed.len() <= ROOMY_LINES || words.is_some(), seen);
        let shown = self.shown.entry(page.id().to_owned()).or_default();
        (shown.url, shown.document) = (news.url, news.document);
        self.remember(page, lines);
        Ok(output)
    }
}

fn heading(news: &News, title: &str) -> String {
    let status = if news.status >= 400 { format!("HTTP status: {}\n", news.status) } else { String::new() };
    let title = if title.is_empty() { String::new() } else { format!("Title: {title}\n") };
    format!("URL: {}\n{title}{status}", shortened(&news.url, 2_000))
}
