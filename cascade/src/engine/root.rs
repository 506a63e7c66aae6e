//! Names a root in a way that holds from one try to the next.

use crate::Entity;

/// What a try can be made without. Where either of two would do, blame falls on the greater.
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
    /// The rule, if it is a call.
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
