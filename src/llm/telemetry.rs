//! Spans under OpenTelemetry's GenAI conventions. With no OTLP endpoint in the environment they cost nothing.

use genai::ModelIden;
use genai::adapter::AdapterKind;
use genai::chat::{ChatMessage, ChatRequest, ChatResponse, ContentPart};
use opentelemetry::trace::{SpanKind, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue, StringValue, global};
use opentelemetry_otlp::{ExporterBuildError, SpanExporter};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::SdkTracerProvider;
use serde_json::{Value, json};

use super::{LlmError, ModelUsage};

/// Starts exporting if the standard variables ask for it. Call it outside the async runtime, and shut it down to flush.
pub fn export() -> Result<Option<SdkTracerProvider>, ExporterBuildError> {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let has_endpoint =
        !(variable("OTEL_EXPORTER_OTLP_ENDPOINT") + &variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")).is_empty();
    if !has_endpoint || variable("OTEL_SDK_DISABLED") == "true" || variable("OTEL_TRACES_EXPORTER") == "none" {
        return Ok(None);
    }
    crate::egress::crypto().as_ref().clone().install_default().ok();
    let name =
        Some(variable("OTEL_SERVICE_NAME")).filter(|name| !name.is_empty()).unwrap_or(env!("CARGO_PKG_NAME").into());
    let provider = SdkTracerProvider::builder().with_resource(Resource::builder().with_service_name(name).build());
    let provider = provider.with_batch_exporter(SpanExporter::builder().with_http().build()?).build();
    global::set_tracer_provider(provider.clone());
    Ok(Some(provider))
}

/// It ends when its last copy is dropped.
#[derive(Clone)]
pub struct Span(Context);

impl Span {
    fn start(
        operation: &'static str,
        subject: &str,
        kind: SpanKind,
        mut attributes: Vec<KeyValue>,
        parent: Option<&Self>,
    ) -> Self {
        let (tracer, parent) =
            (global::tracer(env!("CARGO_PKG_NAME")), parent.map(|parent| parent.0.clone()).unwrap_or_default());
        attributes.push(KeyValue::new("gen_ai.operation.name", operation));
        let builder = tracer.span_builder(format!("{operation} {subject}")).with_kind(kind).with_attributes(attributes);
        Self(Context::new().with_span(builder.start_with_context(&tracer, &parent)))
    }

    pub fn agent() -> Self {
        let name = env!("CARGO_PKG_NAME");
        Self::start("invoke_agent", name, SpanKind::Internal, vec![KeyValue::new("gen_ai.agent.name", name)], None)
    }

    pub fn tool(name: &str, call_id: &str, parent: Option<&Self>) -> Self {
        let attributes = vec![
            KeyValue::new("gen_ai.tool.name", name.to_owned()),
            KeyValue::new("gen_ai.tool.call.id", call_id.to_owned()),
        ];
        Self::start("execute_tool", name, SpanKind::Internal, attributes, parent)
    }

    pub(super) fn chat(id: &ModelIden, parent: Option<&Self>) -> Self {
        let provider = match id.adapter_kind {
            AdapterKind::Gemini => "gcp.gemini",
            AdapterKind::OpenAIResp => "openai",
            other => other.as_lower_str(),
        };
        let model = id.model_name.namespace_and_name().1;
        let attributes = vec![
            KeyValue::new("gen_ai.provider.name", provider),
            KeyValue::new("gen_ai.request.model", model.to_owned()),
        ];
        Self::start("chat", model, SpanKind::Client, attributes, parent)
    }

    pub fn fail(&self, kind: String) {
        self.0.span().set_status(Status::error(kind.clone()));
        self.0.span().set_attribute(KeyValue::new("error.type", kind));
    }

    pub(super) fn end_chat(
        self,
        outcome: &Result<ChatResponse, LlmError>,
        usage: ModelUsage,
        content: Option<&(Value, Value)>,
    ) {
        let span = self.0.span();
        if let Some((input, output)) = content {
            span.set_attribute(KeyValue::new("gen_ai.input.messages", input.to_string()));
            span.set_attribute(KeyValue::new("gen_ai.output.messages", output.to_string()));
        }
        match outcome {
            Ok(response) => {
                let reasons: Vec<StringValue> =
                    response.stop_reason.iter().map(|reason| reason.raw().to_owned().into()).collect();
                span.set_attributes([
                    KeyValue::new("gen_ai.response.model", response.provider_model_iden.model_name.to_string()),
                    KeyValue::new("gen_ai.response.finish_reasons", opentelemetry::Value::Array(reasons.into())),
                    KeyValue::new("gen_ai.usage.input_tokens", usage.input_tokens as i64),
                    KeyValue::new("gen_ai.usage.output_tokens", usage.output_tokens as i64),
                ]);
            }
            Err(LlmError::Refused { status, .. }) => self.fail(status.to_string()),
            Err(_) => self.fail("no_answer".into()),
        }
    }
}

/// A call's input and output, as the conventions write messages. Pictures leave only their type.
pub(super) fn content(request: &ChatRequest, response: Option<&ChatResponse>) -> (Value, Value) {
    let part = |part: &ContentPart| match part {
        ContentPart::Text(text) => Some(json!({"type": "text", "content": text})),
        ContentPart::ToolCall(call) => {
            Some(json!({"type": "tool_call", "id": call.call_id, "name": call.fn_name, "arguments": call.fn_arguments}))
        }
        ContentPart::ToolResponse(result) => {
            Some(json!({"type": "tool_call_response", "id": result.call_id, "response": result.content}))
        }
        ContentPart::Binary(binary) => {
            Some(json!({"type": "blob", "modality": "image", "mime_type": binary.content_type, "content": ""}))
        }
        _ => None,
    };
    let message = |message: &ChatMessage| {
        let parts: Value = message.content.parts().iter().filter_map(part).collect();
        json!({"role": message.role.to_string().to_lowercase(), "parts": parts})
    };
    let system = request.system.iter().map(|text| message(&ChatMessage::system(text)));
    let answer = response.map(|response| {
        let mut answer = message(&ChatMessage::assistant(response.content.clone()));
        answer["finish_reason"] = response.stop_reason.as_ref().map_or("stop", |reason| reason.raw()).into();
        answer
    });
    (system.chain(request.messages.iter().map(message)).collect(), answer.into_iter().collect())
}
