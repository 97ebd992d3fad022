//! A caller's own JavaScript.

use serde_json::{Value, json};

use super::{LiveError, Page};
use crate::browser::cdp::text;
use crate::text::shortened;

impl Page {
    /// Runs a caller's expression, statements or function in the page's own world.
    pub async fn evaluate(&self, script: &str) -> Result<Value, LiveError> {
        let mut result = Value::Null;
        self.act(async {
            self.run_in::<Value>(self.id(), "lectern.beginAction()").await?;
            let run = async |expression: &str| self.tab.page.call("Runtime.evaluate", json!({"expression": expression, "replMode": true})).await;
            let mut ran = run(script).await?;
            // Only a function's body may return. None of a script with that fault has run.
 if text(&ran["result"], "description").starts_with("SyntaxError: Illegal return") {
                ran = run(&format!("async () => {{\n{script}\n}}")).await?;
            }
            if let Some(object) = ran["result"].get("objectId").filter(|_| ran["exceptionDetails"].is_null()) {
                let finish = "async function () { const it = await (typeof this === 'function' ? this() : this); return it instanceof Node ? it.outerHTML ?? it.textContent : it; }";
                let call = json!({"objectId": object, "functionDeclaration": finish, "returnByValue": true, "awaitPromise": true});
                ran = self.tab.page.call("Runtime.callFunctionOn", call).await?;
            }
            if let Some(thrown) = ran["exceptionDetails"].get("exception") {
                let what = thrown["description"].as_str().map_or(thrown["value"].to_string(), str::to_owned);
                return Err(LiveError::Threw(shortened(what.lines().next().unwrap_or(""), 500).into_owned()));
            }
            result = ran["result"]["value"].take();
            Ok(self.id().to_owned())
        })
        .await?;
        Ok(result)
    }
}
