//! The one mapping from a failure to its HTTP status and Jina's error object.

use std::time::Duration;

use axum::response::{IntoResponse, Response};
use http::{HeaderValue, StatusCode, header};
use schemars::JsonSchema;
use serde::Serialize;

use super::envelope::{Envelope, event, to_json};
use crate::advice::Interface;
use crate::failure::{Failure, Fault};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Error")]
pub struct ErrorObject {
    data: (),
    /// The parameter at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'static str>,
    /// The HTTP status.
    code: u16,
    name: &'static str,
    status: u32,
    /// Says what to try next.
    message: String,
    readable_message: String,
    /// With a 429: the seconds to wait.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after_date: Option<String>,
}

impl From<&Failure> for ErrorObject {
    fn from(failure: &Failure) -> Self {
        let (fault, message) = (&failure.fault, failure.text(Interface::Http));
        let (status, name) = match fault {
            Fault::BadRequest(_) => (40001, "ParamValidationError"),
            Fault::KeyMissing => (40103, "AuthenticationRequiredError"),
            Fault::KeyWrong => (40102, "AuthenticationFailedError"),
            Fault::NotAllowed => (40301, "OperationNotAllowedError"),
            Fault::NotFound => (40401, "NotFoundError"),
            Fault::WrongMethod => (40501, "MethodNotAllowedError"),
            Fault::TooSlow => (40801, "RequestTimeoutError"),
            Fault::Changed => (40901, "PageChangedError"),
            Fault::Robots => (40902, "ResourcePolicyDenyError"),
            Fault::OverBudget => (40904, "BudgetExceededError"),
            Fault::TooLarge => (41302, "TargetFileTooLargeError"),
            Fault::Misdirected => (42101, "MisdirectedRequestError"),
            Fault::RateLimited(_) => (42903, "RateLimitTriggeredError"),
            Fault::Unreadable => (42206, "AssertionFailureError"),
            Fault::Forbidden => (45102, "SecurityCompromiseError"),
            Fault::Internal => (50001, "InternalServerError"),
            Fault::Provider => (50201, "UpstreamServiceFailureError"),
            Fault::NotConfigured => (50301, "ServiceNotConfiguredError"),
            Fault::Unavailable => (50303, "ServiceNodeResourceDrainError"),
        };
        let path = if let Fault::BadRequest(name) = fault { Some(*name) } else { None };
        let readable_message = format!("{name}{}: {message}", path.map(|path| format!("({path})")).unwrap_or_default());
        let retry_after = if let Fault::RateLimited(seconds) = fault { Some(*seconds) } else { None };
        let retry_after_date =
            retry_after.map(|seconds| format!("{:.3}", jiff::Timestamp::now() + Duration::from_secs(seconds)));
        Self {
            data: (),
            path,
            code: (status / 100) as u16,
            name,
            status,
            message,
            readable_message,
            retry_after,
            retry_after_date,
        }
    }
}

/// Only leaves the failure on the response. [`render`] writes it, once the caller's `Accept` is at hand.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        axum::Extension(self).into_response()
    }
}

pub fn render(failure: &Failure, envelope: Envelope) -> Response {
    let error = ErrorObject::from(failure);
    let mut response = envelope.respond(match envelope {
        Envelope::Json => to_json(&error),
        Envelope::Text => format!("{}\n", error.readable_message),
        Envelope::Events => event("error", &error),
    });
    *response.status_mut() = StatusCode::from_u16(error.code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    response.headers_mut().extend(match failure.fault {
        Fault::Unavailable => Some((header::RETRY_AFTER, HeaderValue::from(2))),
        Fault::RateLimited(seconds) => Some((header::RETRY_AFTER, seconds.into())),
        Fault::KeyMissing | Fault::KeyWrong => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
        _ => None,
    });
    response
}
