//! What the phone apps must be sent before they stream.

use super::address::SenderRule;
use crate::input::formats::Protocol;
use std::net::SocketAddrV4;

const IFACIALMOCAP: (&str, u16) = ("iFacialMocap_sahuasouryya9218sauhuiayeta91555dy3719", 49983);
const FACEMOTION3D: (&str, u16) = ("FACEMOTION3D_OtherStreaming", 49993);
const VTUBE_STUDIO_START: &str = r#"{"messageType":"iOSTrackingDataRequest""#;

/// What to send once a second. Nothing is sent unless the user typed an address, and then only to it.
/// We do not know which app runs there, so each is asked until one answers.
pub fn requests(rule: SenderRule, streaming: Option<Protocol>, our_port: u16) -> Vec<(String, SocketAddrV4)> {
    let SenderRule::Only(typed) = rule else { return Vec::new() };
    let to_app = |(text, port): (&str, u16)| (text.to_owned(), SocketAddrV4::new(*typed.ip(), port));
    let keep_alive = format!(r#"{VTUBE_STUDIO_START},"time":5,"sentBy":"Ceetuber Avatar","ports":[{our_port}]}}"#);
    match streaming.map(Protocol::wire_format) {
        None => vec![to_app(IFACIALMOCAP), to_app(FACEMOTION3D), (keep_alive, typed)],
        Some(Protocol::VTubeStudio) => vec![(keep_alive, typed)],
        Some(_) => Vec::new(),
    }
}

/// Our own requests come back to us when the typed address is this PC's.
pub fn is_request(datagram: &[u8]) -> bool {
    [IFACIALMOCAP.0, FACEMOTION3D.0, VTUBE_STUDIO_START].iter().any(|text| datagram.starts_with(text.as_bytes()))
}
