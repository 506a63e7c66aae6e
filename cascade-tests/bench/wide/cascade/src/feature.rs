// One feature. `lib.rs` includes this file in 500 modules.

use cascade::prelude::*;
use workloads::Checksum;
use workloads::wide::{commit, record, step_a, step_b, step_c};

use crate::{Feature, index};

#[fact]
struct Req(u32);

#[fact]
struct A(u32);

#[fact]
struct B(u32);

#[fact]
struct C(u32);

#[output(affected_by = C)]
pub struct Out(u32);

#[reducer(on = Req)]
fn reduce_req(request: &Req, out: &Out) -> A {
    A(step_a(FEATURE, request.0, out.0))
}

#[reducer(on = A)]
fn reduce_a(a: &A) -> B {
    B(step_b(FEATURE, a.0))
}

#[reducer(on = B)]
fn reduce_b(b: &B) -> C {
    C(step_c(FEATURE, b.0))
}

#[committer]
fn commit_c(c: &C, out: &Out) -> Out {
    Out(commit(FEATURE, out.0, c.0))
}

cascade::register!(reduce_req, reduce_a, reduce_b, commit_c);

pub const HOOKS: Feature = Feature {
    id: Simulation::output_id::<Out>,
    attach: |prefab, value| prefab.insert(Out(value)),
    feed: |sim, entity, v| sim.emit(entity, Req(v)),
    consume,
};

fn consume(sim: &Simulation, sum: &mut Checksum) {
    for change in sim.mutations::<Out>() {
        if let Some(next) = change.next() {
            record(FEATURE, index(change.entity()), next.0, sum);
        }
    }
}
