//! `alert`, `confirm`, `prompt`, and the question before a page is left.

use super::policy::Policy;
use super::requests::Handler;
use crate::browser::driver::{Dialog, DialogKind};

/// Nothing is ever confirmed on the caller's behalf.
pub fn answer(dialog: Dialog, Handler { page, state, .. }: &Handler, policy: Option<&Policy>) {
    if dialog.kind == DialogKind::BeforeUnload {
        // Whoever asked to leave the page has answered that question already.
        page.answer_dialog(true, "");
    } else if policy.is_some_and(|policy| policy.holds_dialogs) {
        state.send_modify(|state| state.dialog = Some(dialog));
    } else {
        page.answer_dialog(false, "");
        state.send_modify(|state| state.dismissed_dialog = Some(dialog));
    }
}
