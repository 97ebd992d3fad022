//! The options of a read that need the model: `instruction`, `jsonSchema` and generated alt text.

use std::time::{Duration, Instant};

use genai::chat::{ChatMessage, ChatRequest};
use tokio::time::timeout_at;

use super::captions::caption;
use crate::compute::Job;
use crate::failure::{Failure, Fault};
use crate::llm::{AnswerSchema, LlmError, Model, Trail, UNTRUSTED_RULE, is_cut, text_of, untrusted};
use crate::markdown::Images;
use crate::paging;
use crate::reader::{Data, ReadOptions, Reading, Source};
use crate::tools::Toolbox;

const MODEL_TIME: Duration = Duration::from_secs(120);

/// A read, with whatever its options ask of the model.
pub async fn read(toolbox: &Toolbox, source: Source, mut options: ReadOptions) -> Result<Reading, Failure> {
    let has_task = options.has_task();
    let model = match toolbox.model() {
        Ok(model) if has_task || options.wants_captions => model,
        Err(error) if has_task => {
            let name = if options.instruction.is_some() { "instruction" } else { "jsonSchema" };
            return Err(Fault::BadRequest(name).because(format!("{name} needs a model. {error}")));
        }
        unused => {
            options.warnings.extend(
                unused
                    .err()
                    .filter(|_| options.wants_captions)
                    .map(|error| format!("Images were not captioned. {error}")),
            );
            options.wants_captions = false;
            return Ok(toolbox.reader.read(source, options).await?);
        }
    };
    Box::pin(read_with(model, toolbox, source, options)).await
}

async fn read_with(
    model: &Model,
    toolbox: &Toolbox,
    source: Source,
    mut options: ReadOptions,
) -> Result<Reading, Failure> {
    let has_task = options.has_task();
    let schema = AnswerSchema::of("jsonSchema", options.json_schema.take().as_ref()).await?;
    if has_task && options.chunking.is_some() {
        return Err(Fault::BadRequest("markdownChunking")
            .because("markdownChunking splits a page, not the model's reply. Leave it out."));
    }
    let deadline = tokio::time::Instant::now() + options.timeout.unwrap_or(MODEL_TIME);
    let mut reading_options = ReadOptions { wants_captions: false, instruction: None, ..options.clone() };
    // Captions need the addresses, which are taken out again afterwards.
    if options.wants_captions && options.extract.style.images == Images::Alt {
        reading_options.extract.style.images = Images::Whole;
    }
    if has_task {
        reading_options.formats.markdown = true;
        reading_options.bound.chars.get_or_insert(model.room);
    }
    let mut reading = toolbox.reader.read(source, reading_options).await?;
    let (started, data) = (Instant::now(), &mut reading.data);
    let work = async {
        if options.wants_captions {
            caption(toolbox, model, data, &options).await;
        }
        if has_task {
            follow(model, data, options.instruction.as_deref(), schema.as_ref()).await?;
        }
        Ok::<_, Failure>(())
    };
    let too_late = |_| Fault::Unreadable.because("The model timed out. Try a longer X-Timeout, or ask for less.");
    timeout_at(deadline, work).await.map_err(too_late)??;
    let texts: Vec<String> = [&data.content, &data.text, &data.html].into_iter().flatten().cloned().collect();
    let job = Job::on(texts.iter().map(String::len).sum());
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
    let (request, trail) = (
        ChatRequest::new(vec![ChatMessage::user(format!("{}\n{page}\n\n{task}", data.url))]).with_system(system),
        Trail::default(),
    );
    let response = model.chat("extract", &request, &trail).await?;
    let reply = text_of(&response);
    data.content = Some(match schema {
        Some(schema) => schema.conform(model, request, reply, &trail, str::to_owned).await?.to_string(),
        None if reply.is_empty() => return Err(LlmError::NoAnswer("the reply is empty".into()).into()),
        None => reply,
    });
    if schema.is_none() && is_cut(&response) {
        data.truncated = true;
        data.warn("The model's reply was cut at its own limit. Ask for less.");
    }
    Ok(())
}
