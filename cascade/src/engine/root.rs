//! Names a root in a way that holds from one try to the next.

use crate::Entity;

/// A root that a try can leave out. If leaving out either of two would do, the greater in this order is blamed.
///
/// A number is a position among the tick's roots of that kind, oldest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Root {
    Overwrite(u32),
    Input(u32),
    /// A reaction or a timer.
    Timer(u32),
    /// The call of this `each_tick` or `also_when_missing` rule for this subject.
    Call(u32, Entity),
}

impl Root {
    /// The rule, if this root is a call.
    pub fn rule(self) -> Option<u32> {
        if let Self::Call(rule, _) = self { Some(rule) } else { None }
    }

    /// 0 for what the host has given, 1 for a timer and 2 for a call.
    pub fn rank(self) -> u8 {
        match self {
            Self::Overwrite(_) | Self::Input(_) => 0,
            Self::Timer(_) => 1,
            Self::Call(..) => 2,
        }
    }
}
