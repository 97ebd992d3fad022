//! Carries out the tool calls of one turn. Whatever goes wrong is told to the model as the call's result.

use std::time::Instant;

use futures_util::future::join_all;
use genai::chat::ToolCall;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::state::Run;
use crate::agent::Approval;
use crate::agent::conversation::ToolResult;
use crate::failure::{Failure, Fault};
use crate::llm::telemetry::Span;
use crate::llm::{Event, Step, UNPARSED};
use crate::sync::Locked;
use crate::text::shortened;
use crate::tools::{self, Kind, Output};

const MAX_CALLS_PER_TURN: usize = 16;

impl Run {
    /// Consecutive reads run concurrently. All other calls run in order.
    pub(super) async fn execute_all(&self, calls: Vec<ToolCall>) -> Vec<ToolResult> {
        let (allowed, excess) = calls.split_at(calls.len().min(MAX_CALLS_PER_TURN));
        let mut results = Vec::new();
        for batch in allowed.chunk_by(|a, b| is_read(a) && is_read(b)) {
            results.extend(join_all(batch.iter().map(|call| self.execute(call))).await);
        }
        let text = format!("Error: not run, since one turn may make {MAX_CALLS_PER_TURN} calls. Ask again.");
        results.extend(excess.iter().map(|call| ToolResult {
            call: call.clone(),
            text: text.clone(),
            images: Vec::new(),
            replaces_snapshots: false,
        }));
        results
    }

    async fn execute(&self, call: &ToolCall) -> ToolResult {
        let (started, log, name) =
            (Instant::now(), &self.session.context.log, shortened(&call.fn_name, 64).into_owned());
        let span = Span::tool(&name, &call.call_id, log.span());
        let arguments = if call.fn_arguments.is_null() { serde_json::json!({}) } else { call.fn_arguments.clone() };
        let outcome = async {
            let tool = self.session.tool(&name)?;
            if arguments.get(UNPARSED).is_some() {
                return Err(
                    Fault::BadRequest("arguments").because("The arguments are not valid JSON. Call the tool again.")
                );
            }
            if self.question.require_approval.iter().any(|name| tool.is_named(name)) {
                self.approve(&name, &arguments).await?;
            }
            self.session.logging_to(log.under(&span)).call(&name, arguments.clone()).await
        };
        let (Output { text, images, seen, replaces_snapshots, .. }, error) = match outcome.await {
            Ok(output) => (output, None),
            Err(failure) => {
                span.fail(format!("{:?}", failure.fault));
                (format!("Error: {failure}").into(), Some(failure.message))
            }
        };
        self.pages_read.locked().add(seen);
        let (ms, result) = (started.elapsed().as_millis() as u64, shortened(&text, 300).into_owned());
        log.record(Step::Tool { name: name.clone(), arguments, ms, result, error });
        images.iter().for_each(|image| {
            log.emit(|| Event::Picture(name.clone(), format!("data:{};base64,{}", image.mime_type, image.data)))
        });
        ToolResult { call: call.clone(), text, images, replaces_snapshots }
    }

    async fn approve(&self, tool: &str, arguments: &Value) -> Result<(), Failure> {
        let refused = |why: &str| {
            Fault::NotAllowed.because(format!(
                "{tool} was refused: {why}. Do not try it again; go on without it, or say what is left undone."
            ))
        };
        let approver =
            self.approver.as_ref().ok_or_else(|| refused("it needs approval, and only a streamed run can ask"))?;
        let (answer, answered) = oneshot::channel();
        let approval = Approval {
            tool: tool.to_owned(),
            arguments: arguments.clone(),
            elements: self.session.context.describe_refs(arguments).await,
        };
        approver.send((approval, answer)).await.ok();
        match timeout(self.bounds.approval_time, answered).await {
            Ok(Ok(true)) => Ok(()),
            Ok(Ok(false)) => Err(refused("the user did not approve it")),
            _ => Err(refused("nobody approved it in time")),
        }
    }
}

pub fn is_read(call: &ToolCall) -> bool {
    tools::named(&call.fn_name).is_some_and(|tool| matches!(tool.kind, Kind::Read | Kind::Search))
}
