//! When a page's scripts destroy it, the page is what its server sent.

use super::ReadError;
use super::body::Body;
use super::convert::{CheckedPage, Converter};
use super::page::{Page, Sent};
use super::view::View;
use crate::extract::Verdict;
use crate::limits::RequestContext;
use crate::warning::Warning;

/// All in bytes of content. A rendered page with more than this has not been destroyed.
const LONGEST_WRECK: usize = 1_500;
/// With less than this it is little more than its title.
const LONGEST_STUB: usize = 200;
const SHORTEST_PAGE: usize = 300;

/// `rendered`, unless it has lost the content that was sent.
pub async fn best_of(
    rendered: CheckedPage,
    sent: Option<Sent>,
    converter: &Converter,
    context: &RequestContext,
) -> Result<CheckedPage, ReadError> {
    let Some(((options, view), sent)) = rendered.view.as_ref().zip(sent) else { return Ok(rendered) };
    let is_blank = view.extracted.is_error_screen || view.extracted.verdict == Verdict::Empty;
    // A wall or a not-found screen is what the page means to show.
    let is_suspect = sent.has_script_failure && matches!(view.extracted.verdict, Verdict::Ok | Verdict::Partial);
    if !is_blank && !(is_suspect && view.text().len() < LONGEST_WRECK) {
        return Ok(rendered);
    }
    let page = Page { warnings: vec![Warning::ScriptsFailed], ..rendered.page.with_body(Body::Html(sent.html)) };
    let Ok(plain) = converter.check(page, options, context).await else { return Ok(rendered) };
    let is_better = plain.view.as_ref().is_some_and(|(_, whole)| {
        let size = whole.text().len();
        whole.extracted.verdict == Verdict::Ok
            && size >= SHORTEST_PAGE.max(3 * view.text().len() * usize::from(!is_blank))
            && (is_blank || view.text().len() < LONGEST_STUB || is_gone(whole, &rendered.page))
    });
    Ok(if is_better { plain } else { rendered })
}

/// Text that is still in the rendered page was hidden by a style sheet, which the markup alone does not show.
fn is_gone(whole: &View, rendered: &Page) -> bool {
    let is_markup = |it: char| !(it.is_alphanumeric() || it == ' ');
    let longest = whole.text().split(is_markup).map(str::trim).max_by_key(|run| run.len()).unwrap_or("");
    !String::from_utf8_lossy(rendered.body.bytes()).contains(longest)
}
