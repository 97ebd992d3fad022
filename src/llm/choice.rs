//! From the operator's settings to one model at one address.

use std::sync::{Arc, LazyLock};

use genai::adapter::AdapterKind;
use genai::resolver::{AuthData, Endpoint};
use genai::{Client, ModelIden, ServiceTarget};
use url::{Host, Url};

use super::{CALL_TIME, LlmError, Model};
use crate::egress::Egress;

/// An alias that Google keeps pointing at its current fast model.
const DEFAULT_GEMINI: &str = "gemini-flash-latest";
const GEMINI_KEYS: [&str; 2] = ["GEMINI_API_KEY", "GOOGLE_API_KEY"];
/// Characters of page text for each token of context, which leaves a quarter for everything else.
const CHARS_PER_TOKEN: usize = 3;

#[derive(Default)]
pub struct Settings {
    pub model: Option<String>,
    pub base_url: Option<Url>,
    pub api_key: Option<String>,
    pub proxy: Option<String>,
    pub context_tokens: usize,
    pub records_content: bool,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Model {
    pub fn choose(settings: Settings, egress: Arc<Egress>) -> Result<Self, LlmError> {
        let gemini_key = || GEMINI_KEYS.into_iter().find_map(variable);
        let Some(name) = settings.model.clone().or_else(|| gemini_key().map(|_| DEFAULT_GEMINI.to_owned())) else {
            return Err(LlmError::NoModel);
        };
        let (kind, name) = adapter_for(&name, settings.base_url.is_some())?;
        let usual_key =
            || if kind == AdapterKind::Gemini { gemini_key() } else { kind.default_key_env_name().and_then(variable) };
        let key = settings.api_key.clone().or_else(usual_key);
        if let (None, None, Some(variable)) =
            (&key, &settings.base_url, kind.default_key_env_name().filter(|_| kind != AdapterKind::Ollama))
        {
            return Err(LlmError::NoKey(name.to_owned(), variable));
        }

        let (id, max_input_chars, records_content) =
            (ModelIden::new(kind, name), settings.context_tokens * CHARS_PER_TOKEN, settings.records_content);
        let auth = AuthData::from_single(key.clone().unwrap_or("none".into()));
        let endpoint = settings.base_url.clone().map(|url| Endpoint::from_owned(with_version(url, kind).to_string()));
        let connect = move || {
            let http = http_client(&settings, &egress)
                .map_err(|error| LlmError::BadSettings(error.without_url().to_string()))?;
            let resolve = move |usual: ServiceTarget| {
                Ok(ServiceTarget { endpoint: endpoint.unwrap_or(usual.endpoint), auth, model: usual.model })
            };
            let builder = Client::builder().with_reqwest(http).with_auth_resolver_fn(|_| Ok(Some(AuthData::None)));
            builder
                .with_service_target_resolver_fn(resolve)
                .build()
                .map_err(|error| LlmError::BadSettings(error.to_string()))
        };
        Ok(Self { client: LazyLock::new(Box::new(connect)), id, key, max_input_chars, records_content })
    }
}

/// At an address of the operator's, a model is taken to speak OpenAI's chat API unless its name says otherwise.
fn adapter_for(name: &str, has_own_address: bool) -> Result<(AdapterKind, &str), LlmError> {
    if let Some((provider, name)) = name.split_once("::") {
        let unknown = || {
            LlmError::BadSettings(format!("{provider} is not a provider, such as openai, anthropic, gemini or ollama"))
        };
        return Ok((AdapterKind::from_lower_str(&provider.to_lowercase()).ok_or_else(unknown)?, name));
    }
    let guess = AdapterKind::from_model(name).unwrap_or(AdapterKind::Ollama);
    let keeps_guess = !has_own_address || matches!(guess, AdapterKind::Gemini | AdapterKind::Anthropic);
    Ok((if keeps_guess { guess } else { AdapterKind::OpenAI }, name))
}

fn with_version(mut url: Url, kind: AdapterKind) -> Url {
    let path = match (url.path().trim_end_matches('/'), kind) {
        ("", AdapterKind::Gemini) => "/v1beta".to_owned(),
        ("", AdapterKind::OpenAI | AdapterKind::OpenAIResp | AdapterKind::Anthropic) => "/v1".to_owned(),
        (path, _) => path.to_owned(),
    };
    url.set_path(&format!("{path}/"));
    url
}

fn http_client(settings: &Settings, egress: &Egress) -> reqwest::Result<reqwest::Client> {
    // A redirect would carry the key to wherever it points.
    let builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(CALL_TIME);
    let builder = builder.tls_backend_preconfigured(rustls::ClientConfig::clone(&egress.tls.client()));
    let is_local = settings.base_url.as_ref().and_then(Url::host).is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    });
    match &settings.proxy {
        _ if is_local => builder.no_proxy(),
        Some(proxy) => builder.proxy(reqwest::Proxy::all(proxy)?.no_proxy(reqwest::NoProxy::from_env())),
        None => builder,
    }
    .build()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_and_the_address_pick_the_wire_format() {
        let cases = [
            ("gemini-2.5-flash", true, AdapterKind::Gemini),
            ("claude-sonnet-4-5", true, AdapterKind::Anthropic),
            ("gpt-5", false, AdapterKind::OpenAIResp),
            ("gpt-5", true, AdapterKind::OpenAI),
            ("deepseek-r1:8b", true, AdapterKind::OpenAI),
            ("llama3.2", false, AdapterKind::Ollama),
            ("OpenAI::gemini-pro", true, AdapterKind::OpenAI),
        ];
        for (name, has_own_address, kind) in cases {
            assert_eq!(adapter_for(name, has_own_address).unwrap().0, kind, "{name}");
        }
        assert!(adapter_for("nobody::model", false).is_err());
    }
}
