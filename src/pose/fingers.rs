//! What each finger of a hand does. It is told as for a left hand in a T-pose, so a mirror changes nothing.

use glam::Vec3;

/// Of a finger's three joints, in a fist.
pub const FIST_RADIANS: [f32; 3] = [1.35, 1.55, 1.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fingers {
    /// Where its three bones point: x along the fingers, y out of the back of the hand and z to the thumb's side. They
    /// are not angles, since every model's thumb rests differently.
    pub thumb: [Vec3; 3],
    /// From the index finger on, in radians: the knuckle's bend, the middle joint's, and the spread towards the thumb.
    pub bends: [Vec3; 4],
}

impl Fingers {
    pub fn lerp(&self, target: &Self, share: f32) -> Self {
        Self {
            thumb: std::array::from_fn(|bone| self.thumb[bone].lerp(target.thumb[bone], share).normalize_or(Vec3::X)),
            bends: std::array::from_fn(|finger| self.bends[finger].lerp(target.bends[finger], share)),
        }
    }

    /// From the thumb on: 0 when it is stretched out, and 1 as in a fist.
    pub fn curls(&self) -> [f32; 5] {
        let [index, middle, ring, little] =
            self.bends.map(|bend| (bend.x + bend.y) / (FIST_RADIANS[0] + FIST_RADIANS[1]));
        // A thumb that is stuck out points away from the other fingers, and one that is tucked in across them.
        let thumb = (0.5 - (self.thumb[1] + self.thumb[2]).normalize_or_zero().z).clamp(0.0, 1.0);
        [thumb, index, middle, ring, little]
    }
}
