//! Giving the page input.

use std::path::{Path, PathBuf};

use crate::failure::{Failure, Fault};
use crate::text::shortened;
use crate::tools::{Output, Tool};

const MAX_UPLOADS: usize = 100;
const MAX_RESULT_CHARS: usize = 20_000;

pub fn tools() -> [Tool; 10] {
    [
        Tool::of::<Click>(),
        Tool::of::<Type>(),
        Tool::of::<Fill>(),
        Tool::of::<PressKey>(),
        Tool::of::<Hover>(),
        Tool::of::<SelectOption>(),
        Tool::of::<Drag>(),
        Tool::of::<FileUpload>(),
        Tool::of::<HandleDialog>(),
        Tool::of::<Evaluate>(),
    ]
}

browser_tool! {
    "click", Act, "Click an element.",
    struct Click { r#ref: String, double_click: Option<bool> }
    async |browsing| {
        let (tab, key) = browsing.element(&r#ref).await?;
        tab.click(&key, if double_click == Some(true) { 2 } else { 1 }).await?;
        browsing.report_changes(tab).await
    }
}

browser_tool! {
    "type", Act, "Type key by key, after what the field holds.",
    struct Type {
        r#ref: String,
        text: String,
        /// Then press Enter
        submit: Option<bool>,
    }
    async |browsing| {
        let (tab, key) = browsing.element(&r#ref).await?;
        tab.type_text(&key, &text, submit == Some(true)).await?;
        browsing.report_changes(tab).await
    }
}

browser_tool! {
    "fill", Act, "Replace a field's value. Also sets dates, sliders and checkboxes (true or false).",
    struct Fill { r#ref: String, value: String }
    async |browsing| {
        let (tab, key) = browsing.element(&r#ref).await?;
        tab.fill(&key, &value).await?;
        browsing.report_changes(tab).await
    }
}

browser_tool! {
    "press_key", Act, "Press a key, such as Enter, ArrowDown or Control+a.",
    struct PressKey { key: String, r#ref: Option<String> }
    async |browsing| {
        let (tab, element) = browsing.element_or_page(r#ref.as_deref()).await?;
        tab.press(&key, element.as_deref()).await?;
        browsing.report_changes(tab).await
    }
}

browser_tool! {
    "hover", Act, "Move the mouse over an element.",
    struct Hover { r#ref: String }
    async |browsing| {
        let (tab, key) = browsing.element(&r#ref).await?;
        tab.hover(&key).await?;
        browsing.report_changes(tab).await
    }
}

browser_tool! {
    "select_option", Act, "Choose in a select, by labels or values.",
    struct SelectOption { r#ref: String, values: Vec<String> }
    async |browsing| {
        let (tab, key) = browsing.element(&r#ref).await?;
        tab.choose(&key, &values).await?;
        browsing.report_changes(tab).await
    }
}

browser_tool! {
    "drag", Act, "Drag one element onto another.",
    struct Drag { start_ref: String, end_ref: String }
    async |browsing| {
        let ((tab, from), (_, to)) = (browsing.element(&start_ref).await?, browsing.element(&end_ref).await?);
        tab.drag(&from, &to).await?;
        browsing.report_changes(tab).await
    }
}

/// The answer is the same for a file that is missing and one that is outside, so it tells nothing about the machine.
async fn uploadable(folder: &Path, path: &str) -> Result<PathBuf, Failure> {
    let resolved = async {
        let (folder, file) =
            (tokio::fs::canonicalize(folder).await.ok()?, tokio::fs::canonicalize(folder.join(path)).await.ok()?);
        (file.starts_with(folder) && tokio::fs::metadata(&file).await.ok()?.is_file()).then_some(file)
    };
    let refusal = || {
        format!(
            "{:?} is not a file inside --upload-dir. Put it there, and give its path from that folder.",
            shortened(path, 200)
        )
    };
    resolved.await.ok_or_else(|| Fault::NotAllowed.because(refusal()))
}

browser_tool! {
    "file_upload", Act, "Give files from the upload folder to a file input or the button that opens one.",
    struct FileUpload { r#ref: String, paths: Vec<String> }
    async |browsing, session| {
        let off = || Fault::NotAllowed.because("Uploads are turned off. Start Lectern with --upload-dir.");
        let (folder, mut files) = (session.toolbox.upload_dir.as_ref().ok_or_else(off)?, Vec::new());
        if paths.len() > MAX_UPLOADS {
            return Err(Fault::BadRequest("paths").because("paths may name up to 100 files."));
        }
        for path in &paths {
            files.push(uploadable(folder, path).await?);
        }
        let (tab, key) = browsing.element(&r#ref).await?;
        tab.upload(&key, &files).await?;
        browsing.report_changes(tab).await
    }
}

browser_tool! {
    "handle_dialog", Act, "Answer an alert, confirm or prompt.",
    struct HandleDialog { accept: bool, prompt_text: Option<String> }
    async |browsing| {
        let tab = browsing.tab().await?;
        tab.handle_dialog(accept, prompt_text.as_deref()).await?;
        browsing.report_changes(tab).await
    }
}

browser_tool! {
    "evaluate", Evaluate, "Run JavaScript in the page and return its value as JSON.",
    struct Evaluate { script: String }
    async |browsing| {
        let tab = browsing.tab().await?;
        let value = tab.evaluate(&script).await?.to_string();
        Ok(Output::from(shortened(&value, MAX_RESULT_CHARS).into_owned()))
    }
}
