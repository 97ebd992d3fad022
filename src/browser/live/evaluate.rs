//! A caller's own JavaScript.

use serde_json::{Value, json};

use super::{LiveError, Page};
use crate::browser::cdp::text;
use crate::text::shortened;

/// Calls a function, awaits a promise and writes out a node.
const FINISH: &str = "async function () {
    const it = await (typeof this === 'function' ? this() : this);
    return it instanceof Node ? it.outerHTML ?? it.textContent : it;
}";

impl Page {
    /// Runs a caller's expression, statements or function in the page's own world.
    pub async fn evaluate(&self, script: &str) -> Result<Value, LiveError> {
        let mut value = None;
        self.act(async {
            self.run_in::<Value>(self.id(), "lectern.beginAction()").await?;
            value = Some(self.value_of(script).await?);
            Ok(self.id().to_owned())
        })
        .await?;
        // A dialog or a closed tab is a result for other actions, but it leaves a script without its value.
        value.ok_or_else(|| self.state.borrow().dialog.clone().map_or(LiveError::Closed, LiveError::DialogOpen))
    }

    async fn value_of(&self, script: &str) -> Result<Value, LiveError> {
        let page = &self.tab.page;
        let run =
            async |source: &str| page.call("Runtime.evaluate", json!({"expression": source, "replMode": true})).await;
        let mut ran = run(script).await?;
        // Only a function's body may return. None of a script with that fault has run.
        if text(&ran["result"], "description").starts_with("SyntaxError: Illegal return") {
            ran = run(&format!("async () => {{\n{script}\n}}")).await?;
        }
        if let Some(object) = ran["result"].get("objectId").filter(|_| ran["exceptionDetails"].is_null()) {
            let call =
                json!({"objectId": object, "functionDeclaration": FINISH, "returnByValue": true, "awaitPromise": true});
            ran = page.call("Runtime.callFunctionOn", call).await?;
        }
        if let Some(thrown) = ran["exceptionDetails"].get("exception") {
            let what = thrown["description"].as_str().map_or(thrown["value"].to_string(), str::to_owned);
            return Err(LiveError::Threw(shortened(what.lines().next().unwrap_or(""), 500).into_owned()));
        }
        // JSON has no NaN, Infinity or BigInt, so those come as text.
        Ok(ran["result"].get("unserializableValue").unwrap_or(&ran["result"]["value"]).clone())
    }
}
