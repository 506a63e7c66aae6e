// Times `chain/100k/1k` from C#, as `main.rs` does from Rust: with the same inputs, and the same work on each change.

using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.InteropServices;
using Foreign;

const int Rounds = 45, TicksPerRound = 200;

var words = MemoryMarshal.Cast<byte, uint>(File.ReadAllBytes("inputs"));
int wordsPerTick = words.Length / (Rounds * TicksPerRound);
using var sim = new Simulation();
var (times, sum) = (new double[Rounds], new Checksum());
for (int round = 0; round < Rounds; round++)
{
    long start = Stopwatch.GetTimestamp();
    for (int tick = 0; tick < TicksPerRound; tick++, words = words[wordsPerTick..]) sum = Tick(sim, words[..wordsPerTick], sum);
    times[round] = Stopwatch.GetElapsedTime(start).TotalMicroseconds / TicksPerRound;
}
times = times[(Rounds / 3)..];
Array.Sort(times);
Console.WriteLine($"C#   {times[times.Length / 2]:f1} µs a tick; Checksum {{ sum: {sum.Sum}, changes: {sum.Changes} }}");

static Checksum Tick(Simulation sim, ReadOnlySpan<uint> inputs, Checksum sum)
{
    for (int i = 0; i < inputs.Length; i += 2)
        sim.Emit(Entity.FromBits(inputs[i] + 1), new MoveRequested(new((Dir)inputs[i + 1])));
    sim.Tick();
    foreach (var change in sim.Mutations<Position>())
    {
        var at = change.Next.Value;
        sum.Record(0, change.Entity, at.Cell | (ulong)at.Facing << 32);
    }
    foreach (var change in sim.Mutations<Movement>())
    {
        var movement = change.Next.Value;
        sum.Record(1, change.Entity, (movement.Target | (ulong)movement.LastBlock << 32) ^ (movement.Moving ? 1ul << 31 : 0));
    }
    return sum;
}

struct Checksum
{
    public ulong Sum, Changes;

    public void Record(ulong output, Entity entity, ulong value)
    {
        ulong key = (output << 32 | entity.Slot - 1) ^ 0xa076_1d64_78bd_642f;
        Sum += Math.BigMul(key, value ^ 0xe703_7ed1_a0b4_28db, out ulong low) ^ low;
        Changes++;
    }
}
