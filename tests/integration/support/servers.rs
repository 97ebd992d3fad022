//! Real servers: Redis and nginx.

use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::{Lectern, Port, eventually};

pub struct Server(Child);

impl Server {
    async fn start(command: &mut Command, port: &Port) -> Self {
        let server = Self(command.stdout(Stdio::null()).spawn().expect("it is missing; run `make test`"));
        eventually("the server listens", async || TcpStream::connect(port.address).is_ok()).await;
        server
    }

    pub async fn nginx(folder: &Path, configuration: &str, port: &Port) -> Self {
        let file = folder.join("nginx.conf");
        std::fs::write(&file, configuration).unwrap();
        let mut command = Command::new(which::which("nginx").unwrap_or("/usr/sbin/nginx".into()));
        command.args(["-e", "stderr", "-g", "daemon off; master_process off;", "-c"]).arg(file);
        Self::start(&mut command, port).await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Redis {
    server: Option<Server>,
    port: Port,
}

impl Redis {
    pub const PASSWORD: &str = "hunter2-of-redis";

    /// It does not run until it is started.
    pub fn new() -> Self {
        Self { server: None, port: Port::reserve() }
    }

    pub async fn start(&mut self) {
        self.server = None;
        let mut command = Command::new("redis-server");
        command.args(["--bind", "127.0.0.1", "--save", "", "--requirepass", Self::PASSWORD]);
        self.server =
            Some(Server::start(command.arg("--port").arg(self.port.address.port().to_string()), &self.port).await);
    }

    pub fn url(&self) -> String {
        format!("redis://:{}@{}", Self::PASSWORD, self.port.address)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.server.as_ref().unwrap().0), signal).unwrap();
    }

    pub fn ask<T: redis::FromRedisValue>(&self, words: &[&str]) -> T {
        let mut connection = redis::Client::open(self.url()).unwrap().get_connection().unwrap();
        redis::cmd(words[0]).arg(&words[1..]).query(&mut connection).unwrap()
    }
}

/// nginx with the shipped configuration, changed only in its addresses and its folder.
pub struct Proxy {
    pub base: String,
    _server: Server,
    _folder: TempDir,
    _port: Port,
}

impl Proxy {
    pub async fn before(replicas: &[Lectern; 2]) -> Self {
        let (folder, port) = (TempDir::new().unwrap(), Port::reserve());
        let configuration = include_str!("../../../docker/nginx.conf")
            .replace("/tmp/", &format!("{}/", folder.path().display()))
            .replace("listen 8080", &format!("listen {}", port.address))
            .replace("lectern-1:8080", &replicas[0].base["http://".len()..])
            .replace("lectern-2:8080", &replicas[1].base["http://".len()..]);
        let server = Server::nginx(folder.path(), &configuration, &port).await;
        Self { base: format!("http://{}", port.address), _server: server, _folder: folder, _port: port }
    }
}
