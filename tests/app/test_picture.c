/* The picture in `retick sim`: its report, table and limits, and the examples that the docs measure. */
#include "app/fixture.h"

#include <math.h>

#define BAD_LINK "--rtt 150 --jitter 20 --loss 5"

static const char ROLLING[] = "function on_fixed_update()\n"
                              "  for _, ball in ipairs(players()) do ball:set_velocity({ 3, 0, 0 }) end\n"
                              "end\n";
static const char VEERING[] = "function on_fixed_update()\n"
                              "  local aside = net_is_server() and 0 or 3\n"
                              "  for _, ball in ipairs(players()) do ball:set_velocity({ 3, 0, aside }) end\n"
                              "end\n";

static const json_t *picture_at(const json_t *report, size_t index) {
    return member(client_at(report, index), "picture", JSON_OBJECT);
}

static double figure_in(const json_t *picture, const char *group, const char *flaw, const char *figure) {
    return number_in(member(member(picture, group, JSON_OBJECT), flaw, JSON_OBJECT), figure);
}

static void a_flaw_is_in_the_report_and_the_table_with_its_worst_moment(void **state) {
    (void)state;
    write_ball_game(VEERING);
    const program *run = retick_run(0, "sim game --seconds 4 --rtt 150 --report out.json");
    json_t *report = read_report("out.json");
    const json_t *picture = picture_at(report, 0), *worst = json_array_get(member(picture, "worst", JSON_ARRAY), 0);
    assert_between(figure_in(picture, "avatar", "off_path", "p99"), 0.4, 0.9);
    assert_near(figure_in(picture, "avatar", "off_path", "pct"), 100, 0);
    assert_near(figure_in(picture, "bodies", "off_path", "frames"), 0, 0);
    assert_near(number_in(worst, "amount"), figure_in(picture, "avatar", "off_path", "max"), 0);
    assert_string_equal(text_in(worst, "entity"), "Ball");
    assert_string_equal(text_in(worst, "cause"), "correction");
    assert_near(number_after(run->err, "\navatar "), 100 * figure_in(picture, "avatar", "off_path", "p99"), 0.06);
    assert_near(number_after(run->err, " m, Ball #1, on client 1 at tick "), number_in(worst, "tick"), 0);
    json_decref(report);
}

static void a_figure_over_its_limit_fails_the_run(void **state) {
    (void)state;
    write_ball_game(ROLLING);
    const char *command = "sim game --seconds 4 --rtt 150 --limit off_path.max=0.1,full_sets=0 --limit rollbacks=0";
    assert_lacks(retick_run(0, "%s", command)->err, "worst off_path");
    write_ball_game(VEERING);
    const program *run = retick_run(1, "%s --report out.json", command);
    assert_at_least(number_after(run->err, "avatar.off_path.max is "), 0.4);
    assert_contains(run->err, " on client 1, over its limit of 0.1\n");
    json_t *report = read_report("out.json");
    assert_int_equal(json_array_size(member(report, "failures", JSON_ARRAY)), 2);
    json_decref(report);
}

static void a_limit_on_what_was_never_measured_fails_the_run(void **state) {
    (void)state;
    write_ball_game(ROLLING);
    assert_contains(retick_run(1, "sim game --seconds 4 --limit players.off_path.p99=1")->err, "never measured");
    assert_contains(retick_run(1, "sim game --seconds 1 --limit inside.pct=1")->err, "never measured");
    assert_contains(retick_run(1, "sim game --seconds 1 --limit rollbacks=1")->err, "never measured");
}

static void a_bad_limit_is_refused_before_the_run(void **state) {
    (void)state;
    write_ball_game("print('started')");
    static const char *const NAMES[] = {"offpath.p99", "avatar.off_path", "avatar.off_path.p99.x", "worst", "."};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        const program *run = retick_run(2, "sim game --limit %s=1", NAMES[i]);
        assert_contains(run->err, "--limit has no figure");
        assert_lacks(run->out, "started");
    }
    static const char *const ENDINGS[] = {"", "=", "=1cm", "=-1", "=nan", "=1,"};
    for (size_t i = 0; i < sizeof ENDINGS / sizeof *ENDINGS; i++)
        assert_contains(retick_run(2, "sim game --limit inside.pct%s", ENDINGS[i])->err, "the most that it may be");
}

/* Wraps examples/cubes, and prints player 2's ball as the server has it, and as client 1 draws it. */
static const char WATCHER[] =
    "require('cubes')\n"
    "local update = on_update\n"
    "function on_update(dt)\n"
    "  update(dt)\n"
    "  local ball, server = avatar(2), net_is_server()\n"
    "  if not ball or not (server or local_id() == 1) then return end\n"
    "  local at = server and ball:position() or ball:drawn_position()\n"
    "  print(('%s %d %f %f %f'):format(server and 'true' or 'drawn', tick(), at.x, at.y, at.z))\n"
    "end\n";

enum { SECONDS = 12, MOST_ROWS = 64 * SECONDS + 1 };

typedef struct row {
    double tick, at[3];
} row;

static size_t read_rows(const char *text, const char *label, row *rows) {
    size_t count = 0;
    for (const char *at = text; count < MOST_ROWS && (at = strstr(at, label)); count++) {
        char *end;
        rows[count].tick = strtod(at + strlen(label), &end);
        for (int axis = 0; axis < 3; axis++) rows[count].at[axis] = strtod(end, &end);
        at = end;
    }
    return count;
}

static double distance(const row *a, const row *b) {
    return hypot(hypot(a->at[0] - b->at[0], a->at[1] - b->at[1]), a->at[2] - b->at[2]);
}

/* By trying points along it, a few millimetres apart. */
static double distance_to_step(const row *place, const row *from, const row *to) {
    double least = INFINITY;
    for (int part = 0; part <= 64; part++) {
        row point = *from;
        for (int axis = 0; axis < 3; axis++) point.at[axis] += (to->at[axis] - from->at[axis]) * part / 64;
        least = fmin(least, distance(place, &point));
    }
    return least;
}

static void the_report_agrees_with_a_count_from_the_script_s_own_getters(void **state) {
    (void)state;
    static const char *const FILES[][2] = {{RETICK_SOURCE_DIR "/examples/cubes/project.toml", "game/project.toml"},
                                           {RETICK_SOURCE_DIR "/examples/cubes/scene.toml", "game/scene.toml"},
                                           {RETICK_SOURCE_DIR "/examples/cubes/main.lua", "game/cubes.lua"}};
    for (int i = 0; i < 3; i++) {
        char *text = scratch_read(FILES[i][0]);
        /* Predicted from afar, another player is often drawn wrongly, so there is something to agree on. */
        char scene[4096];
        (void)snprintf(scene, sizeof scene, "%s%s", text, i == 1 ? "view = 'predicted'\n" : "");
        scratch_write(FILES[i][1], scene);
        free(text);
    }
    scratch_write("game/main.lua", WATCHER);
    const program *run = retick_run(0, "sim game --clients 2 --seconds %d " BAD_LINK " --report out.json", SECONDS);
    json_t *report = read_report("out.json");
    const json_t *picture = picture_at(report, 0);
    static row path[MOST_ROWS], drawn[MOST_ROWS];
    const size_t steps = read_rows(run->out, "true ", path);
    size_t end = read_rows(run->out, "drawn ", drawn);
    while (drawn[end - 1].tick + 8 > path[steps - 1].tick) end--;
    const size_t frames = (size_t)figure_in(picture, "players", "off_path", "frames");
    assert_in_range(frames, 60 * (SECONDS - 4), end - 1);
    double most_off = 0, most_excess = 0, visible = 0;
    for (const row *frame = drawn + end - frames; frame < drawn + end; frame++) {
        double off = INFINITY, peak = 0;
        for (const row *to = path + 1; to < path + steps; to++) {
            if (to->tick <= frame->tick - 40 || to->tick > frame->tick + 8) continue;
            off = fmin(off, distance_to_step(frame, to - 1, to));
            peak = fmax(peak, 64 * distance(to - 1, to));
        }
        most_off = fmax(most_off, off);
        most_excess = fmax(most_excess, 60 * distance(frame - 1, frame) - peak);
        visible += off > 0.1;
    }
    assert_at_least(most_off, 0.05);
    assert_near(figure_in(picture, "players", "off_path", "max"), most_off, 0.002);
    assert_near(figure_in(picture, "players", "off_path", "pct"), 100 * visible / (double)frames, 0.5);
    assert_near(figure_in(picture, "players", "too_fast", "max"), most_excess, 0.02);
    json_decref(report);
}

/* Only a bump from another player is left to surprise a hero. */
static void no_verdict_of_the_arena_s_server_moves_a_hero(void **state) {
    (void)state;
    scratch_link("examples/arena", "game");
    retick_run(0, "sim game --clients 4 --seconds %d " BAD_LINK " --report out.json", SANITIZED ? 8 : 20);
    json_t *report = read_report("out.json");
    unsigned verdicts = 0;
    for (size_t i = 0; i < client_count(report); i++) {
        const json_t *told = member(client_at(report, i), "rollback_explanations", JSON_ARRAY);
        for (size_t at = 0; at < json_array_size(told); at++) {
            const json_t *each = json_array_get(told, at);
            if (strcmp(text_in(each, "cause"), "server_change") != 0) continue;
            assert_at_most(number_in(each, "correction_m"), 0.1);
            verdicts += strncmp(text_in(each, "field"), "Fighter.", strlen("Fighter.")) == 0;
        }
    }
    assert_at_least(verdicts, 5);
    json_decref(report);
}

static void the_docs_table_is_printed_for_the_ring(void **state) {
    (void)state;
    const program *run =
        program_finish(program_start(RETICK_SOURCE_DIR "/scripts/picture.py",
                                     "--examples ring --rtts 150 --seeds 1 --seconds 4 --retick " RETICK_PROGRAM),
                       0);
    /* They do shove one another. */
    assert_at_least(number_after(run->out, "| ring, 16 players | 150 | "), 1);
}

static void a_stack_that_the_player_s_shots_wake_is_drawn_standing(void **state) {
    (void)state;
    scratch_write("game/project.toml", "[project]\nplayer = 'Hero'\n[input]\nthrow = 'button'\n");
    scratch_write("game/scene.toml",
                  "[[entity]]\nbody = 'static'\nshape = { box = [60, 1, 60] }\nposition = [0, -0.5, 0]\n"
                  "[[entity]]\nbody = 'dynamic'\nshape = { box = [0.6, 0.6, 0.6] }\nmass = 15\nnetworked = true\n"
                  "position = [-0.6, 0.3, 0]\ngrid = { count = [2, 5, 1], spacing = 0.6 }\n"
                  "[prefab.Hero]\ncharacter = {}\nposition = [10, 1, 0]\n"
                  "[prefab.Pellet]\nbody = 'dynamic'\nshape = { sphere = 0.05 }\nmass = 0.05\nnetworked = true\n");
    scratch_write("game/main.lua",
                  "function on_input() return { throw = tick() > 190 and tick() % 64 < 6 } end\n"
                  "function on_fixed_update()\n"
                  "  for _, hero in ipairs(players()) do\n"
                  "    if hero:pressed('throw') then\n"
                  "      spawn({ prefab = 'Pellet', position = { 9.4, 1.35, 0 }, velocity = { -20, 3, 0.4 } })\n"
                  "    end\n"
                  "  end\n"
                  "end\n");
    retick_run(0, "sim game --seconds 8 --rtt 300 --jitter 20 --loss 5 --limit bodies.off_path.max=0.02");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_flaw_is_in_the_report_and_the_table_with_its_worst_moment),
        scratch_test(a_figure_over_its_limit_fails_the_run),
        scratch_test(a_limit_on_what_was_never_measured_fails_the_run),
        scratch_test(a_bad_limit_is_refused_before_the_run),
        scratch_test(the_report_agrees_with_a_count_from_the_script_s_own_getters),
        scratch_test(no_verdict_of_the_arena_s_server_moves_a_hero),
        scratch_test(a_stack_that_the_player_s_shots_wake_is_drawn_standing),
        scratch_test(the_docs_table_is_printed_for_the_ring),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
