//! Which senders are listened to, and which addresses this PC has.

use std::net::{IpAddr, Ipv4Addr, SocketAddrV4};

const VTUBE_STUDIO_PORT: u16 = 21412;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SenderRule {
    /// Nothing is typed: this PC and the local network.
    Local,
    /// The port is where VTube Studio takes requests; senders are told apart by IP address alone.
    Only(SocketAddrV4),
}

impl SenderRule {
    /// `None` if the text is not one device's address.
    pub fn from_typed(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.is_empty() {
            return Some(Self::Local);
        }
        let address: SocketAddrV4 =
            text.parse().or(text.parse().map(|ip| SocketAddrV4::new(ip, VTUBE_STUDIO_PORT))).ok()?;
        let ip = address.ip();
        (!ip.is_unspecified() && !ip.is_broadcast() && !ip.is_multicast()).then_some(Self::Only(address))
    }

    pub fn admits(self, sender: Ipv4Addr) -> bool {
        match self {
            Self::Local => sender.is_private() || sender.is_link_local() || sender.is_loopback(),
            Self::Only(typed) => *typed.ip() == sender,
        }
    }
}

/// The addresses that a phone could send to, the likeliest first.
pub fn of_this_pc() -> Vec<Ipv4Addr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let mut addresses: Vec<_> = interfaces
        .iter()
        .filter_map(|interface| match interface.ip() {
            IpAddr::V4(ip) if ip.is_private() || ip.is_link_local() => Some(ip),
            _ => None,
        })
        .collect();
    // Home routers hand out 192.168 or 10; 172 is mostly a virtual machine's adapter.
    addresses.sort_by_key(|ip| [192, 10, 172].iter().position(|first| *first == ip.octets()[0]).unwrap_or(3));
    addresses
}
