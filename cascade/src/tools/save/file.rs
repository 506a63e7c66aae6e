//! A document as a file, in either form.

use std::{io, path::Path};

use serde::{Deserialize, Serialize};

use super::{
    Game, Loaded, SaveError, Source,
    document::Document,
    encoded::{Binary, Encoded, Json},
    error::invalid,
    frame::{self, Magic},
};

const MAGIC: Magic = *b"\x89CASSAV\n";
const EXPECTED: &str = "a cascade save, binary or JSON in UTF-8";
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The form in which a save is written. Loading tells them apart by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveFormat {
    /// Compact, and guarded by a checksum.
    Binary,
    /// For people to read and edit. It has no NaN or infinity, and a map's keys must be text or numbers.
    Json,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct JsonFile {
    cascade_save: u32,
    world: Document<Json>,
}

/// What every version of [`JsonFile`] has.
#[derive(Deserialize)]
struct JsonHeader {
    cascade_save: Option<u32>,
}

pub(crate) fn to_bytes(source: Source<'_>, format: SaveFormat) -> Result<Vec<u8>, SaveError> {
    Ok(match format {
        SaveFormat::Binary => {
            let mut bytes = frame::header(MAGIC);
            frame::append(
                &mut bytes,
                &Binary::encode(&source.document::<Binary>()?).expect("a document can be written"),
            );
            bytes
        }
        SaveFormat::Json => {
            let file = JsonFile { cascade_save: frame::VERSION, world: source.document()? };
            let mut bytes = serde_json::to_vec_pretty(&file).expect("a document can be written");
            bytes.push(b'\n');
            bytes
        }
    })
}

/// Reads a save in either form.
pub(crate) fn from_bytes(game: Game<'_>, mut bytes: &[u8]) -> Result<Loaded, SaveError> {
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    if text.trim_ascii_start().starts_with(b"{") {
        return Loaded::new(&parse_json(text)?, game);
    }
    let version = frame::read_header(&mut bytes, MAGIC, EXPECTED)?;
    let payload = frame::read(&mut bytes)?.ok_or(SaveError::CutOff)?;
    if !bytes.is_empty() {
        return invalid!("{} bytes follow its end", bytes.len());
    }
    let mut loaded = Loaded::new::<Binary>(&payload.parse().map_err(SaveError::Invalid)?, game)?;
    // Format 1 cannot tell whether values hash as they did.
    loaded.is_verbatim &= version > 1;
    Ok(loaded)
}

fn parse_json(text: &[u8]) -> Result<Document<Json>, SaveError> {
    // serde_json takes a cut inside a number for a mistake in it.
    let ends_in_number = text.last().is_some_and(|last| b"+-.eE".contains(last));
    let explain = |error: serde_json::Error| {
        if error.is_eof() || ends_in_number { SaveError::CutOff } else { SaveError::Invalid(error.to_string()) }
    };
    let file = serde_json::from_slice::<JsonFile>(text);
    // If the file is of another version or kind, report that in place of the parse error.
    let version = match &file {
        Ok(file) => Some(file.cascade_save),
        Err(_) => serde_json::from_slice::<JsonHeader>(text).map_err(explain)?.cascade_save,
    };
    frame::check_version(version.ok_or(SaveError::WrongFile(EXPECTED))?)?;
    file.map(|file| file.world).map_err(explain)
}

/// Replaces the file atomically: whatever happens meanwhile, `path` holds all of the old bytes or all of the new.
#[cfg(any(unix, windows))]
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use std::{fs, io::Write, iter, path::PathBuf};

    /// The most symbolic links to follow, as in Linux.
    const MAX_LINKS: usize = 40;

    // Write to a link's target, so that the link stays. `canonicalize` would fail if the target does not exist yet.
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let target = iter::successors(Some(path.to_owned()), follow).take(1 + MAX_LINKS).find(|it| !it.is_symlink());
    let target = target.ok_or_else(|| io::Error::other("its links go round in a circle"))?;
    let permissions = fs::metadata(&target).map(|old| old.permissions());
    Ok(atomicwrites::AtomicFile::new(target, atomicwrites::AllowOverwrite).write(|file| {
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        file.write_all(bytes)
    })?)
}

#[cfg(not(any(unix, windows)))]
pub(crate) fn replace_file(_: &Path, _: &[u8]) -> io::Result<()> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "this platform has no atomic write: store the bytes of `save`"))
}
