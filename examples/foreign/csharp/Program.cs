// Plays a script on a map, which are its two arguments. After each tick it prints the state hash, and what happened.

using DungeonSim;

using var sim = new Simulation(File.ReadAllText(args[0]));

// The creatures are spawned in reading order, which is how a script numbers them.
var names = new Dictionary<Entity, string>();
foreach (var group in sim.All<Species>().GroupBy(creature => creature.Value.Kind))
{
    foreach (var (creature, number) in group.Select((it, index) => (it.Entity, index + 1)))
        names[creature] = group.Key == SpeciesKind.Hero ? "hero" : $"{group.Key}{number}".ToLowerInvariant();
}
var creatures = names.ToDictionary(pair => pair.Value, pair => pair.Key);

// The first tick publishes the level.
Tick();
foreach (string line in File.ReadLines(args[1]).Select(line => line.Split('#')[0].Trim()).Where(line => line != ""))
{
    foreach (string[] words in line.Split(';').Select(it => it.Split(' ', StringSplitOptions.RemoveEmptyEntries)))
    {
        if (creatures.TryGetValue(words[0], out var actor)) Command(actor, words[1..]);
        else Command(creatures["hero"], words);
    }
    Tick();
}

void Command(Entity actor, string[] words)
{
    if (!sim.IsAlive(actor)) return;
    switch (words)
    {
        case ["move", var way]: sim.Emit(actor, new Walk(Direction(way))); break;
        case ["dash", var way]: sim.Emit(actor, new Dash(Direction(way))); break;
        case ["attack", var way]: sim.Emit(actor, new Attack(Direction(way))); break;
        case ["teleport", var column, var row]: sim.Emit(actor, new Teleport(new(int.Parse(column), int.Parse(row)))); break;
        case ["take"]: sim.Emit(actor, new Take()); break;
        case ["drag", var from, var to, .. var count]:
            var drag = new Drag { From = ulong.Parse(from) - 1, To = ulong.Parse(to) - 1 };
            sim.Emit(actor, count is [var most] ? drag with { Count = uint.Parse(most) } : drag);
            break;
        case ["wait"]: break;
        default: throw new FormatException($"unknown command: {string.Join(' ', words)}");
    }
}

static Offset Direction(string word) => word switch
{
    "north" => new(0, -1),
    "east" => new(1, 0),
    "south" => new(0, 1),
    "west" => new(-1, 0),
    _ => throw new FormatException($"unknown direction: {word}"),
};

void Tick()
{
    Console.WriteLine($"tick {sim.Tick().Tick}: {sim.StateHash():x16}");
    foreach (var change in sim.Mutations<Health>())
    {
        if (change.HasPrevious && change.HasNext)
            Console.WriteLine($"  {names[change.Entity]} has {change.Next.Value} health left");
    }
    foreach (var (creature, blocked) in sim.Events<Blocked>())
        Console.WriteLine($"  {names[creature]} is blocked at ({blocked.At.Item1}, {blocked.At.Item2}) by {blocked.By}");
    foreach (var (creature, _) in sim.Events<Slain>()) Console.WriteLine($"  {names[creature]} is slain");
}
