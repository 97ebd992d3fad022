//! `/agent`: one run, as a JSON answer or as a stream of its steps.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::State;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures_util::{FutureExt, StreamExt, stream};
use http::{HeaderMap, Uri};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;

use super::envelope::to_json;
use super::error::ErrorObject;
use super::fields::{Fields, header};
use super::sessions::Sessions;
use crate::agent::{self, Approvals, Question};
use crate::failure::{Failure, Fault};
use crate::limits::Caller;
use crate::llm::{Event, RunLog};
use crate::tools::Toolbox;
use crate::tools::{self, Session, SessionOptions};

pub async fn ask(
    State(toolbox): State<Arc<Toolbox>>,
    Extension(approvals): Extension<Arc<Approvals>>,
    sessions: Sessions,
    headers: HeaderMap,
    fields: Fields,
) -> Result<Response, Failure> {
    toolbox.model()?;
    let of_session = tools::field_names::<SessionOptions>();
    let of_question = tools::field_names::<Question>();
    // `maxTokens` is a second name for `tokenBudget`, which the schema does not list.
    let known: Vec<&str> = of_session.iter().chain(&of_question).map(String::as_str).chain(["maxTokens"]).collect();
    if let Some(unknown) = fields.values.keys().find(|name| !known.contains(&name.as_str())) {
        return Err(Fault::BadRequest("arguments").because(crate::spelling::unknown_field(unknown, &known)));
    }
    let (options, asked): (Map<_, _>, Map<_, _>) =
        fields.values.into_iter().partition(|(name, _)| of_session.contains(name));
    let question: Question = tools::parse("the run", asked.into())?;
    let session = match (&question.session_id, options.keys().next()) {
        (Some(_), Some(name)) => {
            return Err(Fault::BadRequest("sessionId")
                .because(format!("{name} cannot change an open session. Give it to POST /sessions.")));
        }
        (Some(id), None) => sessions.get(id)?,
        (None, _) => Arc::new(Session::new(&toolbox, tools::parse("the run", options.into())?, sessions.caller)?),
    };
    if !header(&headers, "accept").is_some_and(|accept| accept.contains("text/event-stream")) {
        return Ok(Json(agent::run(session, question, &RunLog::default(), None).await?.await?).into_response());
    }

    let ((log, mut events), (approver, mut requests)) = (RunLog::with_listener(), mpsc::channel(1));
    let mut run = Some(agent::run(session, question, &log, Some(approver)).await?.boxed());
    let mut last = None;
    // The run lives inside the stream, so it ends when the caller hangs up.
    let frames = stream::poll_fn(move |context| {
        if let Some(std::task::Poll::Ready(outcome)) = run.as_mut().map(|run| run.poll_unpin(context)) {
            run = None;
            last = Some(outcome.map_or_else(
                |failure| frame("error", &ErrorObject::from(&failure)),
                |outcome| frame("result", &outcome),
            ));
        }
        if let std::task::Poll::Ready(Some(event)) = events.poll_recv(context) {
            return Some(match event {
                Event::Step(step) => frame("step", &step),
                Event::Picture(tool, url) => frame("screenshot", &json!({"tool": tool, "url": url})),
            })
            .into();
        }
        if run.is_none() {
            return last.take().into();
        }
        let std::task::Poll::Ready(Some((approval, answer))) = requests.poll_recv(context) else {
            return std::task::Poll::Pending;
        };
        let (id, mut fields) = (crate::replica::id(), json!(approval));
        fields["id"] = id.as_str().into();
        approvals.add(sessions.caller, id, answer);
        Some(frame("approval", &fields)).into()
    });
    Ok(([("x-accel-buffering", "no")], Sse::new(frames.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::default()))
        .into_response())
}

fn frame(name: &str, data: &impl Serialize) -> sse::Event {
    sse::Event::default().event(name).data(to_json(data))
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    approve: bool,
}

pub async fn decide(
    Extension(approvals): Extension<Arc<Approvals>>,
    Extension(caller): Extension<Caller>,
    uri: Uri,
    fields: Fields,
) -> Result<Json<Value>, Failure> {
    let Decision { approve } = tools::parse("the approval", fields.values.into())?;
    let id = uri.path().rsplit('/').next().unwrap_or("");
    crate::replica::check(id)?;
    approvals.answer(caller, id, approve)?;
    Ok(Json(json!({"approved": approve})))
}
