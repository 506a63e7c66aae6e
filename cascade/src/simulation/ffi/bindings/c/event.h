static inline $LIB_status $LIB_events_$TYPE($LIB_simulation *sim, const $LIB_entry_$TYPE **events, size_t *count) {
    $LIB_reader in = $LIB_section(sim, $NUMBER);
    *events = $LIB_take_entries_$TYPE(&in, count);
    return $LIB_check(sim, &in);
}
