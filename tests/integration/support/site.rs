//! A web site on loopback that remembers what it was asked.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::response::{Html, IntoResponse};
use axum::routing::{MethodRouter, any};
use http::HeaderMap;
use tokio::net::TcpListener;

pub struct Site {
    pub base: String,
    pub port: u16,
    requests: Arc<Mutex<Vec<(String, HeaderMap)>>>,
}

pub fn page(html: impl Into<String>) -> MethodRouter {
    slowly(0, Html(format!("<!doctype html>{}", html.into())))
}

pub fn slowly(milliseconds: u64, answer: impl IntoResponse + Clone + Send + Sync + 'static) -> MethodRouter {
    any(async move || {
        tokio::time::sleep(Duration::from_millis(milliseconds)).await;
        answer
    })
}

impl Site {
    pub async fn of(routes: impl IntoIterator<Item = (&str, MethodRouter)>) -> Self {
        Self::at("127.0.0.1", routes).await
    }

    pub async fn with_page(html: impl Into<String>) -> Self {
        Self::of([("/", page(html))]).await
    }

    pub async fn at(address: &str, routes: impl IntoIterator<Item = (&str, MethodRouter)>) -> Self {
        let listener = TcpListener::bind((address, 0)).await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let router = routes.into_iter().fold(Router::new(), |router, (path, route)| router.route(path, route));
        let router = router.layer(axum::middleware::map_request(move |request: Request| {
            log.lock().unwrap().push((request.uri().to_string(), request.headers().clone()));
            async { request }
        }));
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { base: format!("http://{address}:{port}"), port, requests }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base)
    }

    /// Each request's path and query, in order.
    pub fn asked(&self) -> Vec<String> {
        self.requests.lock().unwrap().iter().map(|(path, _)| path.clone()).collect()
    }

    pub fn hits(&self, path: &str) -> usize {
        self.asked().iter().filter(|asked| *asked == path).count()
    }

    /// A header of the last request for `path`; empty if it had none.
    pub fn header(&self, path: &str, name: &str) -> String {
        let requests = self.requests.lock().unwrap();
        let (_, headers) =
            requests.iter().rfind(|(asked, _)| asked == path).unwrap_or_else(|| panic!("{path} was not requested"));
        headers.get(name).map_or("", |value| value.to_str().unwrap()).to_owned()
    }
}
