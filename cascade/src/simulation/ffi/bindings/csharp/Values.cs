using System;
using System.Buffers.Binary;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;

namespace $NAMESPACE
{
    /// <summary>What can be read from the game's library. Only the bindings implement it.</summary>
    public interface IReadable
    {
        void Read(ref Reader reader);
    }

    /// <summary>One of the game's structs or enums.</summary>
    public interface IValue : IReadable
    {
        void Write(Writer writer);
    }

    /// <summary>A fact, an output or an event.</summary>
    public interface ISchemaType : IValue
    {
        int Number { get; }
    }

    /// <summary>Something that happened or was requested. It lives for one tick.</summary>
    public interface IFact : ISchemaType { }

    /// <summary>Durable state of an entity.</summary>
    public interface IOutput : ISchemaType { }

    /// <summary>A notice for the host, delivered if its tick commits.</summary>
    public interface IEvent : ISchemaType { }

    /// <summary>The handle of an entity. Once its entity is destroyed it is dead for ever.</summary>
    public struct Entity : IReadable, IEquatable<Entity>
    {
        /// <summary>The entity that holds global facts and outputs. It is the default value.</summary>
        public static Entity Global => default;

        /// <summary>The handle as one number, as Rust's <c>to_bits</c> gives it.</summary>
        public ulong Bits { get; private set; }

        /// <summary>A small number that no other living entity has. A later entity may get it again.</summary>
        public readonly uint Slot => unchecked((uint)Bits);

        public static Entity FromBits(ulong bits) => new Entity { Bits = bits };

        public static bool operator ==(Entity left, Entity right) => left.Bits == right.Bits;
        public static bool operator !=(Entity left, Entity right) => left.Bits != right.Bits;
        public readonly bool Equals(Entity other) => this == other;
        public override readonly bool Equals(object other) => other is Entity entity && this == entity;
        public override readonly int GetHashCode() => Bits.GetHashCode();

        public override readonly string ToString() =>
            Bits == 0 ? "#global" : Bits == Slot ? $"#{Slot}" : $"#{Slot}v{Bits >> 32}";

        void IReadable.Read(ref Reader reader) => Bits = Wire.Read_u64(ref reader);
    }

    /// <summary>An entity, with one of its outputs or events.</summary>
    public struct Entry<T> : IReadable where T : struct, IValue
    {
        public Entity Entity;
        public T Value;

        public readonly void Deconstruct(out Entity entity, out T value) => (entity, value) = (Entity, Value);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        void IReadable.Read(ref Reader reader)
        {
            Entity = Wire.Read_entity(ref reader);
            Value.Read(ref reader);
        }
    }

    /// <summary>How one tick changed one output of one entity.</summary>
    public struct Mutation<T> : IReadable where T : struct, IOutput
    {
        T previous, next;

        public Entity Entity { get; private set; }

        /// <summary>False if the entity has just got the output.</summary>
        public bool HasPrevious { get; private set; }

        /// <summary>False if the entity has lost the output, or has been destroyed.</summary>
        public bool HasNext { get; private set; }

        /// <summary>The last published value. It throws unless <see cref="HasPrevious"/>.</summary>
        public readonly T Previous => HasPrevious ? previous : Missing("the output is new: check HasPrevious");

        /// <summary>The value after the tick. It throws unless <see cref="HasNext"/>.</summary>
        public readonly T Next => HasNext ? next : Missing("the output has been removed: check HasNext");

        static T Missing(string message) => throw new InvalidOperationException(message);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        void IReadable.Read(ref Reader reader)
        {
            var head = reader.Take(10);
            Entity = Entity.FromBits(BinaryPrimitives.ReadUInt64LittleEndian(head));
            HasPrevious = head[8] != 0;
            HasNext = head[9] != 0;
            if (HasPrevious) previous.Read(ref reader); else previous = default;
            if (HasNext) next.Read(ref reader); else next = default;
        }
    }

    /// <summary>
    /// Items that the library has sent, which are read as they are enumerated. A <c>foreach</c> over it makes no
    /// garbage. It throws if its simulation has since replaced the items.
    /// </summary>
    public readonly struct Sequence<T> : IReadOnlyCollection<T> where T : struct, IReadable
    {
        readonly Reply reply;
        readonly int version, start;

        public int Count { get; }

        internal Sequence(Reply reply, int position)
        {
            var reader = reply.At(position);
            Count = Wire.Read_i32(ref reader);
            (this.reply, version, start) = (reply, reply.Version, reader.Position);
        }

        public Enumerator GetEnumerator() => Count == 0 ? default : new Enumerator(this);
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        public struct Enumerator : IEnumerator<T>
        {
            readonly Reply reply;
            readonly int version;
            Reader reader;
            int left;
            T current;

            internal Enumerator(Sequence<T> items)
            {
                (reply, version, left, current) = (items.reply, items.version, items.Count, default(T));
                reader = reply.At(items.start);
            }

            public readonly T Current => current;
            readonly object IEnumerator.Current => current;

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public bool MoveNext()
            {
                if (left == 0) return false;
                if (reply.Version != version) Replaced();
                left--;
                current.Read(ref reader);
                return true;
            }

            public readonly void Dispose() { }
            readonly void IEnumerator.Reset() => throw new NotSupportedException();

            static void Replaced() =>
                throw new InvalidOperationException("the simulation has changed since it gave these items: copy them first");
        }
    }

    /// <summary>Enumerates an array of fixed length without garbage.</summary>
    public struct ItemEnumerator<TArray, T> : IEnumerator<T> where TArray : struct, IReadOnlyList<T>
    {
        TArray items;
        int index;

        internal ItemEnumerator(TArray items) => (this.items, index) = (items, -1);

        public T Current => items[index];
        object IEnumerator.Current => Current;

        public bool MoveNext() => ++index < items.Count;
        public void Reset() => index = -1;
        public readonly void Dispose() { }
    }

    /// <summary>The outputs of a new entity. It can be spawned many times.</summary>
    public sealed class Prefab
    {
        internal readonly Writer Records = new Writer();
        internal int Length;

        /// <summary>Adds an output, in place of an earlier one of its type.</summary>
        public Prefab With<T>(T output) where T : struct, IOutput
        {
            Length = Records.Record(Length, null, output);
            return this;
        }

        /// <summary>Removes all outputs, so that the prefab can be used again without garbage.</summary>
        public Prefab Clear()
        {
            Length = 0;
            return this;
        }
    }

    /// <summary>The counts of one tick, as in Rust's <c>TickReport</c>.</summary>
    public readonly struct TickReport
    {
        public readonly ulong Tick, Accepted, Duplicates, Rejected, Vetoed, Calls, Skipped, Mutations;
        public readonly uint Steps;

        internal TickReport(ref Reader reader)
        {
            Tick = Wire.Read_u64(ref reader);
            Accepted = Wire.Read_u64(ref reader);
            Duplicates = Wire.Read_u64(ref reader);
            Rejected = Wire.Read_u64(ref reader);
            Vetoed = Wire.Read_u64(ref reader);
            Calls = Wire.Read_u64(ref reader);
            Skipped = Wire.Read_u64(ref reader);
            Mutations = Wire.Read_u64(ref reader);
            Steps = Wire.Read_u32(ref reader);
        }
    }
}
