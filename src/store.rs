//! Redis or Valkey, shared by replicas. It is optional: while it is unreachable, every call is an immediate miss.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, FromRedisValue, Pipeline, RedisError, ServerErrorKind, pipe};

use crate::metrics;
use crate::sync::Locked;

const TIMEOUT: Duration = Duration::from_secs(1);
const CHECK_EVERY: Duration = Duration::from_secs(1);

/// It does not repeat the URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
#[error("--redis-url is not valid. Write it as redis://[user:password@]host[:port][/database], or rediss:// for TLS.")]
pub struct BadUrl;

pub struct Store {
    client: Client,
    connection: Mutex<Option<MultiplexedConnection>>,
}

/// What a key stands for may be secret, so only its digest is sent.
pub fn key(kind: &str, what: impl AsRef<[u8]>) -> String {
    format!("lectern:{kind}:{}", crate::text::sha256(what.as_ref()))
}

impl Store {
    /// Tries to connect once, and from then on whenever the connection is lost.
    pub async fn open(url: &str) -> Result<Arc<Self>, BadUrl> {
        crate::egress::crypto().as_ref().clone().install_default().ok();
        let store = Arc::new(Self { client: Client::open(url).map_err(|_| BadUrl)?, connection: Mutex::default() });
        let failure = store.connect().await.err();
        tokio::spawn(keep_connected(Arc::downgrade(&store), failure));
        Ok(store)
    }

    pub fn is_connected(&self) -> bool {
        self.connection.locked().is_some()
    }

    pub async fn get(&self, key: &str) -> Option<Vec<u8>> {
        self.run::<(Option<Vec<u8>>,)>(pipe().get(key)).await?.0
    }

    pub async fn put(&self, key: &str, value: &[u8], life: Duration) {
        self.run::<()>(pipe().set_ex(key, value, life.as_secs())).await;
    }

    /// Gives an entry a new life, and says whether there was one.
    pub async fn renew(&self, key: &str, life: Duration) -> Option<bool> {
        self.run::<(bool,)>(pipe().expire(key, life.as_secs().cast_signed())).await.map(|(was_there,)| was_there)
    }

    /// Adds one to a counter that lasts for `window`. Returns the count and the time that it has left.
    pub async fn count(&self, key: &str, window: Duration) -> Option<(u64, Duration)> {
        let mut commands = pipe();
        commands.atomic().cmd("SET").arg(key).arg(0).arg("NX").arg("EX").arg(window.as_secs()).ignore();
        let (count, milliseconds) = self.run(commands.incr(key, 1).pttl(key)).await?;
        Some((count, Duration::from_millis(milliseconds)))
    }

    async fn connect(&self) -> Result<(), RedisError> {
        let config =
            AsyncConnectionConfig::new().set_connection_timeout(Some(TIMEOUT)).set_response_timeout(Some(TIMEOUT));
        let mut connection = self.client.get_multiplexed_async_connection_with_config(&config).await?;
        redis::cmd("PING").exec_async(&mut connection).await?;
        *self.connection.locked() = Some(connection);
        Ok(())
    }

    async fn run<T: FromRedisValue>(&self, commands: &Pipeline) -> Option<T> {
        let mut connection = self.connection.locked().clone()?;
        let error = match commands.query_async(&mut connection).await {
            Ok(answer) => return Some(answer),
            Err(error) => error,
        };
        metrics::store_failure();
        // A server that is full still answers reads. One that has become a follower must be looked for again.
        let is_lost = error.is_io_error() || error.is_unrecoverable_error() || is_read_only(&error);
        if is_lost && self.connection.locked().take().is_some() {
            warn(&error);
        }
        None
    }
}

fn is_read_only(error: &RedisError) -> bool {
    let replies = error.clone().into_server_errors().unwrap_or_default();
    replies.iter().any(|(_, reply)| reply.kind() == Some(ServerErrorKind::ReadOnly))
}

/// Only the kind is logged, since a server's message may quote the command that held the password.
fn warn(error: &RedisError) {
    tracing::warn!(cause = error.category(), "Redis is away; reads go on without it. Check it and --redis-url");
}

async fn keep_connected(store: Weak<Store>, first_failure: Option<RedisError>) {
    tokio::time::sleep(CHECK_EVERY).await;
    first_failure.iter().for_each(warn);
    while let Some(store) = store.upgrade() {
        if store.is_connected() {
            store.run::<()>(pipe().cmd("PING")).await;
        } else if store.connect().await.is_ok() {
            tracing::info!("Redis is back");
        }
        tokio::time::sleep(CHECK_EVERY).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_follower_is_known_by_its_error_code() {
        let error = |reply: &str| redis::parse_redis_value(reply.as_bytes()).unwrap().extract_error().unwrap_err();
        assert!(is_read_only(&error("-READONLY You can't write against a read only replica.\r\n")));
        assert!(!is_read_only(&error("-ERR unknown command 'ReadOnly'\r\n")));
    }
}
