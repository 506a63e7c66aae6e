static inline $LIB_status $LIB_with_$TYPE($LIB_simulation *sim, $LIB_$TYPE value) {
    size_t start = $LIB_begin_record(&sim->outputs_to_spawn, $NUMBER);
    $LIB_write_$TYPE(&sim->outputs_to_spawn, &value);
    return $LIB_end_record(sim, &sim->outputs_to_spawn, start);
}

static inline $LIB_status $LIB_get_$TYPE($LIB_simulation *sim, $LIB_entity entity, $LIB_$TYPE *value, bool *has_value) {
    $LIB_reader in;
    $LIB_put(&sim->arguments, $NUMBER, 4);
    $LIB_write_entity(&sim->arguments, &entity);
    $LIB_status status = $LIB_call(sim, $UPPER_DO_GET, &sim->arguments, &in);
    memset(value, 0, sizeof *value);
    $LIB_read_bool(&in, has_value);
    if (*has_value) $LIB_read_$TYPE(&in, value);
    return status == $UPPER_OK ? $LIB_check(sim, &in) : status;
}

static inline $LIB_status $LIB_all_$TYPE($LIB_simulation *sim, const $LIB_entry_$TYPE **holders, size_t *count) {
    $LIB_reader in;
    $LIB_put(&sim->arguments, $NUMBER, 4);
    $LIB_status status = $LIB_call(sim, $UPPER_DO_ALL, &sim->arguments, &in);
    *holders = $LIB_take_entries_$TYPE(&in, count);
    return status == $UPPER_OK ? $LIB_check(sim, &in) : status;
}

typedef struct $LIB_mutation_$TYPE {
    $LIB_entity entity;
    bool has_previous, has_next;
    $LIB_$TYPE previous, next;
} $LIB_mutation_$TYPE;

static inline $LIB_status $LIB_mutations_$TYPE(
    $LIB_simulation *sim, const $LIB_mutation_$TYPE **mutations, size_t *count) {
    $LIB_reader in = $LIB_section(sim, $NUMBER);
    $LIB_mutation_$TYPE *items = ($LIB_mutation_$TYPE *)$LIB_take_list(&in, sizeof *items, count);
    for (size_t i = 0; i < *count; i++) {
        $LIB_read_entity(&in, &items[i].entity);
        $LIB_read_bool(&in, &items[i].has_previous);
        $LIB_read_bool(&in, &items[i].has_next);
        if (items[i].has_previous) $LIB_read_$TYPE(&in, &items[i].previous);
        if (items[i].has_next) $LIB_read_$TYPE(&in, &items[i].next);
    }
    *mutations = items;
    return $LIB_check(sim, &in);
}
