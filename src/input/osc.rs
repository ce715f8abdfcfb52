//! Reads OSC 1.0 in place.
//!
//! `rosc` recurses without limit, so one datagram of nested bundles could overflow the stack and end the broadcast.
//! The tests use it as the independent encoder.

const MAX_NESTING: u32 = 16;
const BUNDLE_HEADER_BYTES: usize = 16;

/// A message whose arguments are taken from the front.
pub struct Message<'a> {
    pub address: &'a [u8],
    types: &'a [u8],
    arguments: &'a [u8],
}

/// `None` if the data is broken or `visit` refuses a message.
pub fn for_each_message(packet: &[u8], visit: &mut impl FnMut(Message) -> Option<()>) -> Option<()> {
    walk(packet, MAX_NESTING, visit)
}

fn walk(packet: &[u8], depth_left: u32, visit: &mut impl FnMut(Message) -> Option<()>) -> Option<()> {
    if !packet.starts_with(b"#bundle\0") {
        let (address, rest) = padded_text(packet)?;
        // Old senders leave out the type string of a message that has no arguments.
        let (types, arguments) = if rest.is_empty() { (&b","[..], rest) } else { padded_text(rest)? };
        return visit(Message { address, types: types.strip_prefix(b",")?, arguments });
    }
    let mut elements = packet.get(BUNDLE_HEADER_BYTES..)?;
    while !elements.is_empty() {
        let (size, rest) = elements.split_first_chunk()?;
        let (element, rest) = rest.split_at_checked(u32::from_be_bytes(*size) as usize)?;
        walk(element, depth_left.checked_sub(1)?, visit)?;
        elements = rest;
    }
    Some(())
}

fn padded_text(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = bytes.iter().position(|byte| *byte == 0)?;
    Some((&bytes[..length], bytes.get((length + 1).next_multiple_of(4)..)?))
}

impl<'a> Message<'a> {
    pub fn text(&mut self) -> Option<&'a str> {
        self.types = self.types.strip_prefix(b"s")?;
        let (text, rest) = padded_text(self.arguments)?;
        self.arguments = rest;
        std::str::from_utf8(text).ok()
    }

    pub fn floats<const COUNT: usize>(&mut self) -> Option<[f32; COUNT]> {
        Some(self.words(b'f')?.map(f32::from_be_bytes))
    }

    pub fn integers<const COUNT: usize>(&mut self) -> Option<[i32; COUNT]> {
        Some(self.words(b'i')?.map(i32::from_be_bytes))
    }

    fn words<const COUNT: usize>(&mut self, type_tag: u8) -> Option<[[u8; 4]; COUNT]> {
        self.types = self.types.strip_prefix(&[type_tag; COUNT])?;
        let words = *self.arguments.as_chunks().0.first_chunk()?;
        self.arguments = &self.arguments[COUNT * 4..];
        Some(words)
    }
}
