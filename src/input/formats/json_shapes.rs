//! Shape weights as a JSON object of ARKit names, as our own packet and the relay carry them.

use crate::pose::{Shape, Shapes};
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, Default)]
pub struct ShapesByName(pub Shapes);

impl Serialize for ShapesByName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Shape::ALL.map(|shape| (shape.name(), self.0[shape])))
    }
}

/// Borrowed from the packet unless it holds escapes.
#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for ShapesByName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for ShapesByName {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object of shape names and weights")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(Name(name)) = map.next_key()? {
            match Shape::from_name(&name) {
                Some(shape) => {
                    let weight = Some(map.next_value::<f32>()?).filter(|weight| weight.is_finite());
                    self.0[shape] = weight.ok_or(A::Error::custom("a weight is not finite"))?.clamp(0.0, 1.0);
                }
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(self)
    }
}
