using System;

namespace $NAMESPACE
{
    /// <summary>
    /// A world and its rules. Errors of the game are thrown as <see cref="SimulationException"/>. Use each simulation
    /// from one thread at a time.
    /// </summary>
    public sealed class Simulation : IDisposable
    {
        readonly Writer inputs = new Writer(), arguments = new Writer();
        readonly Reply answer = new Reply(), changes = new Reply();

        // For each type's number: where the last tick's reply has its items, or 0.
        readonly int[] sections = new int[Native.TypeCount];

        // For each output's number: its holders, and how often the state had changed when they were fetched.
        readonly (Reply Reply, long Changes)[] holders = new (Reply, long)[Native.TypeCount];

        ulong handle;
        int inputsLength;
        long stateChanges = 1;

        /// <summary>Creates a simulation. It throws if the library is of another build than these bindings.</summary>
        public Simulation($SETUP_PARAMETER)
        {
            $WRITE_SETUP
            handle = AskNumber(NativeOperation.Create, Arguments);
        }

        Simulation(Simulation source) => handle = source.AskNumber(NativeOperation.Fork, default);

        ~Simulation() => Dispose();

        /// <summary>Frees the simulation. Any later call of the library throws.</summary>
        public void Dispose()
        {
            if (handle != 0) Native.Free(handle);
            handle = 0;
            stateChanges++;
            GC.SuppressFinalize(this);
        }

        /// <summary>How often this simulation has called the library.</summary>
        public long Crossings { get; private set; }

        /// <summary>The number of the next tick: how many have committed.</summary>
        public ulong TickNumber => AskNumber(NativeOperation.TickNumber, default);

        /// <summary>A new entity. It can be read at once, and its outputs are published with the next tick.</summary>
        public Entity Spawn(Prefab prefab) =>
            Entity.FromBits(AskNumber(NativeOperation.Spawn, new ArraySegment<byte>(prefab.Records.Bytes, 0, prefab.Length)));

        /// <summary>A new entity with one output.</summary>
        public Entity Spawn<T>(T output) where T : struct, IOutput
        {
            arguments.Record(0, null, output);
            return Entity.FromBits(AskNumber(NativeOperation.Spawn, Arguments));
        }

        /// <summary>Queues a fact for the next tick. The fact <c>Destroy</c> destroys its entity.</summary>
        public void Emit<T>(Entity entity, T fact) where T : struct, IFact =>
            inputsLength = inputs.Record(inputsLength, entity, fact);

        /// <summary>Queues a value for an output, which the next tick sets before its first rule runs.</summary>
        public void Overwrite<T>(Entity entity, T output) where T : struct, IOutput =>
            inputsLength = inputs.Record(inputsLength, entity, output);

        /// <summary>Sends the inputs, runs a tick and fetches its changes. If it throws, there are no changes.</summary>
        public TickReport Tick()
        {
            ForgetChanges();
            var reader = Call(NativeOperation.Tick, default, changes);
            var report = new TickReport(ref reader);
            while (reader.Position < changes.Length)
            {
                int number = Wire.Read_i32(ref reader), length = Wire.Read_i32(ref reader);
                sections[number] = reader.Position;
                reader.Position += length;
            }
            return report;
        }

        /// <summary>How the last tick changed an output: at most once for each entity.</summary>
        public Sequence<Mutation<T>> Mutations<T>() where T : struct, IOutput => Section<Mutation<T>>(default(T).Number);

        /// <summary>The events of one type that the last tick published, in order.</summary>
        public Sequence<Entry<T>> Events<T>() where T : struct, IEvent => Section<Entry<T>>(default(T).Number);

        /// <summary>The entities that the last tick destroyed.</summary>
        public Sequence<Entity> Destroyed() => Section<Entity>(0);

        /// <summary>The entity's output, or null if it is dead or has none.</summary>
        public T? Get<T>(Entity entity) where T : struct, IOutput
        {
            T value = default;
            Wire.Write_i32(NewArguments(), value.Number);
            Wire.Write_entity(arguments, entity);
            var reader = Call(NativeOperation.Get, Arguments, answer);
            if (!Wire.Read_bool(ref reader)) return null;
            value.Read(ref reader);
            return value;
        }

        /// <summary>Every entity that has the output, by slot. It asks the library once after each change of the state.</summary>
        public Sequence<Entry<T>> All<T>() where T : struct, IOutput
        {
            int number = default(T).Number;
            ref var known = ref holders[number];
            if (known.Changes != stateChanges)
            {
                Wire.Write_i32(NewArguments(), number);
                Call(NativeOperation.All, Arguments, known.Reply ??= new Reply());
                known.Changes = stateChanges;
            }
            return new Sequence<Entry<T>>(known.Reply, 0);
        }

        /// <summary>Whether the entity has been spawned, and no tick has destroyed it.</summary>
        public bool IsAlive(Entity entity)
        {
            Wire.Write_entity(NewArguments(), entity);
            var reader = Call(NativeOperation.IsAlive, Arguments, answer);
            return Wire.Read_bool(ref reader);
        }

        /// <summary>Sets the seed of the rules' random numbers.</summary>
        public void Reseed(ulong seed)
        {
            Wire.Write_u64(NewArguments(), seed);
            Call(NativeOperation.Reseed, Arguments, answer);
        }

        /// <summary>The hash that a Rust host gets for the same state and queued inputs.</summary>
        public ulong StateHash() => AskNumber(NativeOperation.StateHash, default);

        /// <summary>An independent simulation with the same state and queued inputs.</summary>
        public Simulation Fork() => new Simulation(this);

        /// <summary>Saves the state and the queued inputs, as a Rust host would.</summary>
        public byte[] Save(bool asJson = false)
        {
            var save = new Reply();
            Wire.Write_bool(NewArguments(), asJson);
            return Call(NativeOperation.Save, Arguments, save).Take(save.Length).ToArray();
        }

        /// <summary>Replaces the state and the queued inputs with a save's. There are no changes until the next tick.</summary>
        public void Load(byte[] save)
        {
            Call(NativeOperation.Load, new ArraySegment<byte>(save), answer);
            ForgetChanges();
        }

        ArraySegment<byte> Arguments => new ArraySegment<byte>(arguments.Bytes, 0, arguments.Length);

        Writer NewArguments()
        {
            arguments.Length = 0;
            return arguments;
        }

        void ForgetChanges() => Array.Clear(sections, 0, sections.Length);

        Sequence<T> Section<T>(int number) where T : struct, IReadable =>
            sections[number] == 0 ? default : new Sequence<T>(changes, sections[number]);

        ulong AskNumber(NativeOperation operation, ArraySegment<byte> given)
        {
            var reader = Call(operation, given, answer);
            return Wire.Read_u64(ref reader);
        }

        Reader Call(NativeOperation operation, ArraySegment<byte> given, Reply reply)
        {
            bool sendsInputs = operation == NativeOperation.Tick || operation == NativeOperation.Fork
                || operation == NativeOperation.Save || operation == NativeOperation.Load
                || operation == NativeOperation.StateHash;
            var sent = new ArraySegment<byte>(inputs.Bytes, 0, sendsInputs ? inputsLength : 0);
            inputsLength -= sent.Count;
            if (operation == NativeOperation.Tick || operation == NativeOperation.Load || operation == NativeOperation.Spawn)
                stateChanges++;
            Crossings++;
            Native.Call(handle, operation, sent, given, reply);
            // Otherwise the finalizer could free the handle before the library has looked it up.
            GC.KeepAlive(this);
            return reply.At(0);
        }
    }
}
