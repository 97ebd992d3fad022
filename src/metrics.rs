//! Everything that `/metrics` reports. Until [`install`] has run, recording does nothing.

use std::sync::OnceLock;
use std::time::Duration;

use metrics::{Counter, Gauge, Histogram, counter, gauge, histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use serde::Serialize;

use crate::failure::Fault;

const SECONDS: [f64; 14] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 180.0];
/// Samples pile up until they are counted into buckets, which must not depend on anyone scraping.
const UPKEEP_EVERY: Duration = Duration::from_secs(2);

const CHROME_RESTARTS: &str = "lectern_chrome_restarts_total";

static RECORDER: OnceLock<PrometheusHandle> = OnceLock::new();

pub fn install() {
    let Ok(recorder) = PrometheusBuilder::new().set_buckets(&SECONDS).and_then(PrometheusBuilder::install_recorder)
    else {
        return;
    };
    let recorder = RECORDER.get_or_init(|| recorder);
    // A series that appears only with its first event hides that event from `rate`.
    model_tokens(0, 0);
    for cause in ["stopped", "age", "memory"] {
        counter!(CHROME_RESTARTS, "cause" => cause).increment(0);
    }
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(UPKEEP_EVERY).await;
            recorder.run_upkeep();
        }
    });
}

/// What is looked up when somebody asks, rather than counted as it happens.
pub struct Levels {
    pub cache_bytes: u64,
    pub sessions: usize,
    pub session_browsers: usize,
    pub is_store_connected: Option<bool>,
}

pub fn render(levels: &Levels) -> String {
    gauge!("lectern_cache_bytes").set(levels.cache_bytes as f64);
    gauge!("lectern_sessions").set(levels.sessions as f64);
    gauge!("lectern_session_browsers").set(levels.session_browsers as f64);
    if let Some(is_connected) = levels.is_store_connected {
        gauge!("lectern_redis_connected").set(u8::from(is_connected));
    }
    RECORDER.get().map(PrometheusHandle::render).unwrap_or_default()
}

/// Counts one call of a language model.
pub fn model_tokens(input: u64, output: u64) {
    counter!("lectern_model_tokens_total", "direction" => "input").increment(input);
    counter!("lectern_model_tokens_total", "direction" => "output").increment(output);
}

/// `route` is a pattern of ours, never a path, so the series are few.
pub fn request(route: &str, status: u16, time: Duration) {
    histogram!("lectern_request_seconds", "route" => route.to_owned(), "status" => status.to_string()).record(time);
}

pub fn read(engine: impl Serialize, verdict: impl Serialize, from_cache: bool, stages: &[(&'static str, Duration)]) {
    let (engine, cache) = (label(engine), if from_cache { "hit" } else { "miss" });
    for (stage, time) in stages.iter().filter(|_| !from_cache) {
        histogram!("lectern_read_seconds", "stage" => *stage, "engine" => engine.clone()).record(*time);
    }
    counter!("lectern_reads_total", "engine" => engine, "verdict" => label(verdict), "cache" => cache).increment(1);
}

/// As JSON spells it.
fn label(value: impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

pub fn failed_read(fault: Fault) {
    let name: String = format!("{fault:?}").chars().take_while(char::is_ascii_alphabetic).collect();
    counter!("lectern_read_failures_total", "fault" => name).increment(1);
}

pub fn revalidation(is_unchanged: bool) {
    counter!("lectern_cache_revalidations_total", "page" => if is_unchanged { "unchanged" } else { "changed" })
        .increment(1);
}

pub fn store_failure() {
    counter!("lectern_redis_failures_total").increment(1);
}

pub fn chrome_restart(cause: &'static str) {
    counter!(CHROME_RESTARTS, "cause" => cause).increment(1);
}

pub fn tab_taken(is_used: bool) {
    counter!("lectern_tabs_total", "tab" => if is_used { "reused" } else { "new" }).increment(1);
}

pub fn renderer_ended() {
    counter!("lectern_renderers_ended_total").increment(1);
}

pub struct Queue {
    running: Gauge,
    waiting: Gauge,
    wait: Histogram,
    refusals: Counter,
}

impl Queue {
    pub fn named(name: &'static str) -> Self {
        Self {
            running: gauge!("lectern_queue_running", "queue" => name),
            waiting: gauge!("lectern_queue_waiting", "queue" => name),
            wait: histogram!("lectern_queue_wait_seconds", "queue" => name),
            refusals: counter!("lectern_queue_refusals_total", "queue" => name),
        }
    }

    pub fn show(&self, running: usize, waiting: usize) {
        self.running.set(running as f64);
        self.waiting.set(waiting as f64);
    }

    pub fn waited(&self, time: Duration, is_refused: bool) {
        if is_refused { self.refusals.increment(1) } else { self.wait.record(time) }
    }
}
