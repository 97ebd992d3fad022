//! Which addresses are public, and which private ones the operator has allowed. No sockets here.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::str::FromStr;
use std::sync::LazyLock;

use ipnet::IpNet;
use url::Host;

/// IANA's special-purpose ranges that are not globally reachable, multicast, and Azure's host agent.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let ranges = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12
        192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
        ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 3fff::/20";
    ranges.split_whitespace().map(|range| range.parse().expect("the range is valid")).collect()
});

pub fn is_public(address: IpAddr) -> bool {
    let address = match address {
        IpAddr::V6(v6) => carried_v4(v6).map_or(address, IpAddr::V4),
        v4 => v4,
    };
    !NOT_PUBLIC.iter().any(|range| range.contains(&address))
}

/// The IPv4 address that a mapped, NAT64 or 6to4 address leads to.
fn carried_v4(address: Ipv6Addr) -> Option<Ipv4Addr> {
    let join = |high: u16, low: u16| Ipv4Addr::from(u32::from(high) << 16 | u32::from(low));
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            Some(join(high, low))
        }
        _ => None,
    }
}

/// One entry of `--allow-private`.
#[derive(Debug, Clone, PartialEq)]
pub enum Allowance {
    Range(IpNet),
    Host(Host, Option<u16>),
}

#[derive(Debug, thiserror::Error)]
#[error("write a CIDR such as 10.0.0.0/8, or host[:port] such as localhost:3000")]
pub struct BadAllowance;

impl FromStr for Allowance {
    type Err = BadAllowance;

    fn from_str(text: &str) -> Result<Self, BadAllowance> {
        let text = text.trim();
        if let Ok(range) = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)) {
            return Ok(Self::Range(range));
        }
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().map_err(|_| BadAllowance)?)),
            None => (text, None),
        };
        Ok(Self::Host(Host::parse(host).map_err(|_| BadAllowance)?, port))
    }
}

impl Allowance {
    /// Whether this lets `host`, which resolved to `address`, be read on `port`.
    pub fn covers(&self, host: &Host, address: IpAddr, port: u16) -> bool {
        match self {
            Self::Range(range) => range.contains(&address),
            Self::Host(allowed, only_port) => {
                let is_same = match allowed {
                    Host::Domain(_) => allowed == host,
                    Host::Ipv4(allowed) => address == *allowed,
                    Host::Ipv6(allowed) => address == *allowed,
                };
                is_same && only_port.is_none_or(|only| only == port)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_end_where_they_should() {
        let private =
            "0.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.2 169.254.169.254 172.16.0.0 172.31.255.255
            192.168.0.1 198.19.255.255 224.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:10.0.0.1 64:ff9b::a9fe:a9fe
            64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1";
        let public = "1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.20.0.0
            223.255.255.255 ::ffff:1.1.1.1 64:ff9b::101:101 2002:101:101:: 2606:4700::1111 2001:4860::1";
        for (addresses, expected) in [(private, false), (public, true)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[test]
    fn an_allowance_covers_only_what_it_names() {
        let covers = |entry: &str, host: &str, address: &str, port| {
            entry.parse::<Allowance>().unwrap().covers(&Host::parse(host).unwrap(), address.parse().unwrap(), port)
        };
        assert!(covers("10.0.0.0/8", "wiki", "10.1.2.3", 80));
        assert!(covers("Wiki:8080", "wiki", "10.1.2.3", 8080));
        assert!(covers("[::1]:3000", "localhost", "::1", 3000));
        assert!(!covers("wiki:8080", "wiki", "10.1.2.3", 22));
        assert!(!covers("wiki", "other", "10.1.2.3", 80));
        assert!(!covers("127.0.0.1", "127.0.0.2", "127.0.0.2", 80));
        assert!("http://wiki/".parse::<Allowance>().is_err());
    }
}
