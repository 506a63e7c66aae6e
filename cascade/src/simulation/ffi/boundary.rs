//! The library's one C function: all the `unsafe` of the C interface.

#![allow(unsafe_code)]

use std::{
    cell::Cell,
    mem,
    panic::{self, AssertUnwindSafe},
    slice,
};

use super::{
    Library,
    library::Call,
    protocol::{Failure, Status},
};
use crate::{Cause, schema::codec::flat::Writer};

/// Exports a game as a C library. Put it once in a crate whose `crate-type` has `cdylib` or `staticlib`.
///
/// It takes a `#[cascade::schema]` struct or an [`Export`](crate::ffi::Export). It defines `pub static LIBRARY`, a
/// [`Library`](crate::ffi::Library), and one C function, whose name is the crate's followed by `_cascade_call`.
///
/// ```
/// #![forbid(unsafe_code)]
///
/// #[cascade::output]
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Health(u32);
///
/// #[cascade::schema(Health)]
/// struct Game;
///
/// cascade::export!(Game);
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! export {
    ($export:expr $(,)?) => {
        /// The game as a C library.
        pub static LIBRARY: $crate::ffi::Library =
            $crate::ffi::Library::new(::core::env!("CARGO_CRATE_NAME"), || ::core::convert::From::from($export));

        const _: () = {
            use ::core::primitive::{u8, u32, u64, usize};

            // SAFETY: the symbol contains the crate's name, and a second `export!` in that crate does not compile.
            #[unsafe(export_name = ::core::concat!(::core::env!("CARGO_CRATE_NAME"), "_cascade_call"))]
            unsafe extern "C" fn call(
                fingerprint: u64,
                handle: u64,
                operation: u32,
                inputs: *const u8,
                inputs_length: usize,
                arguments: *const u8,
                arguments_length: usize,
                reply: *mut $crate::ffi::Reply,
            ) -> u32 {
                let bytes = [(inputs, inputs_length), (arguments, arguments_length)];
                // SAFETY: the host promises what `answer` requires, and no Rust code can name this function.
                unsafe { LIBRARY.answer(fingerprint, handle, operation, bytes, reply) }
            }
        };
    };
}

/// The bytes that a call returns. They last until the same thread's next call.
#[repr(C)]
pub struct Reply {
    bytes: *const u8,
    length: usize,
}

/// A reply that is larger than this, as a save may be, gives its memory back when a small one follows.
const KEPT_BYTES: usize = 1 << 20;

thread_local! {
    static LAST_REPLY: Cell<Writer> = Cell::default();
}

impl Library {
    /// Answers one call of the host, and never unwinds.
    ///
    /// # Safety
    ///
    /// Each address in `bytes` is null, or points to as many readable bytes as its length says, none of which belong to
    /// a [`Reply`]. `reply` is null or can be written.
    #[doc(hidden)]
    pub unsafe fn answer(
        &self,
        fingerprint: u64,
        handle: u64,
        operation: u32,
        bytes: [(*const u8, usize); 2],
        reply: *mut Reply,
    ) -> u32 {
        if reply.is_null() {
            return Status::BadValue as u32;
        }
        let [inputs, arguments] = bytes.map(|(start, length)| match length {
            0 => Ok(&[][..]),
            _ if start.is_null() || length > isize::MAX as usize => Err(Status::BadValue.because("an address is bad")),
            // SAFETY: the caller promises the bytes, and they are used only during this call.
            _ => Ok(unsafe { slice::from_raw_parts(start, length) }),
        });
        let mut writer = LAST_REPLY.try_with(Cell::take).unwrap_or_default();
        writer.bytes.clear();
        let perform =
            || self.call(Call { fingerprint, handle, operation, inputs: inputs?, arguments: arguments? }, &mut writer);
        let status = match catch_panic(perform) {
            Ok(()) => Status::Ok,
            Err(Failure { status, text }) => {
                writer.bytes.clear();
                writer.bytes.extend(text.bytes());
                status
            }
        };
        writer.bytes.shrink_to(KEPT_BYTES.max(writer.bytes.len().saturating_mul(4)));
        // SAFETY: `reply` is not null, so the caller promises that it can be written.
        unsafe { reply.write(Reply { bytes: writer.bytes.as_ptr(), length: writer.bytes.len() }) };
        // A thread that is ending has no place to keep the bytes. They are leaked then, since the host will read them.
        let mut writer = mem::ManuallyDrop::new(writer);
        _ = LAST_REPLY.try_with(|last| last.set(mem::take(&mut writer)));
        status as u32
    }
}

fn catch_panic(perform: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
    panic::catch_unwind(AssertUnwindSafe(perform)).unwrap_or_else(|payload| {
        // Dropping the payload can panic in turn.
        let cause = panic::catch_unwind(AssertUnwindSafe(|| Cause::of_panic(payload))).map_err(mem::forget);
        let message = if let Ok(Cause::Panic(message)) = &cause { message } else { "(no message)" };
        Err(Status::Panicked.because(format_args!("the game panicked: {message}")))
    })
}
