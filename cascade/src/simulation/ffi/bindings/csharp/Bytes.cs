using System;
using System.Buffers.Binary;
using System.Collections;
using System.Runtime.CompilerServices;
using System.Text;

namespace $NAMESPACE
{
    /// <summary>Turns values into the bytes that the game's library reads. Only the bindings use it.</summary>
    public sealed class Writer
    {
        // It throws on half of a surrogate pair, which the default one would replace.
        internal static readonly UTF8Encoding Utf8 = new UTF8Encoding(false, true);

        internal byte[] Bytes = new byte[64];
        internal int Length;

        internal Writer() { }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal Span<byte> Take(int size)
        {
            int start = Length;
            if (size > Bytes.Length - start) Grow(size);
            Length = start + size;
            return new Span<byte>(Bytes, start, size);
        }

        void Grow(int size)
        {
            int needed = checked(Length + size);
            Array.Resize(ref Bytes, needed + Math.Min(needed, int.MaxValue - needed) / 2);
        }

        /// <summary>Adds a record at <paramref name="start"/>, in place of what an exception may have left there.</summary>
        /// <returns>Where it ends.</returns>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal int Record<T>(int start, Entity? entity, T value) where T : struct, ISchemaType
        {
            Length = start;
            var head = Take(entity.HasValue ? 16 : 8);
            BinaryPrimitives.WriteInt32LittleEndian(head, value.Number);
            if (entity.HasValue) BinaryPrimitives.WriteUInt64LittleEndian(head.Slice(8), entity.GetValueOrDefault().Bits);
            value.Write(this);
            BinaryPrimitives.WriteInt32LittleEndian(new Span<byte>(Bytes, start + 4, 4), Length - start - 8);
            return Length;
        }
    }

    /// <summary>A place in the bytes that the game's library has written. Only the bindings use it.</summary>
    public struct Reader
    {
        internal byte[] Bytes;
        internal int Position;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal ReadOnlySpan<byte> Take(int size)
        {
            int start = Position;
            Position = start + size;
            return new ReadOnlySpan<byte>(Bytes, start, size);
        }
    }

    /// <summary>Writes and reads each type. This part has those that every game has.</summary>
    static partial class Wire
    {
        [ThreadStatic] static Writer scratch;

        $NUMBERS

        internal static void Write_string(Writer writer, string value)
        {
            value = value ?? "";
            int length = Writer.Utf8.GetByteCount(value);
            Write_i32(writer, length);
            Writer.Utf8.GetBytes(value.AsSpan(), writer.Take(length));
        }

        internal static string Read_string(ref Reader reader) => Writer.Utf8.GetString(reader.Take(Read_i32(ref reader)));

        static T[] NewList<T>(int count) => count == 0 ? Array.Empty<T>() : new T[count];

        /// <summary>Two values are equal if they would cross as the same bytes.</summary>
        internal static bool Same<T>(T left, T right) where T : struct, IValue
        {
            var first = BytesOf(left);
            right.Write(scratch);
            return first.SequenceEqual(new ReadOnlySpan<byte>(scratch.Bytes, first.Length, scratch.Length - first.Length));
        }

        internal static int Hash<T>(T value) where T : struct, IValue
        {
            var hash = new HashCode();
            foreach (byte part in BytesOf(value)) hash.Add(part);
            return hash.ToHashCode();
        }

        static ReadOnlySpan<byte> BytesOf<T>(T value) where T : struct, IValue
        {
            scratch = scratch ?? new Writer();
            scratch.Length = 0;
            value.Write(scratch);
            return new ReadOnlySpan<byte>(scratch.Bytes, 0, scratch.Length);
        }

        internal static string Text(object value)
        {
            if (value is string || !(value is IEnumerable items)) return FormattableString.Invariant($"{value ?? "null"}");
            var text = new StringBuilder();
            foreach (object item in items) text.Append(text.Length > 0 ? ", " : "").Append(Text(item));
            return $"[{text}]";
        }
    }
}
