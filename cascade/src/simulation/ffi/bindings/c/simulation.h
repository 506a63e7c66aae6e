/* ---- Calls of the library ---- */

typedef enum $LIB_status {
    $STATUSES
} $LIB_status;

typedef enum $LIB_operation {
    $OPERATIONS
} $LIB_operation;

#define $UPPER_FINGERPRINT UINT64_C($FINGERPRINT)

/* Its bytes last until the same thread's next call. */
typedef struct $LIB_reply {
    const uint8_t *bytes;
    size_t length;
} $LIB_reply;

uint32_t $LIB_cascade_call(uint64_t fingerprint, uint64_t handle, uint32_t operation, const uint8_t *inputs,
    size_t inputs_length, const uint8_t *arguments, size_t arguments_length, $LIB_reply *reply);

/* A world and its rules. Its fields are private. Do not copy one, or use it from two threads at once. */
typedef struct $LIB_simulation {
    uint64_t handle;
    $LIB_buffer inputs, outputs_to_spawn, arguments, changes, error;
    $LIB_block *blocks;
} $LIB_simulation;

static inline void $LIB_clear($LIB_buffer *buffer) {
    buffer->length = 0;
    buffer->is_out_of_memory = false;
}

static inline $LIB_status $LIB_fail($LIB_simulation *sim, $LIB_status status, const void *text, size_t length) {
    $LIB_clear(&sim->error);
    $LIB_append(&sim->error, text, length);
    $LIB_put(&sim->error, 0, 1);
    return status;
}

static inline $LIB_status $LIB_fail_for_memory($LIB_simulation *sim) {
    return $LIB_fail(sim, $UPPER_OUT_OF_MEMORY, NULL, 0);
}

static inline $LIB_reader $LIB_reader_of($LIB_simulation *sim, const uint8_t *bytes, size_t length) {
    $LIB_reader reader = {bytes, length, &sim->blocks, false, false};
    return reader;
}

static inline $LIB_status $LIB_check($LIB_simulation *sim, const $LIB_reader *in) {
    const char *text = "the game wrote a value that does not fit its type";
    if (in->is_out_of_memory) return $LIB_fail_for_memory(sim);
    return in->is_cut_off ? $LIB_fail(sim, $UPPER_UNWRITABLE, text, strlen(text)) : $UPPER_OK;
}

/* Sends the arguments, after the inputs if the operation depends on them, and empties what it has sent. */
static inline $LIB_status $LIB_call(
    $LIB_simulation *sim, $LIB_operation operation, $LIB_buffer *arguments, $LIB_reader *in) {
    bool sends_inputs = operation == $UPPER_DO_TICK || operation == $UPPER_DO_FORK || operation == $UPPER_DO_SAVE ||
        operation == $UPPER_DO_LOAD || operation == $UPPER_DO_STATE_HASH;
    $LIB_reply reply = {NULL, 0};
    $LIB_status status = $UPPER_OUT_OF_MEMORY;
    if (!arguments->is_out_of_memory) {
        status = ($LIB_status)$LIB_cascade_call($UPPER_FINGERPRINT, sim->handle, operation, sim->inputs.bytes,
            sends_inputs ? sim->inputs.length : 0, arguments->bytes, arguments->length, &reply);
        if (sends_inputs) $LIB_clear(&sim->inputs);
    }
    $LIB_clear(arguments);
    *in = $LIB_reader_of(sim, reply.bytes, status == $UPPER_OK ? reply.length : 0);
    return status == $UPPER_OK ? status : $LIB_fail(sim, status, reply.bytes, reply.length);
}

/* For a reply that is one number. The number is 0 after an error. */
static inline $LIB_status $LIB_ask($LIB_simulation *sim, $LIB_operation operation, uint64_t *number) {
    $LIB_reader in;
    $LIB_status status = $LIB_call(sim, operation, &sim->arguments, &in);
    *number = $LIB_take(&in, in.left);
    return status;
}

/* Gives where the record begins. */
static inline size_t $LIB_begin_record($LIB_buffer *out, uint32_t number) {
    size_t start = out->length;
    $LIB_put(out, number, 8);
    return start;
}

/* Fills in the record's length, or takes the record back. */
static inline $LIB_status $LIB_end_record($LIB_simulation *sim, $LIB_buffer *out, size_t start) {
    if (out->is_out_of_memory || out->length - start > UINT32_MAX) {
        out->length = start;
        out->is_out_of_memory = false;
        return $LIB_fail_for_memory(sim);
    }
    $LIB_store(out->bytes + start + 4, out->length - start - 8, 4);
    return $UPPER_OK;
}

/* What the last tick's reply has for the type with this number. */
static inline $LIB_reader $LIB_section($LIB_simulation *sim, uint32_t number) {
    static const uint8_t empty_list[4] = {0};
    $LIB_reader in = $LIB_reader_of(sim, sim->changes.bytes, sim->changes.length);
    while (in.left > 0 && !in.is_cut_off) {
        uint64_t found = $LIB_take(&in, 4);
        size_t length = (size_t)$LIB_take(&in, 4);
        const uint8_t *bytes = $LIB_skip(&in, length);
        if (bytes && found == number) return $LIB_reader_of(sim, bytes, length);
    }
    return $LIB_reader_of(sim, empty_list, sizeof empty_list);
}

/* ---- The simulation ---- */

typedef struct $LIB_report {
    uint64_t tick, accepted, duplicates, rejected, vetoed, calls, skipped, mutations;
    uint32_t steps;
} $LIB_report;

/* The text of the last error. It lasts until the next error, or until the simulation is freed. */
static inline const char *$LIB_error(const $LIB_simulation *sim) {
    if (sim->error.is_out_of_memory || sim->error.length == 1) return "out of memory";
    return sim->error.length > 0 ? (const char *)sim->error.bytes : "";
}

/* Frees each list, string and save that the simulation has given. A tick does that too. */
static inline void $LIB_release($LIB_simulation *sim) {
    while (sim->blocks) {
        $LIB_block *block = sim->blocks;
        sim->blocks = block->next;
        free(block);
    }
}

/* Free the simulation afterwards even if this fails, since it holds the error's text. */
static inline $LIB_status $LIB_create($LIB_simulation *sim$SETUP_PARAMETER) {
    memset(sim, 0, sizeof *sim);
    $WRITE_SETUP
    return $LIB_ask(sim, $UPPER_DO_CREATE, &sim->handle);
}

/* It is safe to call twice. Any later call of the library gives $UPPER_STALE_HANDLE. */
static inline void $LIB_free($LIB_simulation *sim) {
    $LIB_buffer *buffers[] = {&sim->inputs, &sim->outputs_to_spawn, &sim->arguments, &sim->changes, &sim->error};
    $LIB_reader in;
    if (sim->handle) $LIB_call(sim, $UPPER_DO_FREE, &sim->arguments, &in);
    $LIB_release(sim);
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) free(buffers[i]->bytes);
    memset(sim, 0, sizeof *sim);
}

/* Makes `copy` an independent simulation with the same state and queued inputs. */
static inline $LIB_status $LIB_fork($LIB_simulation *sim, $LIB_simulation *copy) {
    memset(copy, 0, sizeof *copy);
    return $LIB_ask(sim, $UPPER_DO_FORK, &copy->handle);
}

/* Makes an entity with the outputs that the `with` functions have been given since the last spawn. */
static inline $LIB_status $LIB_spawn($LIB_simulation *sim, $LIB_entity *entity) {
    $LIB_reader in;
    $LIB_status status = $LIB_call(sim, $UPPER_DO_SPAWN, &sim->outputs_to_spawn, &in);
    *entity = status == $UPPER_OK ? $LIB_take(&in, 8) : UINT64_MAX;
    return status;
}

/* Sends the inputs, runs a tick and fetches its changes. After an error there are none. `report` may be null. */
static inline $LIB_status $LIB_tick($LIB_simulation *sim, $LIB_report *report) {
    $LIB_report ignored, *it = report ? report : &ignored;
    uint64_t *counts[] = {&it->tick, &it->accepted, &it->duplicates, &it->rejected, &it->vetoed, &it->calls,
        &it->skipped, &it->mutations};
    $LIB_reader in;
    $LIB_status status = $LIB_call(sim, $UPPER_DO_TICK, &sim->arguments, &in);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) $LIB_read_u64(&in, counts[i]);
    $LIB_read_u32(&in, &it->steps);
    $LIB_release(sim);
    $LIB_clear(&sim->changes);
    $LIB_append(&sim->changes, in.bytes, in.left);
    return sim->changes.is_out_of_memory ? $LIB_fail_for_memory(sim) : status;
}

/* The entities that the last tick destroyed. */
static inline $LIB_status $LIB_destroyed($LIB_simulation *sim, const $LIB_entity **entities, size_t *count) {
    $LIB_reader in = $LIB_section(sim, 0);
    $LIB_entity *items = ($LIB_entity *)$LIB_take_list(&in, sizeof *items, count);
    for (size_t i = 0; i < *count; i++) $LIB_read_entity(&in, &items[i]);
    *entities = items;
    return $LIB_check(sim, &in);
}

static inline $LIB_status $LIB_is_alive($LIB_simulation *sim, $LIB_entity entity, bool *is_alive) {
    uint64_t answer;
    $LIB_write_entity(&sim->arguments, &entity);
    $LIB_status status = $LIB_ask(sim, $UPPER_DO_IS_ALIVE, &answer);
    *is_alive = answer;
    return status;
}

/* The number of the next tick: how many have committed. */
static inline $LIB_status $LIB_tick_number($LIB_simulation *sim, uint64_t *number) {
    return $LIB_ask(sim, $UPPER_DO_TICK_NUMBER, number);
}

/* The hash that a Rust host gets for the same state and queued inputs. */
static inline $LIB_status $LIB_state_hash($LIB_simulation *sim, uint64_t *hash) {
    return $LIB_ask(sim, $UPPER_DO_STATE_HASH, hash);
}

/* Sets the seed of the rules' random numbers. */
static inline $LIB_status $LIB_reseed($LIB_simulation *sim, uint64_t seed) {
    $LIB_reader in;
    $LIB_write_u64(&sim->arguments, &seed);
    return $LIB_call(sim, $UPPER_DO_RESEED, &sim->arguments, &in);
}

static inline $LIB_status $LIB_save($LIB_simulation *sim, bool as_json, const uint8_t **bytes, size_t *length) {
    $LIB_reader in;
    $LIB_write_bool(&sim->arguments, &as_json);
    $LIB_status status = $LIB_call(sim, $UPPER_DO_SAVE, &sim->arguments, &in);
    void *save = status == $UPPER_OK ? $LIB_allocate(&in, 1, in.left) : NULL;
    *length = save ? in.left : 0;
    *bytes = save ? (const uint8_t *)memcpy(save, in.bytes, in.left) : NULL;
    return status == $UPPER_OK ? $LIB_check(sim, &in) : status;
}

/* Replaces the state and the queued inputs with a save's. There are no changes until the next tick. */
static inline $LIB_status $LIB_load($LIB_simulation *sim, const uint8_t *bytes, size_t length) {
    $LIB_reader in;
    $LIB_buffer save = {(uint8_t *)bytes, length, length, false};
    $LIB_status status = $LIB_call(sim, $UPPER_DO_LOAD, &save, &in);
    if (status == $UPPER_OK) $LIB_clear(&sim->changes);
    return status;
}

/* ---- The game's functions ----
 *
 * emit       queues a fact on an entity
 * overwrite  queues a value for an output, which the next tick sets before its first rule runs
 * with       adds an output to the entity that the next spawn makes
 * get        reads an entity's output; `has_value` is false if the entity is dead or has none
 * all        lists the entities that have an output, with their values
 * mutations  lists how the last tick changed an output
 * events     lists the events of one type that the last tick published */

$ACCESSORS
#ifdef __cplusplus
}
#endif

#endif
