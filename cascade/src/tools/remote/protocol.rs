//! What a server and its clients agree on.

use std::{fmt, hash::Hasher, sync::Arc};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    InputError, Near, ProtocolError, View,
    message::LAYOUT_VERSION,
    value::serde_functions,
    view::{IsEvent, ViewRule},
};
use crate::{
    Entity, Event, Fact, Linker, Output, Schema, State, Value, ValueHasher,
    base::{SHOWN, abridge},
    schema::{IsOutput, TypeInfo, codec::ReadFn},
    storage::Borrowed,
    world::World,
};

/// What clients may see and send. The server and each replica are given the same one.
///
/// Nothing is sent that no view shows, and nothing is accepted that is not listed as an input. A clone is cheap.
#[derive(Clone)]
pub struct Protocol(pub(super) Arc<Linked>);

pub(super) struct Linked {
    pub schema: Schema,
    /// The types that the views show, and no rules.
    pub replica_schema: Schema,
    /// `views` and `inputs` are sorted by their types' stable names.
    pub views: Vec<ViewRule>,
    inputs: Vec<Permit>,
    pub limits: Limits,
    pub fingerprint: u64,
}

/// Whether a viewer may send a fact on an entity.
type Allows = dyn Fn(Entity, Entity, Borrowed<'_>, State<'_>) -> bool + Send + Sync;

pub(super) struct Permit {
    pub name: String,
    pub info: &'static TypeInfo,
    pub read: ReadFn,
    pub allows: Box<Allows>,
}

/// Limits on what a server accepts from a client, and a replica from its server. Set them with
/// [`ProtocolBuilder::limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most bytes in an input message. The default is 4,096.
    pub input_bytes: usize,
    /// How deeply lists, maps and structs may be nested in an input. The default is 16. A limit above 127 counts as
    /// 127.
    pub input_depth: usize,
    /// The most messages from one client between two updates, refused ones included. The default is 32.
    pub inputs_per_update: u32,
    /// A replica refuses an entity whose [slot](crate::Entity::slot) is this or higher, since a replica's memory grows
    /// with the highest slot. The default is 2^25, twice the default of the guardrail `entities`.
    pub slots: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { input_bytes: 4096, input_depth: 16, inputs_per_update: 32, slots: 1 << 25 }
    }
}

/// Gathers the views and inputs of a [`Protocol`]. Their order changes nothing.
#[must_use]
pub struct ProtocolBuilder {
    schema: Schema,
    views: Vec<ViewRule>,
    inputs: Vec<Permit>,
    limits: Limits,
}

impl Protocol {
    /// Starts a protocol that shows nothing and accepts nothing.
    pub fn builder(schema: impl Into<Schema>) -> ProtocolBuilder {
        ProtocolBuilder { schema: schema.into(), views: Vec::new(), inputs: Vec::new(), limits: Limits::default() }
    }

    /// A hash of the [schema's fingerprint](Schema::fingerprint), and of the stable name and version of each input and
    /// each type that a view shows. A replica refuses a server that has another.
    ///
    /// The hash does not cover a type's fields. A replica notices different fields when it
    /// [misreads](super::MessageError::Misread) a value.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    pub(crate) fn replica_schema(&self) -> &Schema {
        &self.0.replica_schema
    }

    /// Checks that the views can be evaluated in `world`.
    pub(crate) fn check_fits(&self, world: &World) -> Result<(), ProtocolError> {
        let ids = |schema: &Schema| Vec::from_iter(schema.types.iter().map(|linked| linked.info.shape.id()));
        if ids(&world.schema) != ids(&self.0.schema) || world.schema.fingerprint() != self.0.schema.fingerprint() {
            return Err(ProtocolError::OtherSchema);
        }
        for view in &self.0.views {
            if let Some(lacked) = view.reads.resources.iter().find(|resource| !(resource.is_in)(world)) {
                return Err(ProtocolError::MissingResource { view: view.name, resource: lacked.name });
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = Vec::from_iter(self.0.views.iter().map(|view| view.wire.info));
        let inputs = Vec::from_iter(self.0.inputs.iter().map(|permit| permit.info));
        f.debug_struct("Protocol").field("shown", &shown).field("inputs", &inputs).finish_non_exhaustive()
    }
}

impl Linked {
    pub fn permit(&self, name: &str) -> Result<&Permit, InputError> {
        match self.inputs.binary_search_by(|permit| permit.name.as_str().cmp(name)) {
            Ok(place) => Ok(&self.inputs[place]),
            Err(_) => Err(InputError::NotListed(abridge(name.to_owned(), SHOWN))),
        }
    }
}

impl ProtocolBuilder {
    /// Adds a [view](View): a function that says what a viewer sees of an output or an event.
    pub fn view<Signature>(mut self, view: impl View<Signature>) -> Self {
        self.views.push(view.describe());
        self
    }

    /// Like [`view`](Self::view), but the viewer sees nothing of a subject that is not [near](Near).
    pub fn view_near<Signature>(mut self, near: Near, view: impl View<Signature>) -> Self {
        self.views.push(view.describe().near(near));
        self
    }

    /// Shows every `S` to everyone.
    pub fn public<S: Output + Serialize + DeserializeOwned>(self) -> Self {
        self.view::<(fn(&S) -> bool, IsOutput, _)>(|_: &S| true)
    }

    /// Shows every `E` to everyone.
    pub fn public_event<E: Event + Serialize + DeserializeOwned>(self) -> Self {
        self.view::<(fn(&E) -> bool, IsEvent, _)>(|_: &E| true)
    }

    /// Lets a client send `F` on its viewer's entity.
    pub fn input<F: Fact + Serialize + DeserializeOwned>(self) -> Self {
        self.input_if(|viewer, entity, _: &F, _| entity == viewer)
    }

    /// Lets a client send `F` on any entity, if `allows` returns `true`. Its arguments are the client's viewer, the
    /// entity that the fact is on, the fact, and the committed state.
    pub fn input_if<F: Fact + Serialize + DeserializeOwned>(
        mut self,
        allows: impl Fn(Entity, Entity, &F, State<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        let allows: Box<Allows> = Box::new(move |viewer, entity, fact, state| {
            allows(viewer, entity, fact.downcast().expect("it was read as this type"), state)
        });
        let (name, (_, read)) = (F::INFO.stable_name().to_string(), serde_functions::<F>());
        self.inputs.push(Permit { name, info: F::INFO, read, allows });
        self
    }

    /// Replaces the default [`Limits`].
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Checks the views and inputs against the schema.
    ///
    /// # Errors
    ///
    /// If the schema lacks a type that a view reads or that is an input, if two views show one type, or if an input
    /// is listed twice.
    pub fn build(self) -> Result<Protocol, ProtocolError> {
        let Self { schema, mut views, mut inputs, limits } = self;
        let read = views.iter().flat_map(|view| view.reads.types().chain([view.source]));
        if let Some(unknown) = read.chain(inputs.iter().map(|it| it.info)).find(|info| schema.number_of(info).is_none())
        {
            return Err(ProtocolError::UnknownType(unknown.name.to_string()));
        }
        let mut hasher = ValueHasher::new();
        (LAYOUT_VERSION, schema.fingerprint()).hash_value(&mut hasher);
        sort_and_hash(&mut views, |view| view.wire.info, &mut hasher)?;
        sort_and_hash(&mut inputs, |permit| permit.info, &mut hasher)?;
        let replica_schema = Linker::link_types(views.iter().map(|view| view.wire.info))
            .map_err(|error| ProtocolError::Unlinkable(error.to_string()))?;
        Ok(Protocol(Arc::new(Linked { schema, replica_schema, views, inputs, limits, fingerprint: hasher.finish() })))
    }
}

/// Sorts `items` by their types' stable names, and hashes the names and versions. A repeated name is an error.
fn sort_and_hash<T>(
    items: &mut [T],
    info: impl Fn(&T) -> &'static TypeInfo,
    hasher: &mut ValueHasher,
) -> Result<(), ProtocolError> {
    let key = |item: &T| (info(item).stable_name().to_string(), info(item).output().is_some());
    items.sort_by_cached_key(key);
    if let Some([item, _]) = items.array_windows().find(|[a, b]| key(a) == key(b)) {
        return Err(ProtocolError::Twice(key(item).0));
    }
    Vec::from_iter(items.iter().map(|item| (key(item), info(item).name.version))).hash_value(hasher);
    Ok(())
}
