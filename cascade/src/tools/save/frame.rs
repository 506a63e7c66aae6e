//! The outside of a binary file: a header, then frames that are checked one by one.

use std::io::{self, Read};

use crc32fast::hash as checksum;

use super::{Binary, SaveError, error::invalid};

/// The version of the format, for saves and recordings alike.
pub(crate) const VERSION: u32 = 2;

/// What a file starts with. The first byte is not ASCII, and the last shows whether line ends have been converted.
pub(crate) type Magic = [u8; 8];

pub(crate) fn header(magic: Magic) -> Vec<u8> {
    [&magic[..], &VERSION.to_le_bytes()].concat()
}

/// Gives the file's version. `expected` says what the file should be.
pub(crate) fn read_header(reader: &mut impl Read, magic: Magic, expected: &'static str) -> Result<u32, SaveError> {
    let start = read_up_to(reader, magic.len() as u64)?;
    if !magic.starts_with(&start) {
        return Err(SaveError::WrongFile(expected));
    }
    let version = read_up_to(reader, 4)?.try_into().map_err(|_| SaveError::CutOff)?;
    check_version(u32::from_le_bytes(version))
}

pub(super) fn check_version(version: u32) -> Result<u32, SaveError> {
    match version {
        0 => invalid!("there is no format 0"),
        1..=VERSION => Ok(version),
        _ => Err(SaveError::NewerFormat(version)),
    }
}

/// Appends a frame. Its length has a checksum of its own, so that a damaged length is not taken for a cut-off file.
pub(crate) fn append(bytes: &mut Vec<u8>, payload: &[u8]) {
    for part in [&(payload.len() as u64).to_le_bytes(), payload] {
        bytes.extend(part);
        bytes.extend(checksum(part).to_le_bytes());
    }
}

/// The next frame's payload, or `None` at the end.
pub(crate) fn read(reader: &mut impl Read) -> Result<Option<Binary>, SaveError> {
    let start = read_up_to(reader, 8 + 4)?;
    if start.is_empty() {
        return Ok(None);
    }
    let length = u64::from_le_bytes(checked(start, 8)?.try_into().expect("it has eight bytes"));
    checked(read_up_to(reader, length.saturating_add(4))?, length).map(|payload| Some(payload.into()))
}

/// Checks that `bytes` are `length` bytes and their checksum, and removes the checksum.
fn checked(mut bytes: Vec<u8>, length: u64) -> Result<Vec<u8>, SaveError> {
    let (part, sum) =
        bytes.split_last_chunk().filter(|(part, _)| part.len() as u64 == length).ok_or(SaveError::CutOff)?;
    if checksum(part) != u32::from_le_bytes(*sum) {
        return Err(SaveError::Corrupt);
    }
    bytes.truncate(part.len());
    Ok(bytes)
}

/// Reads at most `length` bytes. Memory grows only with the bytes that come, whatever `length` claims.
fn read_up_to(reader: &mut impl Read, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
