//! A port that stays a test's own while nothing listens on it.

use std::net::{Ipv4Addr, SocketAddr};

use tokio::net::TcpSocket;

/// A port that is merely free soon goes to another test's site or browser gateway, which then answers in our place.
pub struct Port {
    pub address: SocketAddr,
    _held: Option<TcpSocket>,
}

impl Port {
    /// Connections are refused until a server is told to listen here.
    pub fn reserve() -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.set_reuseaddr(true).unwrap();
        socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        // Only Linux lets a server bind beside a socket that is not listening.
        Self { address: socket.local_addr().unwrap(), _held: cfg!(target_os = "linux").then_some(socket) }
    }
}
