// Times `chain/100k/1k` from C#, as `main.rs` does from Rust: with the same inputs, and the same work on each change.

using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Foreign;

const int Passes = 5, Rounds = 45, TicksPerRound = 200;

var words = MemoryMarshal.Cast<byte, uint>(File.ReadAllBytes("inputs"));
int wordsPerTick = words.Length / (Rounds * TicksPerRound);
using var sim = new Simulation();
var (times, sum) = (new double[Rounds], new Checksum());
for (int played = 0; played < Passes * Rounds; played++)
{
    int round = played % Rounds;
    long start = Stopwatch.GetTimestamp();
    for (int tick = round * TicksPerRound; tick < (round + 1) * TicksPerRound; tick++)
        sum = Tick(sim, words.Slice(tick * wordsPerTick, wordsPerTick), sum);
    times[round] = Stopwatch.GetElapsedTime(start).TotalMicroseconds / TicksPerRound;
}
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
        sum.Record(1, change.Entity, (movement.Target | (ulong)movement.LastBlock << 32) ^ (ulong)Unsafe.BitCast<bool, byte>(movement.Moving) << 31);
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
