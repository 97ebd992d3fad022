//! Everything that `/metrics` reports. Until [`install`] has run, recording does nothing.

use std::sync::OnceLock;
use std::time::Duration;

use metrics::counter;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

const SECONDS: [f64; 14] = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 180.0];
/// Samples pile up until they are counted into buckets, which must not depend on anyone scraping.
const UPKEEP_EVERY: Duration = Duration::from_secs(2);

static RECORDER: OnceLock<PrometheusHandle> = OnceLock::new();

pub fn install() {
    let Ok(recorder) = PrometheusBuilder::new().set_buckets(&SECONDS).and_then(PrometheusBuilder::install_recorder)
    else {
        return;
    };
    let recorder = RECORDER.get_or_init(|| recorder);
    model_tokens(0, 0);
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(UPKEEP_EVERY).await;
            recorder.run_upkeep();
        }
    });
}

pub fn render() -> String {
    RECORDER.get().map(PrometheusHandle::render).unwrap_or_default()
}

/// Counts one call of a language model.
pub fn model_tokens(input: u64, output: u64) {
    counter!("lectern_model_tokens_total", "direction" => "input").increment(input);
    counter!("lectern_model_tokens_total", "direction" => "output").increment(output);
}
