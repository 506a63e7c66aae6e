/* The game `$LIB`, for C99 and C++. Written by cascade: write it again after each change to the game.
 *
 * A host uses the sections "The game's types", "The simulation" and "The game's functions". */

#ifndef $UPPER_H
#define $UPPER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The game's types ---- */

/* The handle of an entity. Once its entity is destroyed it is dead for ever. */
typedef uint64_t $LIB_entity;

/* The entity that holds global facts and outputs. */
#define $UPPER_GLOBAL (($LIB_entity)0)

/* UTF-8. One that the game gives also ends in a zero byte, which its length does not count. */
typedef struct $LIB_string {
    const char *text;
    size_t length;
} $LIB_string;

static inline $LIB_string $LIB_text(const char *text) {
    $LIB_string string = {text, strlen(text)};
    return string;
}

$DECLARATIONS
$DEFINITIONS/* ---- Values as bytes ---- */

typedef struct $LIB_buffer {
    uint8_t *bytes;
    size_t length, capacity;
    /* Once it is set, nothing is added. */
    bool is_out_of_memory;
} $LIB_buffer;

/* What precedes an allocation that holds a list or a string. */
typedef union $LIB_block {
    union $LIB_block *next;
    uint64_t alignment;
} $LIB_block;

typedef struct $LIB_reader {
    const uint8_t *bytes;
    size_t left;
    $LIB_block **blocks;
    bool is_cut_off, is_out_of_memory;
} $LIB_reader;

static inline void $LIB_append($LIB_buffer *out, const void *bytes, size_t length) {
    if (out->is_out_of_memory || length == 0) return;
    if (length > out->capacity - out->length) {
        size_t capacity = 2 * (out->length + length);
        uint8_t *grown = length < SIZE_MAX / 2 - out->length ? (uint8_t *)realloc(out->bytes, capacity) : NULL;
        out->is_out_of_memory = !grown;
        if (!grown) return;
        out->bytes = grown;
        out->capacity = capacity;
    }
    memcpy(out->bytes + out->length, bytes, length);
    out->length += length;
}

static inline void $LIB_store(uint8_t *bytes, uint64_t number, size_t size) {
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(number >> 8 * i);
}

static inline void $LIB_put($LIB_buffer *out, uint64_t number, size_t size) {
    uint8_t bytes[8];
    $LIB_store(bytes, number, size);
    $LIB_append(out, bytes, size);
}

static inline const uint8_t *$LIB_skip($LIB_reader *in, size_t length) {
    const uint8_t *bytes = in->bytes;
    in->is_cut_off |= length > in->left;
    if (in->is_cut_off) return NULL;
    in->bytes += length;
    in->left -= length;
    return bytes;
}

static inline uint64_t $LIB_take($LIB_reader *in, size_t size) {
    const uint8_t *bytes = $LIB_skip(in, size);
    uint64_t number = 0;
    for (size_t i = 0; bytes && i < size; i++) number |= (uint64_t)bytes[i] << 8 * i;
    return number;
}

/* Zeroed room for so many items, and one more. */
static inline void *$LIB_allocate($LIB_reader *in, size_t size, size_t count) {
    bool fits = count < (SIZE_MAX - sizeof($LIB_block)) / size;
    $LIB_block *block = fits ? ($LIB_block *)calloc(1, sizeof *block + size * (count + 1)) : NULL;
    in->is_out_of_memory |= !block;
    if (!block) return NULL;
    block->next = *in->blocks;
    *in->blocks = block;
    return block + 1;
}

/* Reads a list's count, and gives room for its items. */
static inline void *$LIB_take_list($LIB_reader *in, size_t size, size_t *count) {
    size_t wanted = (size_t)$LIB_take(in, 4);
    in->is_cut_off |= wanted > in->left;
    void *items = wanted > 0 && !in->is_cut_off ? $LIB_allocate(in, size, wanted) : NULL;
    *count = items ? wanted : 0;
    return items;
}

/* A number crosses as the unsigned integer that has its bits. */
#define $UPPER_SCALAR(word, type, bits)                                          \
    static inline void $LIB_write_##word($LIB_buffer *out, const type *value) { \
        bits number;                                                             \
        memcpy(&number, value, sizeof number);                                   \
        $LIB_put(out, number, sizeof number);                                    \
    }                                                                            \
    static inline void $LIB_read_##word($LIB_reader *in, type *value) {         \
        bits number = (bits)$LIB_take(in, sizeof number);                        \
        memcpy(value, &number, sizeof number);                                   \
    }

$UPPER_SCALAR(bool, bool, uint8_t)
$UPPER_SCALAR(u8, uint8_t, uint8_t)
$UPPER_SCALAR(i8, int8_t, uint8_t)
$UPPER_SCALAR(u16, uint16_t, uint16_t)
$UPPER_SCALAR(i16, int16_t, uint16_t)
$UPPER_SCALAR(u32, uint32_t, uint32_t)
$UPPER_SCALAR(i32, int32_t, uint32_t)
$UPPER_SCALAR(u64, uint64_t, uint64_t)
$UPPER_SCALAR(i64, int64_t, uint64_t)
$UPPER_SCALAR(f32, float, uint32_t)
$UPPER_SCALAR(f64, double, uint64_t)
$UPPER_SCALAR(entity, $LIB_entity, uint64_t)

static inline void $LIB_write_string($LIB_buffer *out, const $LIB_string *value) {
    $LIB_put(out, value->length, 4);
    $LIB_append(out, value->text, value->length);
}

static inline void $LIB_read_string($LIB_reader *in, $LIB_string *value) {
    char *text = (char *)$LIB_take_list(in, 1, &value->length);
    if (text) memcpy(text, $LIB_skip(in, value->length), value->length);
    value->text = text ? text : "";
}

$PROTOTYPES
$FUNCTIONS
