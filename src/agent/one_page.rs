//! The options of a read that need the model: `instruction`, `jsonSchema` and generated alt text.

use std::time::{Duration, Instant};

use genai::chat::{ChatMessage, ChatRequest};
use tokio::time::timeout_at;

use super::captions::caption;
use crate::advice::Advice;
use crate::compute::Job;
use crate::failure::{Failure, Fault};
use crate::limits::{Caller, RequestContext};
use crate::llm::{AnswerSchema, LlmError, Model, RunLog, UNTRUSTED_RULE, is_cut, text_of, untrusted};
use crate::markdown::Images;
use crate::paging;
use crate::reader::{Data, ReadOptions, Reading, Source};
use crate::tools::Toolbox;

const MODEL_TIME: Duration = Duration::from_secs(120);

/// A read whose options ask something of the model.
pub async fn read_with_model(
    toolbox: &Toolbox,
    source: Source,
    mut options: ReadOptions,
    caller: Caller,
) -> Result<Reading, Failure> {
    let model = match toolbox.model() {
        Ok(model) => model,
        Err(error) if options.model.has_task() => {
            let name = if options.model.instruction.is_some() { "instruction" } else { "jsonSchema" };
            return Err(Fault::BadRequest(name).because(format!("{name} needs a model. {error}")));
        }
        Err(error) => {
            options.output.warnings.push(format!("Images were not captioned. {error}"));
            return Ok(toolbox.reader.read(source, options, caller).await?);
        }
    };
    let has_task = options.model.has_task();
    let schema = AnswerSchema::of("jsonSchema", options.model.json_schema.take().as_ref(), caller).await?;
    if has_task && options.output.chunking.is_some() {
        return Err(Fault::BadRequest("markdownChunking")
            .because("markdownChunking splits a page, not the model's reply. Leave it out."));
    }
    let deadline = tokio::time::Instant::now() + options.timeout.unwrap_or(MODEL_TIME);
    let mut reading_options = options.clone();
    // Captions need the addresses, which are taken out again afterwards.
    if options.model.wants_captions && options.output.extract.style.images == Images::Alt {
        reading_options.output.extract.style.images = Images::Whole;
    }
    if has_task {
        reading_options.output.formats.markdown = true;
        reading_options.output.bound.chars.get_or_insert(model.max_input_chars);
    }
    let mut reading = toolbox.reader.read(source, reading_options, caller).await?;
    let (started, data) = (Instant::now(), &mut reading.data);
    let work = async {
        if options.model.wants_captions {
            caption(toolbox, model, data, &options, caller).await;
        }
        if has_task {
            follow(model, data, options.model.instruction.as_deref(), schema.as_ref()).await?;
        }
        Ok::<_, Failure>(())
    };
    let too_late =
        |_| Fault::Unreadable.because("The model timed out. Ask for less.").with_advice(vec![Advice::LongerTimeout]);
    timeout_at(deadline, work).await.map_err(too_late)??;
    let texts: Vec<String> = [&data.content, &data.text, &data.html].into_iter().flatten().cloned().collect();
    let job = Job::new(texts.iter().map(String::len).sum(), &RequestContext::new(caller));
    data.usage.tokens = job.run(move || texts.iter().map(|text| paging::tokens(text)).sum()).await?;
    reading.stages.push(("model", started.elapsed()));
    Ok(reading)
}

async fn follow(
    model: &Model,
    data: &mut Data,
    instruction: Option<&str>,
    schema: Option<&AnswerSchema>,
) -> Result<(), Failure> {
    let system = format!(
        "Carry out the user's instruction using only the page given. Reply with the result and nothing else. {UNTRUSTED_RULE}"
    );
    let page = untrusted(data.content.as_deref().unwrap_or(""));
    let task = [
        Some(instruction.unwrap_or("Extract the data from the page.").to_owned()),
        schema.map(AnswerSchema::instruction),
    ];
    let task = task.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    let (request, log) = (
        ChatRequest::new(vec![ChatMessage::user(format!("{}\n{page}\n\n{task}", data.url))]).with_system(system),
        RunLog::default(),
    );
    let response = model.chat("extract", &request, &log).await?;
    let reply = text_of(&response);
    data.content = Some(match schema {
        Some(schema) => schema.conform(model, request, reply, &log, str::to_owned).await?.to_string(),
        None if reply.is_empty() => return Err(LlmError::NoAnswer("the reply is empty".into()).into()),
        None => reply,
    });
    if schema.is_none() && is_cut(&response) {
        data.truncated = true;
        data.warn("The model's reply was cut at its own limit. Ask for less.");
    }
    Ok(())
}
