//! Loops for `const fn`.

/// `for $index in $from..$to`, which a `const fn` may not write.
macro_rules! each {
    ($index:ident in $from:expr, $to:expr => $body:block) => {{
        let (mut next, end) = ($from as usize, $to as usize);
        while next < end {
            let $index = next;
            next += 1;
            $body
        }
    }};
    ($item:ident in $slice:expr => $body:block) => {{
        let mut rest = $slice;
        while let [$item, tail @ ..] = rest {
            rest = tail;
            $body
        }
    }};
}
pub(crate) use each;
