/* Plays the commands of `short.script` on the map that is its input, and prints the state hash after each tick. */

#include <inttypes.h>
#include <stdio.h>

#include "dungeon_sim.h"

static dungeon_sim_simulation sim;

static void check(dungeon_sim_status status) {
    if (status == DUNGEON_SIM_OK) return;
    fprintf(stderr, "%s\n", dungeon_sim_error(&sim));
    exit(1);
}

static void tick(void) {
    dungeon_sim_report report;
    uint64_t hash;
    check(dungeon_sim_tick(&sim, &report));
    check(dungeon_sim_state_hash(&sim, &hash));
    printf("tick %" PRIu64 ": %016" PRIx64 "\n", report.tick, hash);
}

static dungeon_sim_entity find_hero(void) {
    const dungeon_sim_entry_Species *creature;
    size_t count;
    check(dungeon_sim_all_Species(&sim, &creature, &count));
    /* A map without a hero has been refused. */
    while (creature->value != dungeon_sim_Species_Hero) creature++;
    return creature->entity;
}

int main(void) {
    static char map[1 << 16];
    check(dungeon_sim_create(&sim, (dungeon_sim_string){map, fread(map, 1, sizeof map, stdin)}));
    dungeon_sim_entity hero = find_hero();
    dungeon_sim_Offset east = {1, 0};

    tick();
    check(dungeon_sim_emit_Walk(&sim, hero, (dungeon_sim_Walk){east}));
    tick();
    check(dungeon_sim_emit_Take(&sim, hero, (dungeon_sim_Take){0}));
    tick();
    check(dungeon_sim_emit_Drag(&sim, hero, (dungeon_sim_Drag){.from = 1, .to = 0}));
    tick();
    check(dungeon_sim_emit_Dash(&sim, hero, (dungeon_sim_Dash){east}));
    tick();
    check(dungeon_sim_emit_Attack(&sim, hero, (dungeon_sim_Attack){east}));
    tick();

    dungeon_sim_free(&sim);
    return 0;
}
