typedef struct $LIB_entry_$TYPE {
    $LIB_entity entity;
    $LIB_$TYPE value;
} $LIB_entry_$TYPE;

static inline const $LIB_entry_$TYPE *$LIB_take_entries_$TYPE($LIB_reader *in, size_t *count) {
    $LIB_entry_$TYPE *items = ($LIB_entry_$TYPE *)$LIB_take_list(in, sizeof *items, count);
    for (size_t i = 0; i < *count; i++) {
        $LIB_read_entity(in, &items[i].entity);
        $LIB_read_$TYPE(in, &items[i].value);
    }
    return items;
}
