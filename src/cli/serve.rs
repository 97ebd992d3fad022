//! `lectern serve`.

use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use clap::builder::FalseyValueParser;
use futures_util::FutureExt;
use http::HeaderValue;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::settings::{Maybe, Settings, given, one};
use super::terminal::{internal, stop_signal};
use crate::api::{self, Access, Limits};
use crate::failure::{Failure, Fault};
use crate::limits::{Quota, Quotas};
use crate::store::Store;
use crate::{metrics, replica};

const SPARE_CONTEXTS: usize = 2;

#[derive(Args)]
pub struct Serve {
    /// The address to listen on. Any but loopback needs --api-keys or --no-auth
    #[arg(long, env = "LECTERN_LISTEN", default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    listen: String,
    /// Bearer keys that callers must send, comma-separated
    #[arg(long, env = "LECTERN_API_KEYS", value_delimiter = ',', value_name = "LIST", hide_env_values = true)]
    api_keys: Vec<Maybe<String>>,
    /// Listen beyond loopback with no keys
    #[arg(long, env = "LECTERN_NO_AUTH", value_parser = FalseyValueParser::new())]
    no_auth: bool,
    /// With no keys, the Host names to accept beside localhost and addresses
    #[arg(long, env = "LECTERN_ALLOWED_HOSTS", value_delimiter = ',', value_name = "LIST")]
    allowed_hosts: Vec<Maybe<String>>,
    /// Origins whose web pages may call the service, or *
    #[arg(long, env = "LECTERN_CORS_ORIGINS", value_delimiter = ',', value_name = "LIST")]
    cors_origins: Vec<Maybe<HeaderValue>>,
    /// This replica's name in the ids that it gives out; by default $HOSTNAME
    #[arg(long, env = "LECTERN_REPLICA", value_name = "NAME")]
    replica: Option<Maybe<replica::Name>>,
    /// Redis or Valkey, through which replicas share the cache, cursors and rate limits
    #[arg(long, env = "LECTERN_REDIS_URL", value_name = "URL", hide_env_values = true)]
    redis_url: Option<Maybe<String>>,
    /// Requests, and pages of a crawl, that each key may have in a minute; 0 for no limit
    #[arg(long, env = "LECTERN_RATE_LIMIT", default_value_t = 0, value_name = "N")]
    rate_limit: u32,
    /// Requests that each key may have under way at once; 0 for no limit
    #[arg(long, env = "LECTERN_KEY_CONCURRENCY", default_value_t = 0, value_name = "N")]
    key_concurrency: u16,
    /// Seconds in which a request's body must arrive
    #[arg(long, env = "LECTERN_UPLOAD_TIME", default_value_t = 120, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    upload_time: u32,
    #[command(flatten)]
    settings: Settings,
}

impl Serve {
    pub async fn run(mut self) -> Result<ExitCode, Failure> {
        let stop = stop_signal()?;
        metrics::install();
        if let Some(name) = one(&self.replica) {
            name.adopt();
        }
        let access = Access {
            keys: given(&self.api_keys),
            hosts: given(&self.allowed_hosts),
            origins: given(&self.cors_origins),
        };
        let listener = self.bind(!access.keys.is_empty()).await?;
        let address = listener.local_addr().map_err(internal)?;
        if let Some(url) = one(&self.redis_url) {
            let store = Store::open(&url).await.map_err(|why| Fault::BadRequest("redis-url").because(why.to_string()));
            self.settings.store = Some(store?);
        }
        let quota = Quota { per_minute: self.rate_limit, at_once: self.key_concurrency };
        let limits = Limits {
            quotas: Quotas::new(quota, &access.keys, self.settings.store.clone()),
            upload_time: Duration::from_secs(self.upload_time.into()),
        };
        self.settings.key_count = access.keys.len();
        let toolbox = self.settings.toolbox(SPARE_CONTEXTS)?;
        let reader = toolbox.reader.clone();
        reader.loader.egress.reserve_port(address.port());
        tracing::info!(url = format!("http://{address}"), "listening");

        let browser = reader.loader.browser.clone();
        tokio::spawn(async move {
            match browser.ready().await {
                Ok(version) => tracing::info!(version, "Chrome is ready"),
                Err(error) => tracing::warn!("Pages cannot be rendered. {error}"),
            }
        });
        // The first caller should not wait for the tokenizer's tables.
        tokio::task::spawn_blocking(|| crate::paging::tokens("ready"));
        let stopping = CancellationToken::new();
        let router = api::router(toolbox.clone(), access, limits, stopping.clone());
        api::serve(listener, router, stop.map(|()| stopping.cancel())).await;
        toolbox.stop().await;
        Ok(ExitCode::SUCCESS)
    }

    async fn bind(&self, has_keys: bool) -> Result<TcpListener, Failure> {
        let refuse =
            |why: String| Fault::BadRequest("listen").because(format!("Cannot listen on {}: {why}.", self.listen));
        let failed = |error| refuse(format!("{error}. Give --listen a free host:port"));
        let addresses: Vec<_> = tokio::net::lookup_host(&self.listen).await.map_err(failed)?.collect();
        if !has_keys && !self.no_auth && addresses.iter().any(|address| !address.ip().is_loopback()) {
            return Err(refuse(
                "other machines could use the service. Set --api-keys, or accept that with --no-auth".into(),
            ));
        }
        TcpListener::bind(&*addresses).await.map_err(failed)
    }
}
