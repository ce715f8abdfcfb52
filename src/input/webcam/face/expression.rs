//! A face's shapes against its rest, apart from the lids: from its measures, and from the blend-shape network.

use super::measures::{Measure, Measures};
use super::share;
use crate::pose::{Shape, Shapes};

/// A stronger weight is a face pulled by chance, and would deaden that shape if taken as its rest.
const MAX_RESTING_WEIGHT: f32 = 0.55;
/// Heavy brows read as a scowl even at rest.
const MAX_RESTING_SCOWL: f32 = 0.75;

/// The network never moves these, or next to never, so they are always measured.
const MEASURED: [Shape; 3] = [Shape::CheekSquintLeft, Shape::NoseSneerLeft, Shape::MouthFrownLeft];

pub fn shapes(now: &Measures, rest: &Measures) -> Shapes {
    let measured = from_measures(now, rest);
    let Some(read) = now.shapes else { return measured };
    let mut shapes = from_network(&read, &rest.shapes.unwrap_or_default());
    for shape in MEASURED.into_iter().flat_map(|left| [left, left.opposite()]) {
        shapes[shape] = shapes[shape].max(measured[shape]);
    }
    shapes
}

fn from_network(read: &Shapes, rest: &Shapes) -> Shapes {
    use Shape::*;
    let mut shapes = Shapes(Shape::ALL.map(|shape| {
        let most = if matches!(shape, BrowDownLeft | BrowDownRight) { MAX_RESTING_SCOWL } else { MAX_RESTING_WEIGHT };
        let rest = if rest[shape] > most { 0.0 } else { rest[shape] };
        // It reads a shape more weakly than a phone does, and some far more.
        let gain = match shape {
            MouthSmileLeft | MouthSmileRight | MouthPucker | BrowInnerUp | BrowOuterUpLeft | BrowOuterUpRight => 1.15,
            JawLeft | JawRight | MouthFunnel | MouthStretchLeft | MouthStretchRight | MouthShrugUpper => 2.5,
            _ => 1.5,
        };
        1.0 - (1.0 - share(rest, 1.0, read[shape])).powf(gain)
    }));
    // It shuts the lips over an open jaw. Beyond that, they would pass through each other.
    shapes[MouthClose] = shapes[MouthClose].min(shapes[JawOpen]);
    shapes
}

/// The ranges are centimetres. They were fitted to what the network reads in the same pictures.
fn from_measures(now: &Measures, rest: &Measures) -> Shapes {
    use Measure::*;
    use Shape::*;
    let moved = |measure: Measure| now.numbers[measure] - rest.numbers[measure];
    let (gap, width, upper_lip, thickness) = (moved(LipGap), moved(MouthWidth), moved(UpperLip), moved(LipThickness));
    let mut shapes = Shapes::default();
    // Lips also part over shut teeth, and then the upper one rises.
    let jaw = share(0.05, 2.0, gap - 1.5 * (upper_lip - 0.15).max(0.0));
    let narrowed = share(0.25, 1.15, 0.9 * thickness - width - 0.15 * gap.max(0.0));
    shapes[JawOpen] = jaw;
    shapes[MouthPucker] = narrowed * (1.0 - 0.7 * jaw);
    shapes[MouthFunnel] = narrowed * share(0.2, 1.4, gap);
    let rolled = share(-0.35, -0.9, thickness + 0.25 * width.max(0.0)) * share(0.5, 0.1, gap);
    shapes[MouthRollLower] = rolled;
    shapes[MouthRollUpper] = rolled;
    shapes[MouthShrugLower] = share(0.15, 0.7, moved(LowerLip)) * share(0.3, 0.0, gap);
    shapes[BrowInnerUp] = share(0.1, 0.65, moved(InnerBrows));

    let lopsided = moved(LeftCorner) - moved(RightCorner);
    let sides =
        [[LeftCorner, LeftOuterBrow, LeftKnit, LeftLowerLid], [RightCorner, RightOuterBrow, RightKnit, RightLowerLid]];
    for (side, measures) in sides.into_iter().enumerate() {
        let ([corner, brow, knit, lower_lid], sign) = (measures.map(moved), [1.0, -1.0][side]);
        let mut set = |left: Shape, weight| shapes[[left, left.opposite()][side]] = weight;
        // An open jaw pulls the corners down. Bared teeth widen the mouth too, but do not lift them.
        let lifted = corner + 0.3 * (gap - upper_lip).max(0.0);
        let smile = share(0.25, 1.6, width) * share(0.0, 0.4, lifted);
        let (squint, bared) = (share(0.03, 0.4, lower_lid), share(0.2, 1.3, upper_lip) * share(0.1, 0.5, gap));
        let scowl = share(0.04, 0.26, knit) * (1.0 - smile).powi(2);
        set(MouthSmileLeft, smile);
        set(MouthStretchLeft, 0.7 * share(0.25, 1.6, width) * (1.0 - share(0.0, 0.4, lifted)));
        set(MouthFrownLeft, share(-0.15, -0.6, lifted) * (1.0 - narrowed) * (1.0 - jaw));
        set(MouthUpperUpLeft, 0.7 * bared);
        set(MouthLowerDownLeft, 0.6 * share(-0.2, -1.2, moved(LowerLip)) * share(0.1, 0.5, gap));
        set(MouthLeft, share(0.2, 1.0, sign * (0.65 * moved(MouthShift) + 0.45 * lopsided)));
        set(JawLeft, share(0.2, 0.9, sign * moved(ChinShift)));
        set(BrowOuterUpLeft, share(0.08, 0.7, brow));
        set(BrowDownLeft, scowl);
        set(EyeSquintLeft, squint);
        set(CheekSquintLeft, smile * (0.3 + 0.7 * squint));
        set(NoseSneerLeft, bared * share(0.04, 0.26, knit) * (1.0 - smile));
    }
    shapes
}
