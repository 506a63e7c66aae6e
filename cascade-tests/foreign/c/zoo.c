/* Plays the zoo through its C header. */

#include <stdio.h>

#include "zoo.h"

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) CHECK((call) == ZOO_OK)
#define FAILS(sim, call, status, part) CHECK((call) == (status) && strstr(zoo_error(sim), part))

static const zoo_Setup setup = {.queued_inputs = 100};

static bool is_the_sample(zoo_simulation *sim, zoo_Everything value) {
    const zoo_entry_Compared *answers;
    size_t count;
    OK(zoo_emit_Compare(sim, ZOO_GLOBAL, (zoo_Compare){value}));
    OK(zoo_tick(sim, NULL));
    OK(zoo_events_Compared(sim, &answers, &count));
    CHECK(count == 1);
    return answers[0].value.value;
}

static void every_kind_of_field_crosses_both_ways(zoo_simulation *sim) {
    zoo_entity who = (uint64_t)2 << 32 | 7;
    zoo_Effect heal = {zoo_Effect_Heal, .as.heal = {.amount = 9, .target = who}};
    zoo_Effect effects[] = {
        {.kind = zoo_Effect_Nothing},
        {zoo_Effect_Draw, .as.draw = {2, {true, zoo_Suit_Hearts}}},
        {zoo_Effect_All, .as.all = {{&heal, 1}}},
    };
    zoo_Everything literal = {
        .unsigned_numbers = {200, 60000, 4000000000, UINT64_MAX - 1, 5},
        .signed_numbers = {-100, -30000, -2000000000, INT64_MIN + 1},
        .wide = {{.low = 4, .high = 3}, {.low = UINT64_MAX - 1, .high = -1}},
        .floats = {1.5f, -0.1},
        .flag = true,
        .letter = 0x1f980,
        .text = zoo_text("naïve 🦀"),
        .who = who,
        .friend_ = {true, ZOO_GLOBAL},
        .maybe_maybe = {{{.has_value = false}, {.has_value = true}, {true, {true, 3}}}},
        .grid = {(zoo_list_i16[]){{(int16_t[]){1, -2}, 2}, {NULL, 0}}, 2},
        .few = {(zoo_Suit[]){zoo_Suit_Hearts, zoo_Suit_Clubs}, 2},
        .prices = {(zoo_tuple2_string_u32[]){{zoo_text("axe"), 30}, {zoo_text("bow"), 45}}, 2},
        .seen = {(uint8_t[]){1, 2}, 2},
        .effect = {zoo_Effect_All, .as.all = {{effects, 3}}},
        .ranges = {{1, 2}, {0.25f, 0.5f}},
        .outcome = {zoo_ResultSuit_Err, .as.err = {zoo_Suit_Hearts}},
    };
    CHECK(is_the_sample(sim, literal));
    literal.nickname.has_value = true;
    CHECK(!is_the_sample(sim, literal));

    zoo_Sample sample;
    bool has_sample;
    OK(zoo_get_Sample(sim, ZOO_GLOBAL, &sample, &has_sample));
    CHECK(has_sample && strcmp(sample.value.text.text, "naïve 🦀") == 0);
    CHECK(is_the_sample(sim, sample.value));
}

static void changes_and_state_follow_the_ticks(zoo_simulation *sim) {
    zoo_entity ant, bee;
    OK(zoo_with_Health(sim, (zoo_Health){10}));
    OK(zoo_spawn(sim, &ant));
    OK(zoo_with_Health(sim, (zoo_Health){20}));
    OK(zoo_with_Stance(sim, zoo_Stance_Calm));
    OK(zoo_spawn(sim, &bee));
    OK(zoo_tick(sim, NULL));

    zoo_report report;
    OK(zoo_emit_HitFire(sim, bee, (zoo_HitFire){4}));
    OK(zoo_overwrite_Stance(sim, bee, zoo_Stance_Angry));
    OK(zoo_emit_Destroy(sim, ant, (zoo_Destroy){0}));
    OK(zoo_tick(sim, &report));
    CHECK(report.tick == 1 && report.mutations == 3 && report.steps == 1);

    size_t count;
    const zoo_mutation_Health *changes;
    OK(zoo_mutations_Health(sim, &changes, &count));
    CHECK(count == 2 && changes[0].entity == bee && changes[0].previous.value == 20 && changes[0].next.value == 16);
    CHECK(changes[1].entity == ant && changes[1].has_previous && !changes[1].has_next);
    const zoo_entry_Cry *cries;
    OK(zoo_events_Cry(sim, &cries, &count));
    CHECK(count == 1 && cries[0].value.kind == zoo_Cry_Left && cries[0].value.as.left.item2.items[1].value == 4);
    const zoo_entity *destroyed;
    OK(zoo_destroyed(sim, &destroyed, &count));
    CHECK(count == 1 && destroyed[0] == ant);
    const zoo_entry_Stance *stances;
    OK(zoo_all_Stance(sim, &stances, &count));
    CHECK(count == 1 && stances[0].entity == bee && stances[0].value == zoo_Stance_Angry);
    bool ant_lives, bee_lives;
    OK(zoo_is_alive(sim, ant, &ant_lives));
    OK(zoo_is_alive(sim, bee, &bee_lives));
    CHECK(!ant_lives && bee_lives);
}

static void forks_and_saves_have_the_queued_inputs(zoo_simulation *sim) {
    zoo_simulation copy;
    uint64_t forked, changed, loaded, number;
    const uint8_t *save;
    size_t length;
    OK(zoo_emit_Roll(sim, ZOO_GLOBAL, (zoo_Roll){0}));
    OK(zoo_fork(sim, &copy));
    OK(zoo_state_hash(&copy, &forked));
    OK(zoo_reseed(&copy, 5));
    OK(zoo_state_hash(&copy, &changed));
    OK(zoo_tick(&copy, NULL));
    OK(zoo_tick_number(&copy, &number));
    OK(zoo_save(sim, false, &save, &length));
    FAILS(&copy, zoo_load(&copy, save, length / 2), ZOO_SAVE_FAILED, "file");
    OK(zoo_load(&copy, save, length));
    OK(zoo_state_hash(&copy, &loaded));
    CHECK(number == 1 && changed != forked && loaded == forked);
    zoo_free(&copy);
}

static void errors_have_their_text(zoo_simulation *sim) {
    OK(zoo_emit_Cast(sim, ZOO_GLOBAL, (zoo_Cast){{zoo_Effect_Draw, .as.draw = {1, {true, (zoo_Suit)7}}}}));
    OK(zoo_emit_PanicInRule(sim, ZOO_GLOBAL, (zoo_PanicInRule){0}));
    FAILS(sim, zoo_tick(sim, NULL), ZOO_INPUTS_REFUSED, "cannot read a `Cast`");
    FAILS(sim, zoo_tick(sim, NULL), ZOO_TICK_FAILED, "the rule exploded");
    OK(zoo_emit_PanicInDecoding(sim, ZOO_GLOBAL, (zoo_PanicInDecoding){13}));
    FAILS(sim, zoo_tick(sim, NULL), ZOO_PANICKED, "unlucky");
    zoo_free(sim);
    FAILS(sim, zoo_tick(sim, NULL), ZOO_STALE_HANDLE, "freed");
}

int main(void) {
    void (*tests[])(zoo_simulation *) = {every_kind_of_field_crosses_both_ways, changes_and_state_follow_the_ticks,
        forks_and_saves_have_the_queued_inputs, errors_have_their_text};
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        zoo_simulation sim;
        OK(zoo_create(&sim, setup));
        tests[i](&sim);
        zoo_free(&sim);
    }
    puts("ok: the zoo from C");
    return 0;
}
