//! The settings that every command shares. Each is a flag and a `LECTERN_*` variable.

use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use clap::builder::FalseyValueParser;
use url::Url;

use crate::browser::{self, session::SessionBrowser};
use crate::egress::{self, Allowance, Domain, DomainLists, Egress, TlsError};
use crate::failure::{Failure, Fault};
use crate::limits::SessionQuota;
use crate::llm::{self, Model};
use crate::reader::{self, Reader, SharedCache};
use crate::search::Provider;
use crate::store::Store;
use crate::tools::{Policy, Toolbox, check_names};

/// A value that may be empty, as an unset line of `.env` is.
#[derive(Debug, Clone)]
pub struct Maybe<T>(pub Option<T>);

impl<T: FromStr> FromStr for Maybe<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose().map(Self)
    }
}

pub fn given<'a, T: Clone + 'a, C: FromIterator<T>>(values: impl IntoIterator<Item = &'a Maybe<T>>) -> C {
    values.into_iter().filter_map(|value| value.0.clone()).collect()
}

pub fn one<T: Clone>(value: &Option<Maybe<T>>) -> Option<T> {
    value.as_ref()?.0.clone()
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Private addresses that may be read: CIDRs or host[:port], comma-separated
    #[arg(long, env = "LECTERN_ALLOW_PRIVATE", value_delimiter = ',', value_name = "LIST")]
    allow_private: Vec<Maybe<Allowance>>,
    /// The only domains that pages, redirects and frames may be on; =host matches exactly
    #[arg(long, env = "LECTERN_ALLOWED_DOMAINS", value_delimiter = ',', value_name = "LIST")]
    allowed_domains: Vec<Maybe<Domain>>,
    /// Domains that no request may go to
    #[arg(long, env = "LECTERN_BLOCKED_DOMAINS", value_delimiter = ',', value_name = "LIST")]
    blocked_domains: Vec<Maybe<Domain>>,
    /// The proxy for all targets; else HTTPS_PROXY, HTTP_PROXY and NO_PROXY apply
    #[arg(long, env = "LECTERN_UPSTREAM_PROXY", value_name = "URL", hide_env_values = true)]
    upstream_proxy: Option<Maybe<String>>,
    /// A PEM file of more certificate authorities to trust
    #[arg(long, env = "LECTERN_EXTRA_CA", value_name = "FILE")]
    extra_ca: Option<Maybe<PathBuf>>,
    /// The Chrome or Chromium program; else it is looked for, the headless shell first
    #[arg(long, env = "LECTERN_CHROME", value_name = "FILE")]
    chrome: Option<Maybe<PathBuf>>,
    /// One more argument for Chrome; may repeat. In the variable, a line for each
    #[arg(long, env = "LECTERN_CHROME_ARG", value_delimiter = '\n', value_name = "ARG", allow_hyphen_values = true)]
    chrome_arg: Vec<Maybe<String>>,
    /// Show Chrome's window
    #[arg(long, env = "LECTERN_HEADFUL", value_parser = FalseyValueParser::new())]
    headful: bool,
    /// Turn off Chrome's sandbox, as it always is for root
    #[arg(long, env = "LECTERN_NO_SANDBOX", value_parser = FalseyValueParser::new())]
    pub no_sandbox: bool,
    /// Pages rendered at once
    #[arg(long, env = "LECTERN_CONCURRENCY", default_value_t = 8, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    concurrency: u16,
    /// Reads that may wait for the browser before one is refused
    #[arg(long, env = "LECTERN_QUEUE", default_value_t = 64, value_name = "N")]
    queue: u16,
    /// Give every read a new browser process, not a wiped tab that has read the same origin
    #[arg(long, env = "LECTERN_NO_TAB_REUSE", value_parser = FalseyValueParser::new())]
    no_tab_reuse: bool,
    /// Seconds after which the Chrome that reads is replaced; 0 for never
    #[arg(long, env = "LECTERN_CHROME_MAX_AGE", default_value_t = 3_600, value_name = "N")]
    chrome_max_age: u32,
    /// The memory at which it is replaced, in MiB; 0 for never
    #[arg(long, env = "LECTERN_CHROME_MAX_MIB", default_value_t = 2_048, value_name = "N")]
    chrome_max_mib: u32,
    /// Set by the command that has one.
    #[arg(skip)]
    pub store: Option<Arc<Store>>,
    /// How many keys share the sessions; set by the command that has keys.
    #[arg(skip)]
    pub key_count: usize,
    /// The memory for cached pages, in MiB
    #[arg(long, env = "LECTERN_CACHE_MIB", default_value_t = 256, value_name = "N")]
    cache_mib: u32,
    /// Let callers run their own JavaScript in pages
    #[arg(long, env = "LECTERN_ALLOW_EVALUATE", value_parser = FalseyValueParser::new())]
    allow_evaluate: bool,
    /// The only folder that browser_file_upload may take files from
    #[arg(long, env = "LECTERN_UPLOAD_DIR", value_name = "DIR")]
    upload_dir: Option<Maybe<PathBuf>>,
    /// Hide and refuse the tools that give a page input
    #[arg(long, env = "LECTERN_READ_ONLY", value_parser = FalseyValueParser::new())]
    read_only: bool,
    /// The only tools on offer: names, or `reader` for those that need no session
    #[arg(long, env = "LECTERN_TOOLS", value_delimiter = ',', value_name = "LIST")]
    tools: Vec<Maybe<String>>,
    /// Sessions, and their browsers, that may be open at once. Half are divided between the keys
    #[arg(long, env = "LECTERN_MAX_SESSIONS", default_value_t = 32, value_name = "N")]
    max_sessions: u16,
    /// Seconds without a call after which a session is closed
    #[arg(long, env = "LECTERN_SESSION_IDLE", default_value_t = 900, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    session_idle: u32,
    /// The language model: a name, or PROVIDER::NAME. With GOOGLE_API_KEY or GEMINI_API_KEY set, Gemini by default
    #[arg(long, env = "LECTERN_LLM_MODEL", value_name = "NAME")]
    llm_model: Option<Maybe<String>>,
    /// The model's server, such as http://localhost:11434/v1; else its provider's own
    #[arg(long, env = "LECTERN_LLM_BASE_URL", value_name = "URL", hide_env_values = true)]
    llm_base_url: Option<Maybe<Url>>,
    /// The model's key; else its provider's usual variable
    #[arg(long, env = "LECTERN_LLM_API_KEY", value_name = "KEY", hide_env_values = true)]
    llm_api_key: Option<Maybe<String>>,
    /// About how many tokens one request to the model may hold
    #[arg(long, env = "LECTERN_LLM_CONTEXT", default_value_t = 32_000, value_name = "N", value_parser = clap::value_parser!(u32).range(1_000..))]
    llm_context: u32,
    /// Put each model call's whole input and output in its step and span
    #[arg(long, env = "LECTERN_LLM_TRACE", value_parser = FalseyValueParser::new())]
    llm_trace: bool,
    /// A SearXNG instance with JSON output on
    #[arg(long, env = "LECTERN_SEARCH_URL", value_name = "URL", hide_env_values = true)]
    search_url: Option<Maybe<Url>>,
}

impl Settings {
    /// Whoever types an address on the command line means it, private or not.
    pub fn allow_host_of(&mut self, url: &Url) {
        self.allow_private.push(Maybe(url.host().map(|host| Allowance::Host(host.to_owned(), None))));
    }

    fn model_settings(&self) -> llm::Settings {
        llm::Settings {
            model: one(&self.llm_model),
            base_url: one(&self.llm_base_url),
            api_key: one(&self.llm_api_key),
            proxy: one(&self.upstream_proxy),
            context_tokens: self.llm_context as usize,
            records_content: self.llm_trace,
        }
    }

    /// `spares` is how many browser contexts are kept ready.
    pub fn toolbox(&self, spares: usize) -> Result<Arc<Toolbox>, Failure> {
        // Parsed here, since clap's message would repeat the password.
        let upstream_proxy = one(&self.upstream_proxy).map(|proxy| proxy.parse()).transpose();
        let network = egress::Settings {
            allow_private: given(&self.allow_private),
            domains: DomainLists { allowed: given(&self.allowed_domains), blocked: given(&self.blocked_domains) },
            upstream_proxy: upstream_proxy
                .map_err(|why| Fault::BadRequest("upstream-proxy").because(format!("For --upstream-proxy, {why}.")))?,
            extra_ca: one(&self.extra_ca),
        };
        let browser = browser::Settings {
            program: one(&self.chrome),
            arguments: given(&self.chrome_arg),
            headful: self.headful,
            no_sandbox: self.no_sandbox,
            concurrency: self.concurrency.into(),
            queue: self.queue.into(),
            spares,
            reuses_tabs: !self.no_tab_reuse,
            max_age: (self.chrome_max_age > 0).then(|| Duration::from_secs(self.chrome_max_age.into())),
            max_bytes: (self.chrome_max_mib > 0).then(|| u64::from(self.chrome_max_mib) << 20),
        };
        let reach = format!("{:?}", (&network.allow_private, &network.domains));
        let shared = self.store.clone().map(|store| SharedCache { store, reach });
        let bad_ca = |error: TlsError| Fault::BadRequest("extra-ca").because(error.to_string());
        let search = one(&self.search_url).map(|url| Provider::new(url, &network)).transpose().map_err(bad_ca)?;
        let egress = Egress::new(network).map_err(bad_ca)?;
        let (quota, allow_evaluate) =
            (|| SessionQuota::new(self.max_sessions.into(), self.key_count), self.allow_evaluate);
        let tools: Vec<String> = given(&self.tools);
        check_names("tools", &tools)?;
        Ok(Arc::new(Toolbox {
            llm: Model::choose(self.model_settings(), egress.clone()).map(Arc::new),
            browser: SessionBrowser::new(browser.clone(), egress.clone(), quota()),
            reader: Reader::new(
                reader::Settings { browser, cache_bytes: u64::from(self.cache_mib) << 20, allow_evaluate, shared },
                egress,
            ),
            policy: Policy::default().narrowed(self.read_only, Some(&*tools).filter(|tools| !tools.is_empty())),
            upload_dir: one(&self.upload_dir),
            session_idle: Duration::from_secs(self.session_idle.into()),
            search,
            allow_evaluate,
            session_quota: quota(),
        }))
    }
}
