static inline $LIB_status $LIB_$VERB_$TYPE($LIB_simulation *sim, $LIB_entity entity, $LIB_$TYPE value) {
    size_t start = $LIB_begin_record(&sim->inputs, $NUMBER);
    $LIB_write_entity(&sim->inputs, &entity);
    $LIB_write_$TYPE(&sim->inputs, &value);
    return $LIB_end_record(sim, &sim->inputs, start);
}
