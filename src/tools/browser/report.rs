//! What a caller is told after each step: the page, or only what has changed on it.

use std::sync::Arc;

use super::browsing::{Browsing, LastSnapshot};
use super::listing::Listing;
use crate::browser::BrowserError;
use crate::browser::session::{ResourceKind, SessionError, SessionTab, TabEvents};
use crate::failure::Failure;
use crate::text::shortened;
use crate::tools::{Output, PageExcerpt};
use crate::tree::{self, Line, Tree};

/// In a listing of up to this many lines, every element has a ref and every link its address.
const ROOMY_LINES: usize = 120;
const MAX_NOTES: usize = 5;
const MAX_GONE: usize = 8;

impl Browsing {
    /// The whole page after a navigation, or the failure of that navigation.
    pub(super) async fn report_arrival(&mut self, tab: Arc<SessionTab>) -> Result<Output, Failure> {
        self.shown.entry(tab.id().to_owned()).or_default().lines = None;
        let events = tab.take_events();
        match events.failure {
            Some(failure) if !matches!(failure, BrowserError::Status(_)) => Err(SessionError::from(failure).into()),
            _ => self.report(tab, events).await,
        }
    }

    pub(super) async fn report_changes(&mut self, tab: Arc<SessionTab>) -> Result<Output, Failure> {
        let current = self.tab().await?;
        if Arc::ptr_eq(&tab, &current) {
            return self.report(tab, current.take_events()).await;
        }
        let output = self.report_arrival(current).await?;
        Ok(Output { text: format!("The tab closed itself. The current tab is now:\n{}", output.text), ..output })
    }

    async fn report(&mut self, tab: Arc<SessionTab>, events: TabEvents) -> Result<Output, Failure> {
        let notes = self.notes(&tab, &events).await?;
        if events.dialog.is_some() {
            return Ok(notes.trim_end().to_owned().into());
        }
        let Tree { title, lines } = self.tree_of(&tab).await?;
        let shown = self.shown.entry(tab.id().to_owned()).or_default();
        let before = shown.lines.take().filter(|_| shown.document == events.document);
        let has_moved = before.is_none() || shown.url != events.url;
        (shown.url, shown.document) = (events.url.clone(), events.document);
        let mut text = if has_moved { heading(&events, &title) } else { String::new() } + &notes;

        let changes = before.as_ref().map(|before| tree::changes(before, &lines));
        // Where most of the page is new, the whole of it is the shorter story.
        let changes = changes.filter(|(new, gone)| new.len() * 2 <= lines.len() || gone.len() <= MAX_GONE);
        let listed = changes.as_ref().map_or(&lines, |(new, _)| new);
        match &changes {
            Some((new, gone)) if new.is_empty() && gone.is_empty() => text += "Done. The page shows no change.",
            Some((new, _)) if !new.is_empty() => text += "Changed:\n",
            _ => {}
        }
        let seen = PageExcerpt { urls: vec![events.url], title, text: String::new(), fetched_at: None };
        let mut output = self.list(text, listed, listed.len() <= ROOMY_LINES, seen);
        if let Some((_, gone)) = changes.filter(|(_, gone)| !gone.is_empty()) {
            let first: Vec<_> =
                gone.iter().take(MAX_GONE).map(|line| shortened(&line.summary(), 60).into_owned()).collect();
            let more =
                if gone.len() > MAX_GONE { format!("; and {} more", gone.len() - MAX_GONE) } else { String::new() };
            output.text = format!("{}\nGone: {}{more}", output.text, first.join("; ")).trim_start().to_owned();
        }
        self.remember(&tab, lines);
        Ok(Output { replaces_snapshots: has_moved, ..output })
    }

    fn list(&mut self, start: String, lines: &[Line], has_room: bool, page: PageExcerpt) -> Output {
        let listing = Listing::new(lines, &mut self.refs, has_room, page);
        let (output, is_cut) = listing.part(start, 0);
        if is_cut {
            self.listing = Some(listing);
        }
        output
    }

    fn remember(&mut self, tab: &SessionTab, lines: Vec<Line>) {
        self.refs.prune(&lines);
        self.shown.entry(tab.id().to_owned()).or_default().lines = Some(lines);
    }

    /// What has happened beside the page's content, a line each.
    async fn notes(&mut self, current: &SessionTab, events: &TabEvents) -> Result<String, Failure> {
        let (tabs, mut notes) = (self.context().await?.tabs(), Vec::new());
        self.shown.retain(|id, _| tabs.iter().any(|tab| tab.id() == id));
        for (index, tab) in tabs.iter().enumerate().filter(|(_, tab)| tab.id() != current.id()) {
            if !self.shown.contains_key(tab.id()) {
                let refusal =
                    tab.take_events().failure.map(|failure| format!(" It did not load: {failure}")).unwrap_or_default();
                notes.push(format!("New tab {index}: {}. Switch to it with browser_tab_select.{refusal}", tab.url()));
                self.shown.insert(tab.id().to_owned(), LastSnapshot::default());
            }
        }
        notes.extend(events.dialog.as_ref().map(|dialog| SessionError::DialogOpen(dialog.clone()).to_string()));
        notes.extend(events.dismissed.as_ref().map(|dialog| format!("A dialog was dismissed: {dialog}.")));
        notes.extend(events.handed_off.as_ref().map(|url| match url.split(':').next() {
            Some("http" | "https") => format!("The browser does not save downloads. Use read_webpage on {url}"),
            Some("blob" | "data") => "The page made a file to download, which the browser does not save.".to_owned(),
            _ => format!("That link is for another program: {url}"),
        }));
        notes.extend(events.failure.as_ref().filter(|_| events.handed_off.is_none()).map(|failure| match failure {
            BrowserError::Download => {
                "That is a download, which the browser does not save. Use read_webpage on its URL.".to_owned()
            }
            failure => format!("The navigation failed: {failure}"),
        }));
        notes.extend(
            events.wants_files.then(|| "A file chooser opened. Use browser_file_upload with the same ref.".to_owned()),
        );
        notes.extend(events.is_unsettled.then(|| "The page is still loading. Use browser_wait_for.".to_owned()));

        let shown = self.shown.entry(current.id().to_owned()).or_default();
        let (messages, requests) = (current.messages(), current.requests());
        let errors = messages
            .iter()
            .filter(|it| it.is_error())
            .map(|it| (it.number, format!("Console: {}", shortened(&it.to_string(), 400))));
        let is_own = |url: &str| !url.ends_with("/favicon.ico");
        let failed = requests
            .iter()
            .filter(|it| it.has_failed() && it.kind != ResourceKind::Document && is_own(&it.url))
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
        tab: &SessionTab,
        key: Option<&str>,
        words: Option<&str>,
    ) -> Result<Output, Failure> {
        let Tree { title, lines } = self.tree_of(tab).await?;
        let events = tab.take_events();
        let mut text = heading(&events, &title) + &self.notes(tab, &events).await?;
        let within = key.map(|key| tree::subtree(&lines, key).ok_or(SessionError::Gone)).transpose()?;
        let found = words.map(|words| tree::find(within.as_ref().unwrap_or(&lines), words));
        let listed = found.as_ref().or(within.as_ref()).unwrap_or(&lines);
        if listed.is_empty() {
            text += if words.is_some() {
                "No line holds those words. Try others, or leave out find."
            } else {
                "The page is empty."
            };
        }
        let seen = PageExcerpt { urls: vec![events.url.clone()], title, text: String::new(), fetched_at: None };
        let output = self.list(text, listed, listed.len() <= ROOMY_LINES || words.is_some(), seen);
        let shown = self.shown.entry(tab.id().to_owned()).or_default();
        (shown.url, shown.document) = (events.url, events.document);
        self.remember(tab, lines);
        Ok(Output { replaces_snapshots: true, ..output })
    }
}

fn heading(events: &TabEvents, title: &str) -> String {
    let status = if events.status >= 400 { format!("HTTP status: {}\n", events.status) } else { String::new() };
    let title = if title.is_empty() { String::new() } else { format!("Title: {title}\n") };
    format!("URL: {}\n{title}{status}", shortened(&events.url, 2_000))
}
