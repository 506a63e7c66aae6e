//! The checks of a schema that can only be made at run time.

use super::Schema;
use crate::{
    Site,
    schema::{Access, ResourceInfo},
};

/// Calls `visit` with the access behind each port, in order.
fn for_each_access(schema: &Schema, mut visit: impl FnMut(&'static Site, &Access)) {
    for linked in schema.rules.iter() {
        for access in linked.rule.conditions.iter().chain(linked.rule.signature) {
            access.for_each(&mut |access| {
                if matches!(access, Access::Type(..) | Access::Resource(_) | Access::Random) {
                    visit(&linked.rule.site, access);
                }
            });
        }
    }
}

/// Each use of a resource with its rule, in the order in which ports number them.
pub(crate) fn resource_uses(schema: &Schema) -> Vec<(&'static Site, ResourceInfo)> {
    let mut uses = Vec::new();
    for_each_access(schema, |rule, access| {
        if let Access::Resource(resource) = access {
            uses.push((rule, *resource));
        }
    });
    uses
}

/// Finds a type that the linker took for another with the same key. Returns a rule that uses it, and the type.
pub(crate) fn confused_type(schema: &Schema) -> Option<(&'static Site, &'static Site)> {
    let (mut ports, mut confused) = (schema.ports.iter(), None);
    for_each_access(schema, |rule, access| {
        let linked = ports.next().and_then(|port| schema.type_at(port));
        if let (&Access::Type(_, info), Some(linked)) = (access, linked)
            && info.shape.id() != linked.shape.id()
        {
            confused.get_or_insert((rule, info.site()));
        }
    });
    confused
}
