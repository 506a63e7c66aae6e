//! One value in each of the two forms.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::{
    codec::{Deserializer, Form, Outcome},
    layout::Layout,
};

pub(crate) type Binary = Vec<u8>;
pub(super) type Json = Box<RawValue>;

type Read<'a> = &'a mut dyn FnMut(Deserializer<'_, '_>) -> Outcome;

/// A value that has been serialized. The errors are the reasons in a [`SaveError`](super::SaveError).
pub(crate) trait Encoded: Serialize + DeserializeOwned {
    /// Whether the form leaves out names and types, so that a [`Layout`] must stand in for them.
    const NEEDS_LAYOUT: bool;

    fn encode(value: &(impl Serialize + ?Sized)) -> Result<Self, String>;

    /// Reads one of the format's own types.
    fn parse<T: DeserializeOwned>(&self) -> Result<T, String>;

    /// Has `read` read one of the game's values, which must use up everything.
    fn read(&self, layout: &mut Layout, read: Read<'_>) -> Result<(), String>;
}

impl Encoded for Binary {
    const NEEDS_LAYOUT: bool = true;

    fn encode(value: &(impl Serialize + ?Sized)) -> Result<Self, String> {
        postcard::to_stdvec(value).map_err(|error| error.to_string())
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        let (value, rest) = postcard::take_from_bytes(self).map_err(|error| error.to_string())?;
        refuse_rest(rest).map(|()| value)
    }

    fn read(&self, layout: &mut Layout, read: Read<'_>) -> Result<(), String> {
        refuse_rest(layout.follow(self, read)?)
    }
}

fn refuse_rest(rest: &[u8]) -> Result<(), String> {
    if rest.is_empty() { Ok(()) } else { Err(format!("{} of its bytes are left over", rest.len())) }
}

impl Encoded for Json {
    const NEEDS_LAYOUT: bool = false;

    fn encode(value: &(impl Serialize + ?Sized)) -> Result<Self, String> {
        serde_json::value::to_raw_value(value).map_err(|error| error.to_string())
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        serde_json::from_str(self.get()).map_err(|error| without_position(&error))
    }

    fn read(&self, _: &mut Layout, read: Read<'_>) -> Result<(), String> {
        // A field that is misspelt, or that the type has lost, would vanish without a word.
        let mut unknown = None;
        let mut note = |path: serde_ignored::Path<'_>| unknown = Some(format!("unknown field `{path}`"));
        let mut json = serde_json::Deserializer::from_str(self.get());
        let json = serde_ignored::Deserializer::new(&mut json, &mut note);
        let outcome = read(Deserializer(Form::Erased(&mut <dyn erased_serde::Deserializer>::erase(json))));
        unknown.map_or(outcome.map_err(|error| without_position(&error)), Err)
    }
}

/// The position counts from the start of the value, and would be taken for one in the file.
fn without_position(error: &impl ToString) -> String {
    let text = error.to_string();
    text.split_once(" at line ").map_or(&*text, |(reason, _)| reason).to_owned()
}
