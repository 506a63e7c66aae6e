// Plays the zoo through its C# bindings. Each method of `Tests` is one test.

using System;
using System.Collections.Generic;
using System.Linq;
using Zoo;
using static Checks;

foreach (var test in typeof(Tests).GetMethods().Where(method => method.IsStatic))
{
    test.Invoke(null, null);
    Console.WriteLine($"ok: {test.Name}");
}

static class Checks
{
    public static void Equal<T>(T actual, T expected)
    {
        if (!EqualityComparer<T>.Default.Equals(actual, expected)) throw new($"{actual} is not {expected}");
    }

    public static E Throws<E>(Action action) where E : System.Exception
    {
        try { action(); } catch (E error) { return error; }
        throw new($"there was no {typeof(E).Name}");
    }

    public static void Fails(Action action, CallStatus status, string part)
    {
        var error = Throws<SimulationException>(action);
        if (error.Status != status || !error.Message.Contains(part)) throw new($"{error.Status}: {error.Message}");
    }
}

static class Tests
{
    static Simulation Start(uint queuedInputs = 10_000) => new(new Setup(queuedInputs));

    static Everything Literal()
    {
        var who = Entity.FromBits(2ul << 32 | 7);
        var heal = Effect.All([Effect.Heal(amount: 9, target: who)]);
        return new Everything
        {
            UnsignedNumbers = (200, 60_000, 4_000_000_000, ulong.MaxValue - 1, 5),
            SignedNumbers = (-100, -30_000, -2_000_000_000, long.MinValue + 1),
            Wide = (new U128(low: 4, high: 3), new I128(low: ulong.MaxValue - 1, high: -1)),
            Floats = (1.5f, -0.1),
            Flag = true,
            Letter = 0x1f980,
            Text = "naïve 🦀",
            Who = who,
            Friend = Entity.Global,
            MaybeMaybe = new(null, new ValueTuple<byte?>(null), new ValueTuple<byte?>(3)),
            Grid = [[1, -2], null],
            Few = [Suit.Hearts, Suit.Clubs],
            Prices = [("axe", 30), ("bow", 45)],
            Seen = [1, 2],
            Effect = Effect.All([Effect.Nothing, Effect.Draw(2, Suit.Hearts), heal]),
            Ranges = (new SpanU32(1, 2), new SpanF32(0.25f, 0.5f)),
            Outcome = ResultSuit.Err(Suit.Hearts),
        };
    }

    public static void EveryKindOfFieldCrossesBothWays()
    {
        using var sim = Start();
        var (literal, sample) = (Literal(), sim.Get<Sample>(Entity.Global).Value.Value);
        Equal(sample, literal);
        Equal(sample.GetHashCode(), literal.GetHashCode());
        Equal((sample.Text, sample.Nickname, sample.Who.ToString()), ("naïve 🦀", null, "#7v2"));
        Equal(sample.Effect.ToString(), "All([Nothing, Draw(2, Hearts), All([Heal(9, #7v2)])])");

        var other = literal with { Nickname = "" };
        Equal(other == literal, false);
        sim.Emit(Entity.Global, new Compare(literal));
        sim.Emit(Entity.Global, new Compare(other));
        sim.Tick();
        Equal(string.Join(" ", sim.Events<Compared>().Select(entry => entry.Value.Value)), "True False");
    }

    public static void AwkwardNamesAreDistinct()
    {
        using var sim = Start();
        var names = new Awkward { Class = MeleeKind.Stab, Int = MagicKind.Frost(4), Errno = Order.Step(@class: 5, @out: 6) };
        (names.HitPoints, names.HitPoints_, names.ToString_, names.Wire_, names.Größe, names.N2ndWind) = (1, 2, 3, 4, 5, 6);
        names.Struct.Item1 = new NamesEntity(8);
        sim.Spawn(new Names(names));
        // JSON cannot hold the sample's option in an option.
        sim.Overwrite(Entity.Global, new Sample());
        sim.Tick();
        string json = string.Concat(System.Text.Encoding.UTF8.GetString(sim.Save(asJson: true)).Split(' ', '\n'));
        string expected = """
            {"class":"Stab","int":{"Frost":4},"struct":[8,0,0,0,0,0,0,null],"errno":{"Step":{"class":5,"out":6}},
            "hit_points":1,"hitPoints":2,"to_string":3,"wire":4,"größe":5,"2nd-wind":6}
            """;
        if (!json.Contains(expected.ReplaceLineEndings(""))) throw new(json);
    }

    public static void MutationsEventsAndStateFollowTheTicks()
    {
        using var sim = Start();
        var (ant, bee) = (sim.Spawn(new Health(10)), sim.Spawn(new Prefab().With(new Health(20)).With(Stance.Calm)));
        string Changes() => string.Join(", ", sim.Mutations<Health>().Select(it =>
            $"{it.Entity} {(it.HasPrevious ? it.Previous.Value : "none")}>{(it.HasNext ? it.Next.Value : "none")}"));
        sim.Tick();
        Equal(Changes(), "#1 none>10, #2 none>20");
        Throws<InvalidOperationException>(() => _ = sim.Mutations<Health>().First().Previous);

        sim.Emit(bee, new HitFire(1));
        sim.Emit(bee, new HitFire(4));
        sim.Overwrite(bee, Stance.Angry);
        sim.Emit(ant, new Destroy());
        var report = sim.Tick();
        Equal((report.Tick, report.Accepted, report.Mutations, report.Steps, sim.TickNumber), (1ul, 3ul, 3ul, 1u, 2ul));
        Equal(Changes(), "#2 20>15, #1 10>none");
        Equal(string.Join(", ", sim.Events<Cry>().Select(it => $"{it.Entity} {it.Value}")), "#2 Ouch, #2 Left(15, [null, 4])");
        Equal((sim.Destroyed().Single(), sim.IsAlive(ant), sim.IsAlive(bee)), (ant, false, true));
        Equal(sim.Get<Stance>(bee).Value.Kind, StanceKind.Angry);

        var heir = sim.Spawn(new Health(3));
        Equal((heir.Slot, sim.Get<Health>(ant), sim.Get<Stance>(heir)), (ant.Slot, null, null));
        Equal(string.Join(" ", sim.All<Health>().Select(it => $"{it.Entity}={it.Value.Value}")), "#1v1=3 #2=15");
        Equal(sim.All<Health>().SelectMany(_ => sim.All<Health>()).Count(), 4);
    }

    public static void ItemsThatHaveBeenReplacedThrow()
    {
        using var sim = Start();
        sim.Spawn(new Health(1));
        sim.Tick();
        var (changes, holders) = (sim.Mutations<Health>(), sim.All<Health>());
        sim.Spawn(new Health(2));
        Equal(sim.All<Health>().Count, 2);
        Throws<InvalidOperationException>(() => holders.First());
        sim.Tick();
        Throws<InvalidOperationException>(() => changes.First());
    }

    public static void ForksAndSavesHaveTheQueuedInputs()
    {
        using Simulation sim = Start(), loaded = Start();
        var ant = sim.Spawn(new Health(10));
        sim.Emit(ant, new HitFire(2));
        using var fork = sim.Fork();
        sim.Emit(ant, new HitFire(3));
        loaded.Emit(ant, new HitFire(100));
        loaded.Load(sim.Save());
        Equal(loaded.StateHash(), sim.StateHash());
        Fails(() => loaded.Load([1, 2, 3]), CallStatus.SaveFailed, "file");
        foreach (var each in new[] { sim, fork, loaded }) each.Tick();
        Equal((sim.Get<Health>(ant), fork.Get<Health>(ant), loaded.Get<Health>(ant)), (new Health(5), new Health(8), new Health(5)));
        sim.Load(fork.Save());
        Equal((sim.Mutations<Health>().Count, sim.All<Health>().Single().Value), (0, new Health(8)));
    }

    public static void TheSeedDecidesTheDice()
    {
        uint Dice(ulong seed)
        {
            using var sim = Start();
            sim.Reseed(seed);
            sim.Emit(Entity.Global, new Roll());
            sim.Tick();
            return sim.Events<Rolled>().Single().Value.Value;
        }
        Equal((Dice(1) == Dice(1), Dice(1) == Dice(2)), (true, false));
    }

    public static void ErrorsHaveTheirTextAndLoseNoOtherInput()
    {
        Fails(() => Start(queuedInputs: 0), CallStatus.Refused, "the guardrail `queued_inputs` must be from 1");
        using var sim = Start(queuedInputs: 3);
        Fails(() => sim.Spawn(Stance.Calm), CallStatus.Refused, "`Health`");
        var ant = sim.Spawn(new Health(10));
        sim.Emit(ant, new HitFire(1));
        Throws<System.Text.EncoderFallbackException>(() => sim.Emit(ant, new Compare(Literal() with { Text = "\ud800" })));
        sim.Emit(ant, new HitFire(0));
        sim.Emit(ant, new PanicInRule());
        sim.Emit(ant, new HitFire(2));
        sim.Emit(ant, new HitFire(4));
        Fails(() => sim.Tick(), CallStatus.InputsRefused, "refused 2 of the inputs");
        Fails(() => sim.Tick(), CallStatus.TickFailed, "the rule exploded");
        Equal(sim.Tick().Tick, 0ul);
        Equal(sim.Get<Health>(ant), new Health(7));

        sim.Overwrite(ant, new Shy(13));
        Fails(() => sim.Tick(), CallStatus.Unwritable, "cannot write a `Shy` for the host");
        Equal((sim.TickNumber, sim.Mutations<Health>().Count), (2ul, 0));
    }

    public static void APanicOutsideARuleEndsOnlyItsSimulation()
    {
        using Simulation sim = Start(), other = Start();
        sim.Emit(Entity.Global, new PanicInDecoding(13));
        Fails(() => sim.Tick(), CallStatus.Panicked, "unlucky");
        Fails(() => sim.Tick(), CallStatus.Panicked, "an earlier call panicked");
        Equal(other.Tick().Tick, 0ul);
        sim.Dispose();
        Fails(() => sim.Tick(), CallStatus.StaleHandle, "freed");
    }

    public static void AWarmFrameMakesNoGarbageAndCrossesOnce()
    {
        using var sim = Start();
        var ants = Enumerable.Range(0, 500).Select(_ => sim.Spawn(new Health(0))).ToArray();
        long Frame(int count)
        {
            long sum = 0;
            for (int i = 0; i < count; i++) sim.Emit(ants[i], new HitFire(2));
            sim.Tick();
            foreach (var change in sim.Mutations<Health>()) sum += change.HasPrevious ? change.Previous.Value - change.Next.Value : 0;
            foreach (var (_, cry) in sim.Events<Cry>())
                if (cry.IsLeft(out _, out var hits) && cry != Cry.Ouch)
                    foreach (var hit in hits) sum += hit ?? 0;
            foreach (var entity in sim.Destroyed()) sum--;
            return sum;
        }
        long Reads() => sim.All<Health>().Count + (sim.Get<Health>(ants[0]).HasValue && sim.IsAlive(ants[0]) ? 1 : 0);
        _ = Frame(500) + Frame(500) + Reads();

        var (bytes, crossings) = (GC.GetAllocatedBytesForCurrentThread(), sim.Crossings);
        long sum = Frame(500) + Frame(5) + Frame(0), frameCrossings = sim.Crossings - crossings, read = Reads();
        long garbage = GC.GetAllocatedBytesForCurrentThread() - bytes;
        Equal((sum, read, frameCrossings, garbage), (505 * 4, 501, 3, 0));
    }
}
