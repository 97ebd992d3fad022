//! Tries a busy provider again, after the time that it asks for.

use std::time::Duration;

use genai::Error::WebModelCall;
use genai::webc::Error::{Reqwest, ResponseFailedStatus};

use crate::text::pattern;

const MAX_RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// If a provider asks for a longer wait, the call fails instead.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub async fn with_backoff<T, F: Future<Output = genai::Result<T>>>(call: impl Fn() -> F) -> genai::Result<T> {
    let mut retries = 0;
    loop {
        let outcome = call().await;
        let pause = outcome.as_ref().err().and_then(|error| pause_after(error, FIRST_PAUSE * 2_u32.pow(retries)));
        match pause.filter(|pause| retries < MAX_RETRIES && *pause <= LONGEST_PAUSE) {
            Some(pause) => tokio::time::sleep(pause).await,
            None => return outcome,
        }
        retries += 1;
    }
}

/// `None` if trying again cannot help.
fn pause_after(error: &genai::Error, usual: Duration) -> Option<Duration> {
    match error {
        WebModelCall { webc_error: ResponseFailedStatus { status, body, headers }, .. } => {
            let header = |name: &str| headers.get(name)?.to_str().ok();
            let number = |name| header(name)?.trim().parse::<f64>().ok();
            let until_date = || {
                let date = jiff::fmt::rfc2822::parse(header("retry-after")?).ok()?;
                Some(date.timestamp().duration_since(jiff::Timestamp::now()).as_secs_f64().max(0.0))
            };
            // Gemini gives the delay in the body, not in a header.
            let in_body = || pattern!(r#""retryDelay":\s*"([\d.]+)s""#).captures(body)?[1].parse().ok();
            let asked = number("retry-after-ms")
                .map(|ms| ms / 1e3)
                .or_else(|| number("retry-after"))
                .or_else(until_date)
                .or_else(in_body);
            let is_busy = status.is_server_error() || (status.as_u16() == 429 && !body.contains("insufficient_quota"));
            is_busy.then(|| asked.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or(usual))
        }
        WebModelCall { webc_error: Reqwest(error), .. } => {
            (!error.is_timeout() && !error.is_builder()).then_some(usual)
        }
        _ => None,
    }
}
