    public struct $TYPE : $INTERFACE, IEquatable<$TYPE>
    {
        $MEMBERSpublic static bool operator ==($TYPE left, $TYPE right) => Wire.Same(left, right);
        public static bool operator !=($TYPE left, $TYPE right) => !Wire.Same(left, right);
        public readonly bool Equals($TYPE other) => Wire.Same(this, other);
        public override readonly bool Equals(object other) => other is $TYPE value && Wire.Same(this, value);
        public override readonly int GetHashCode() => Wire.Hash(this);
        public override readonly string ToString() => $TEXT;

        $NUMBER[MethodImpl(MethodImplOptions.AggressiveInlining)]
        readonly void IValue.Write(Writer writer) => Wire.Write_$TYPE(writer, this);
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        void IReadable.Read(ref Reader reader) => this = Wire.Read_$TYPE(ref reader);
    }
