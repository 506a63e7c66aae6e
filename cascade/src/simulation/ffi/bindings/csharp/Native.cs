using System;
using System.Runtime.InteropServices;

namespace $NAMESPACE
{
    /// <summary>How a call of the game's library went.</summary>
    public enum CallStatus : uint
    {
        $STATUSES
    }

    /// <summary>An error of the game's library. Its message is the text that a Rust host would get.</summary>
    public sealed class SimulationException : Exception
    {
        public CallStatus Status { get; }

        internal SimulationException(CallStatus status, string message) : base(message) => Status = status;
    }

    enum NativeOperation : uint
    {
        $OPERATIONS
    }

    /// <summary>A copy of the bytes that a call gave.</summary>
    sealed class Reply
    {
        internal byte[] Bytes = Array.Empty<byte>();
        internal int Length;

        /// <summary>Counts how often the bytes have been replaced.</summary>
        internal int Version;

        internal Reader At(int position) => new Reader { Bytes = Bytes, Position = position };
    }

    /// <summary>The library's one function.</summary>
    static class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "$LIB";
#endif
        const ulong Fingerprint = $FINGERPRINT;

        /// <summary>How many facts, outputs and events the schema has.</summary>
        internal const int TypeCount = $TYPE_COUNT;

        [StructLayout(LayoutKind.Sequential)]
        struct NativeReply
        {
            public IntPtr Bytes;
            public UIntPtr Length;
        }

        [DllImport(Library, EntryPoint = "$LIB_cascade_call", CallingConvention = CallingConvention.Cdecl)]
        static extern CallStatus Cross(ulong fingerprint, ulong handle, NativeOperation operation, byte[] inputs,
            UIntPtr inputsLength, byte[] arguments, UIntPtr argumentsLength, out NativeReply reply);

        internal static void Call(ulong handle, NativeOperation operation, ArraySegment<byte> inputs,
            ArraySegment<byte> arguments, Reply reply)
        {
            var status = Cross(Fingerprint, handle, operation, inputs.Array, (UIntPtr)inputs.Count, arguments.Array,
                (UIntPtr)arguments.Count, out var given);
            int length = checked((int)given.Length);
            if (length > reply.Bytes.Length) reply.Bytes = new byte[length + Math.Min(length, int.MaxValue - length) / 2];
            if (length > 0) Marshal.Copy(given.Bytes, reply.Bytes, 0, length);
            reply.Length = length;
            reply.Version = unchecked(reply.Version + 1);
            if (status != CallStatus.Ok) throw new SimulationException(status, Writer.Utf8.GetString(reply.Bytes, 0, length));
        }

        /// <summary>It never throws, so that a finalizer can call it.</summary>
        internal static void Free(ulong handle) =>
            Cross(Fingerprint, handle, NativeOperation.Free, null, UIntPtr.Zero, null, UIntPtr.Zero, out _);
    }
}
