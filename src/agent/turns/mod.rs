//! The agent's loop: ask the model, run the tools that it calls, and stop at an answer or a limit.

mod calls;
mod state;

use std::sync::Arc;

use genai::chat::{ChatRequest, ToolCall};
use serde_json::Value;
use tokio::time::timeout;

use self::calls::is_read;
use self::state::Run;
use super::citations::Citation;
use super::conversation::Conversation;
use super::{Approver, Outcome, Question, Status, prompt};
use crate::failure::Failure;
use crate::llm::telemetry::Span;
use crate::llm::{AnswerSchema, LlmError, RunLog, is_cut, text_of};
use crate::sync::Locked;
use crate::tools::Session;

/// Validates the question and returns the run. Dropping the run cancels it, and closes a browser that only it used.
pub async fn run(
    session: Arc<Session>,
    question: Question,
    log: &RunLog,
    approver: Option<Approver>,
) -> Result<impl Future<Output = Result<Outcome, Failure>> + use<>, Failure> {
    let run = Run {
        model: session.context.toolbox.model()?.clone(),
        bounds: question.bounds()?,
        schema: AnswerSchema::of("schema", question.schema.as_ref(), session.context.caller).await?,
        session: session.logging_to(log.under(&Span::agent())),
        question,
        approver,
        pages_read: Default::default(),
        remarks: Default::default(),
    };
    Ok(async move {
        // Holding the session keeps it from being closed as idle.
        let _in_use = session;
        let (answer, citations, status) =
            match timeout(run.bounds.time, run.converse()).await.unwrap_or(Ok(Err(Status::TimedOut)))? {
                Ok((answer, citations)) => (answer, citations, Status::Answered),
                Err(status) => (run.findings(status), Vec::new(), status),
            };
        let (log, files) = (&run.session.context.log, run.session.context.setup.files.0.locked().clone());
        Ok(Outcome {
            answer,
            status,
            sources: run.pages_read.locked().sources(),
            citations,
            steps: log.steps(),
            files,
            usage: log.usage(),
        })
    })
}

impl Run {
    /// The answer, or the bound that came first.
    async fn converse(&self) -> Result<Result<(Value, Vec<Citation>), Status>, Failure> {
        let (log, system) = (&self.session.context.log, prompt::system(&self.session, self.schema.as_ref()));
        let mut conversation = Conversation::new(
            &self.session,
            system,
            &self.question.history,
            &self.question.question,
            self.model.max_input_chars,
        );
        let (mut last_cost, mut was_silent) = (0, false);
        for turn in 1..=self.bounds.turns {
            let spent = log.usage().total_tokens;
            if spent >= self.bounds.tokens {
                return Ok(Err(Status::OutOfBudget));
            }
            let is_last = turn == self.bounds.turns || spent + last_cost >= self.bounds.tokens;
            let request = conversation.request(is_last.then_some(prompt::LAST_TURN));
            let response = self.model.chat("turn", &request, log).await?;
            last_cost = log.usage().total_tokens - spent;
            let (text, reason, is_cut) = (text_of(&response), response.stop_reason.clone(), is_cut(&response));
            let calls: Vec<ToolCall> = response.tool_calls().into_iter().cloned().collect();
            let Some(reply) = response.into_assistant_message_for_tool_use() else {
                if is_cut {
                    self.remarks.locked().push(text);
                    return Ok(Err(Status::OutOfBudget));
                }
                // Gemini says nothing at all when it garbles a call, and seldom does so twice.
                if text.is_empty() && !std::mem::replace(&mut was_silent, true) {
                    continue;
                }
                if text.is_empty() {
                    return Err(LlmError::NoAnswer(format!(
                        "the reply is empty ({})",
                        reason.as_ref().map_or("no reason given", |it| it.raw())
                    ))
                    .into());
                }
                return Ok(Ok(self.conclude(request, text).await?));
            };
            self.remarks.locked().extend(Some(text).filter(|text| !text.is_empty()));
            // On the last turn, skip actions, whose results the model would never see. Reads still add to the sources.
            let is_over = turn == self.bounds.turns || spent + last_cost >= self.bounds.tokens;
            let calls = calls.into_iter().filter(|call| !is_over || is_read(call));
            conversation.add(reply, self.execute_all(calls.collect()).await);
        }
        Ok(Err(if log.usage().total_tokens >= self.bounds.tokens { Status::OutOfBudget } else { Status::OutOfTurns }))
    }

    async fn conclude(&self, request: ChatRequest, reply: String) -> Result<(Value, Vec<Citation>), Failure> {
        let (text, mut citations) = self.pages_read.locked().cite(&reply);
        let Some(schema) = &self.schema else { return Ok((text.into(), citations)) };
        let body = |reply: &str| {
            let (body, cited) = self.pages_read.locked().cite(reply);
            if !cited.is_empty() {
                citations = cited;
            }
            body
        };
        let value = schema.conform(&self.model, request, reply, &self.session.context.log, body).await?;
        Ok((value, citations))
    }

    fn findings(&self, status: Status) -> Value {
        let bound = match status {
            Status::OutOfBudget => "token budget",
            Status::TimedOut => "deadline",
            _ => "limit of turns",
        };
        let (remarks, pages) = (self.remarks.locked().clone(), self.pages_read.locked().digest());
        let read = (!pages.is_empty()).then(|| format!("Pages read so far:\n{}", pages.join("\n")));
        let parts: Vec<String> =
            [format!("The run reached its {bound} before an answer.")].into_iter().chain(remarks).chain(read).collect();
        if self.schema.is_some() { Value::Null } else { parts.join("\n\n").into() }
    }
}
