//! A custom operator's options: a FlexBuffer map of numbers and lists of them.
//!
//! The `flexbuffers` crate panics on a damaged offset, so this much is read here.

const FLOAT: u8 = 3;

#[derive(Clone, Copy)]
pub struct Value<'a> {
    bytes: &'a [u8],
    at: usize,
    width: usize,
    /// Its type, and in the lowest two bits the width of what it points to.
    tag: u8,
}

impl<'a> Value<'a> {
    pub fn root(bytes: &'a [u8]) -> Option<Self> {
        let &[ref rest @ .., tag, width] = bytes else { return None };
        Some(Self { bytes, at: rest.len().checked_sub(width.into())?, width: width.into(), tag })
    }

    pub fn whole_number(self) -> Option<usize> {
        let mut number = [0; size_of::<usize>()];
        number.get_mut(..self.width)?.copy_from_slice(self.bytes.get(self.at..)?.get(..self.width)?);
        Some(usize::from_le_bytes(number))
    }

    pub fn number(self) -> Option<f32> {
        let bits = self.whole_number()?;
        Some(match (self.tag >> 2, self.width) {
            (FLOAT, 4) => f32::from_bits(bits as u32),
            (FLOAT, _) => f64::from_bits(bits as u64) as f32,
            _ => bits as f32,
        })
    }

    /// The first element of what it points to. Offsets count backwards.
    fn target(self, width: usize) -> Option<Self> {
        Some(Self { at: self.at.checked_sub(self.whole_number()?)?, width, ..self })
    }

    /// So many elements on. A list's length and a map's keys lie before the first.
    fn step(self, elements: isize) -> Option<Self> {
        Some(Self { at: self.at.checked_add_signed(elements.checked_mul(self.width as isize)?)?, ..self })
    }

    pub fn elements(self) -> Option<Vec<Self>> {
        let first = self.target(1 << (self.tag & 3))?;
        let count = u8::try_from(first.step(-1)?.whole_number()?).ok()?;
        (0..count).map(|index| first.step(index.into())).collect()
    }

    pub fn get(self, key: &str) -> Option<Self> {
        let values = self.elements()?;
        let first = *values.first()?;
        let keys = first.step(-3)?.target(first.step(-2)?.whole_number()?.min(8))?;
        for (index, value) in values.iter().enumerate() {
            let text = self.bytes.get(keys.step(index as isize)?.target(1)?.at..)?;
            if text.strip_prefix(key.as_bytes()).is_some_and(|rest| rest.starts_with(&[0])) {
                return Some(Self { tag: *self.bytes.get(first.step(values.len() as isize)?.at + index)?, ..*value });
            }
        }
        None
    }
}
