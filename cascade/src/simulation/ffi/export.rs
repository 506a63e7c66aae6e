//! A game's settings for its C library.

use std::{any::TypeId, error::Error, fmt, io, path::PathBuf};

use serde::{Serialize, de::DeserializeOwned};

use super::protocol::{Failure, Status};
use crate::{
    Schema, Simulation,
    schema::{
        Codec, TypeInfo,
        codec::flat::{self, Flat, TraceFn, Tracer},
    },
};

type Create = dyn Fn(&[u8]) -> Result<Simulation, Failure> + Send + Sync;

/// The settings of a library that [`export!`](crate::export) makes: how to create a simulation, and which types to
/// export.
///
/// By default the host gets each fact, output and event of the schema that implements `Serialize` and `Deserialize`.
///
/// ```
/// # use cascade::{ffi::Export, prelude::*};
/// # #[output] #[derive(serde::Serialize, serde::Deserialize)] struct Plans(u32);
/// # #[cascade::schema(Plans)] struct Game;
/// struct Difficulty(u8);
///
/// fn start(difficulty: u8) -> Result<Simulation, cascade::BuildError> {
///     Simulation::builder(Game).resource(Difficulty(difficulty)).build()
/// }
///
/// cascade::export!(Export::new(Game).create(start).without::<Plans>());
/// # fn main() {}
/// ```
#[must_use]
pub struct Export {
    pub(super) schema: Schema,
    pub(super) create: Box<Create>,
    pub(super) setup: TraceFn,
    /// The types given to `with` and `without`, each with how it crosses to the host, if it does.
    choices: Vec<Choice>,
}

struct Choice {
    id: TypeId,
    path: &'static str,
    flat: Option<&'static Flat>,
}

/// A type that is exported to the host.
#[derive(Clone, Copy)]
pub(super) struct Exported {
    pub info: &'static TypeInfo,
    pub flat: &'static Flat,
}

impl Export {
    /// Exports a schema whose simulations need no resources.
    pub fn new(schema: impl Into<Schema>) -> Self {
        let schema = schema.into();
        let rules = schema.clone();
        let create = reading_setup(move |()| Simulation::builder(&rules).build());
        Self { schema, create, setup: Tracer::pass::<()>, choices: Vec::new() }
    }

    /// Sets the function that makes a simulation when the host asks for one. The host passes the function a `Setup`,
    /// such as a seed or the text of a level. If the function fails, the host gets the error's text.
    pub fn create<Setup: Serialize + DeserializeOwned, E: fmt::Display>(
        self,
        create: impl Fn(Setup) -> Result<Simulation, E> + Send + Sync + 'static,
    ) -> Self {
        Self { create: reading_setup(create), setup: Tracer::pass::<Setup>, ..self }
    }

    /// Exports a generic fact, output or event, such as `Damage<Fire>`. The macros cannot see that a generic type has
    /// serde's traits, so it must be named here.
    pub fn with<T: Serialize + DeserializeOwned + 'static>(self) -> Self {
        self.choose::<T>(Some(const { &Flat::of::<T>() }))
    }

    /// Hides a fact, output or event from the host, so that no tick spends time on encoding it.
    pub fn without<T: 'static>(self) -> Self {
        self.choose::<T>(None)
    }

    fn choose<T: 'static>(mut self, flat: Option<&'static Flat>) -> Self {
        self.choices.push(Choice { id: TypeId::of::<T>(), path: std::any::type_name::<T>(), flat });
        self
    }

    /// The schema's types, indexed by number. A type that is not exported is `None`.
    pub(super) fn types(&self) -> Result<Vec<Option<Exported>>, ExportError> {
        let infos = || self.schema.types.iter().map(|linked| linked.info);
        if let Some(stray) = self.choices.iter().find(|choice| infos().all(|info| info.shape.id() != choice.id)) {
            return Err(ExportError::UnknownType(stray.path));
        }
        let flat_of = |info: &TypeInfo| match (self.choices.iter().rfind(|it| it.id == info.shape.id()), info.codec) {
            (Some(choice), _) => choice.flat,
            (None, Some(Codec::Serde { flat, .. })) => Some(flat),
            (None, _) => None,
        };
        Ok(infos().map(|info| flat_of(info).map(|flat| Exported { info, flat })).collect())
    }
}

fn reading_setup<Setup: DeserializeOwned, E: fmt::Display>(
    create: impl Fn(Setup) -> Result<Simulation, E> + Send + Sync + 'static,
) -> Box<Create> {
    Box::new(move |bytes| create(flat::read(bytes)?).map_err(|error| Status::Refused.because(error)))
}

impl<S: Into<Schema>> From<S> for Export {
    fn from(schema: S) -> Self {
        Self::new(schema)
    }
}

impl fmt::Debug for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Export").finish_non_exhaustive()
    }
}

/// Why bindings could not be written. `{:?}` prints the same text as `{}`.
#[non_exhaustive]
pub enum ExportError {
    /// A type has a field that cannot cross to C and C#.
    Unsupported {
        /// The fact, output or event, or `None` for the setup that [`Export::create`] takes.
        name: Option<String>,
        /// Which field of which type is at fault, and why.
        reason: String,
    },
    /// The type with this name was given to [`Export::with`] or [`Export::without`], and is not in the schema.
    UnknownType(&'static str),
    /// A file could not be written.
    Io {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        error: io::Error,
    },
}

impl fmt::Display for ExportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsupported { name: Some(name), reason } => {
                write!(f, "cannot export `{name}`: {reason}. Change it, or leave it out with `Export::without`")
            }
            Self::Unsupported { name: None, reason } => write!(f, "cannot export the setup of `create`: {reason}"),
            Self::UnknownType(name) => write!(f, "`{name}` is not a fact, output or event of the exported schema"),
            Self::Io { path, error } => write!(f, "cannot write {}: {error}", path.display()),
        }
    }
}

impl fmt::Debug for ExportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for ExportError {}
