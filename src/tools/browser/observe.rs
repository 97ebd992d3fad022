//! Looking at the page.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::listing::Listing;
use crate::browser::Area;
use crate::browser::session::{Direction, Level, LoggedMessage, ResourceKind, SessionTab};
use crate::failure::Fault;
use crate::reader::{Source, Target};
use crate::text::{one_line, shortened};
use crate::tools::read_webpage::{Part, Webpage};
use crate::tools::{Output, Tool};

const USUAL_WAIT: f64 = 10.0;
const LONGEST_WAIT: f64 = 60.0;
const MAX_LOG_CHARS: usize = 16_000;

pub fn tools() -> [Tool; 8] {
    [
        Tool::of::<Snapshot>(),
        Tool::of::<Read>(),
        Tool::of::<Screenshot>(),
        Tool::of::<Inspect>(),
        Tool::of::<ConsoleLogs>(),
        Tool::of::<NetworkRequests>(),
        Tool::of::<WaitFor>(),
        Tool::of::<Scroll>(),
    ]
}

/// Some models fill every optional argument, with an empty string.
fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

browser_tool! {
    "snapshot", Observe, "The page as an accessibility tree with refs. Actions already return what they changed.",
    struct Snapshot {
        /// Only this element
        r#ref: Option<String>,
        /// Only lines with this text, each with a ref
        find: Option<String>,
        cursor: Option<String>,
    }
    async |browsing| {
        if let Some(cursor) = given(&cursor) {
            return Listing::resume(browsing.listing.as_ref(), cursor);
        }
        let (tab, key) = browsing.element_or_page(r#ref.as_deref()).await?;
        browsing.snapshot(&tab, key.as_deref(), given(&find)).await
    }
}

browser_tool! {
    "read", Observe, "The current page's main content as Markdown, as it stands now.",
    struct Read {
        #[serde(flatten)]
        part: Part,
    }
    async |browsing, session| {
        let tab = browsing.tab().await?;
        let source = Source::Rendered { snapshot: tab.filled_snapshot().await?, url: Target::parse(&tab.url()).ok() };
        let mut reading = session.toolbox.reader.read(source, part.options(session)?, session.caller).await?;
        if tab.status() >= 400 {
            reading.data.warn(&format!("This is an error page: its HTTP status is {}.", tab.status()));
        }
        Ok(Webpage::output(reading.data, tab.url()))
    }
}

browser_tool! {
    "screenshot", Observe, "A picture of the viewport, the whole page or one element.",
    struct Screenshot { full_page: Option<bool>, r#ref: Option<String> }
    async |browsing| {
        let (tab, key) = browsing.element_or_page(r#ref.as_deref()).await?;
        let area = match key {
            Some(key) => tab.area_of(&key).await?,
            None if full_page == Some(true) => Area::Page,
            None => Area::Viewport,
        };
        let picture = tab.picture(area).await?;
        let text = format!("Screenshot of {}{}", tab.url(), if picture.is_cropped { ". The page goes on below its edge." } else { "" });
        Ok(Output { images: vec![picture.into()], ..text.into() })
    }
}

browser_tool! {
    "inspect", Observe, "An element's HTML, box and computed styles, by ref or CSS selector.",
    struct Inspect { r#ref: Option<String>, selector: Option<String> }
    async |browsing| {
        let (tab, key) = browsing.element_or_page(r#ref.as_deref()).await?;
        let key = match (key, given(&selector)) {
            (Some(key), _) => key,
            (None, Some(selector)) => tab.select(selector).await?.ok_or_else(|| {
                Fault::Unreadable.because(format!("Nothing matches the CSS selector {:?}. Check it, or use a ref.", shortened(selector, 100)))
            })?,
            (None, None) => return Err(Fault::BadRequest("ref").because("Give a ref or a selector.")),
        };
        let found = tab.inspect(&key).await?;
        let [x, y, width, height] = found.area.map(|length| (length * 10.0).round() / 10.0);
        let (name, styles, html) = (browsing.refs.name(&found.key), found.styles.join("; "), shortened(&found.html, 4_000));
        Ok(format!("[ref={name}]\nBox: x {x}, y {y}, width {width}, height {height}\nStyles: {styles}\nHTML: {html}").into())
    }
}

/// The last entries that fit, oldest first. Those marked as important come before the rest.
fn latest(entries: Vec<(bool, String)>, nothing: &str) -> Output {
    let (mut room, mut is_kept) = (MAX_LOG_CHARS, vec![false; entries.len()]);
    for wanted in [true, false] {
        for (index, (_, line)) in
            entries.iter().enumerate().rev().filter(|(_, (is_important, _))| *is_important == wanted)
        {
            is_kept[index] = line.len() < room;
            room = room.saturating_sub(line.len());
        }
    }
    let left_out = is_kept.iter().filter(|is_kept| !**is_kept).count();
    let lines = entries.into_iter().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(|((_, line), _)| line);
    let lines: Vec<String> =
        (left_out > 0).then(|| format!("{left_out} earlier entries are left out.")).into_iter().chain(lines).collect();
    if lines.is_empty() { nothing.to_owned() } else { lines.join("\n") }.into()
}

/// A message, with the line of code that an uncaught error came from.
pub async fn with_source(tab: &SessionTab, message: &LoggedMessage) -> String {
    let source = if matches!(message.level, Level::Uncaught) { tab.source_of(message).await } else { None };
    format!("{message}{}", source.map(|line| format!("\n    {line}")).unwrap_or_default())
}

browser_tool! {
    "get_console_logs", Observe, "The page's console messages and uncaught errors.",
    struct ConsoleLogs {}
    async |browsing| {
        let (tab, mut entries) = (browsing.tab().await?, Vec::new());
        let messages = tab.messages();
        for (index, message) in messages.iter().enumerate() {
            let is_recent = index + 20 >= messages.len() || index < 10;
            entries.push((message.is_error(), if is_recent { with_source(&tab, message).await } else { message.to_string() }));
        }
        Ok(latest(entries, "The console is empty."))
    }
}

browser_tool! {
    "get_network_requests", Observe, "The page's requests, with statuses and failures.",
    struct NetworkRequests {}
    async |browsing| {
        let requests = browsing.tab().await?.requests();
        let entries = requests.iter().map(|it| (it.has_failed() || matches!(it.kind, ResourceKind::Document | ResourceKind::Fetch | ResourceKind::Xhr), it.to_string()));
        Ok(latest(entries.collect(), "The page has made no requests."))
    }
}

browser_tool! {
    "wait_for", Observe, "Wait for text to appear or go, or for a time.",
    struct WaitFor {
        text: Option<String>,
        text_gone: Option<String>,
        /// Seconds; with text, the most to wait
        time: Option<f64>,
    }
    async |browsing| {
        let (tab, started) = (browsing.tab().await?, Instant::now());
        let wanted: Vec<_> = [(given(&text), true), (given(&text_gone), false)].into_iter().filter_map(|(words, is)| Some((one_line(words?), is))).collect();
        let seconds = time.filter(|time| *time > 0.0 || wanted.is_empty()).or((!wanted.is_empty()).then_some(USUAL_WAIT));
        let seconds = seconds.filter(|time| (0.0..=LONGEST_WAIT).contains(time));
        let limit = Duration::from_secs_f64(seconds.ok_or(Fault::BadRequest("time").because("Give text, textGone, or a time of up to 60 seconds."))?);
        if wanted.is_empty() {
            sleep(limit).await;
        }
        while !wanted.is_empty() {
            let looked = Instant::now();
            let shown = browsing.tree_of(&tab).await?.text();
            let Some((words, is)) = wanted.iter().find(|(words, is)| shown.contains(words) != *is) else { break };
            if started.elapsed() > limit {
                let (words, what) = (shortened(words, 100), if *is { "did not appear" } else { "did not go" });
                return Err(Fault::Unreadable.because(format!("Timed out: the text {words:?} {what} within {limit:?}. Take a snapshot, or give a longer time.")));
            }
            sleep(looked.elapsed().max(Duration::from_millis(50))).await;
        }
        browsing.report_changes(tab).await
    }
}

browser_tool! {
    "scroll", Observe, "Scroll the page or the element by a screen. With only a ref, bring it into view.",
    struct Scroll { direction: Option<Direction>, r#ref: Option<String> }
    async |browsing| {
        let (tab, key) = browsing.element_or_page(r#ref.as_deref()).await?;
        let [position, most] = tab.scroll(direction.or(key.is_none().then_some(Direction::Down)), key.as_deref()).await?;
        let output = browsing.report_changes(tab).await?;
        Ok(Output { text: format!("Scrolled to {position} of {most} px.\n{}", output.text), ..output })
    }
}
