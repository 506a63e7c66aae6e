    /// <summary>Rust's <c>[T; $LENGTH]</c>. It is a value, so it makes no garbage.</summary>
    public struct Array$LENGTH<T> : IReadOnlyList<T>
    {
        T $FIELDS;

        public Array$LENGTH($PARAMETERS)
        {
            $ASSIGNMENTS
        }

        public readonly int Count => $LENGTH;

        public T this[int index]
        {
            readonly get => index switch
            {
                $GETTERS
                _ => throw new IndexOutOfRangeException(),
            };
            set
            {
                switch (index)
                {
                    $SETTERS
                    default: throw new IndexOutOfRangeException();
                }
            }
        }

        public override readonly string ToString() => Wire.Text(this);
        public readonly ItemEnumerator<Array$LENGTH<T>, T> GetEnumerator() => new ItemEnumerator<Array$LENGTH<T>, T>(this);
        readonly IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        readonly IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
