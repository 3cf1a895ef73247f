/* examples/movers: its bots do the whole job, and it survives the simulator's checks. */
#include "app/fixture.h"

#define BAD_LINK "--rtt 150 --jitter 20 --loss 5"

/* Wraps the example's script, and measures on the server how far the sofa goes in each way, until it is delivered. */
static const char WATCHER[] =
    "require('movers')\n"
    "local carried, driven, last, told = 0, 0, nil, false\n"
    "local function aboard(body, truck)\n"
    "  local a, b = body:position(), truck:position()\n"
    "  local at = quat.rotate(quat.inverse(truck:rotation()), { a.x - b.x, a.y - b.y, a.z - b.z })\n"
    "  return math.abs(at.x) < 1.3 and math.abs(at.z) < 3 and at.y > 0.15\n"
    "end\n"
    "function on_post_physics()\n"
    "  if not net_is_server() or told or #players() < 2 then return end\n"
    "  local sofa, truck, first, second = find('Sofa'), find('Truck'), players()[1], players()[2]\n"
    "  local at = sofa:position()\n"
    "  local step = last and math.sqrt((at.x - last.x)^2 + (at.z - last.z)^2) or 0\n"
    "  last = at\n"
    "  if first:joint() and second:joint() and #sofa:contacts() == 0 then carried = carried + step end\n"
    "  if first:parent() == truck and not second:parent() and aboard(second, truck) and aboard(sofa, truck) then\n"
    "    driven = driven + step\n"
    "  end\n"
    "  local job, snapped = find('Job'):get('Job'), 0\n"
    "  for _, vase in ipairs(job.broken) do snapped = snapped + (vase:part('Neck'):joint() and 0 or 1) end\n"
    "  told = job.delivered\n"
    "  if told then print(('carried %f driven %f snapped %d'):format(carried, driven, snapped)) end\n"
    "end\n";

static void bots_carry_the_sofa_aboard_and_deliver_it_and_vases_break(void **state) {
    (void)state;
    scratch_link("examples/movers", "movers");
    static const char *const FILES[][2] = {{"movers/project.toml", "game/project.toml"},
                                           {"movers/scene.toml", "game/scene.toml"},
                                           {"movers/bot.lua", "game/bot.lua"},
                                           {"movers/main.lua", "game/movers.lua"}};
    for (size_t i = 0; i < sizeof FILES / sizeof FILES[0]; i++) {
        char *text = scratch_read(FILES[i][0]);
        scratch_write(FILES[i][1], text);
        free(text);
    }
    scratch_write("game/main.lua", WATCHER);
    /* The limit holds because neither a carrier nor the sofa is drawn swinging round the other carrier. */
    const char *printed = retick_run(0, "sim game --clients 2 --seconds 17 " BAD_LINK " --limit off_path.max=0.5")->out;
    assert_at_least(number_after(printed, "carried "), 5);
    assert_at_least(number_after(printed, "driven "), 30);
    assert_at_least(number_after(printed, "snapped "), 1);
}

static void it_replays_exactly_and_survives_every_fault(void **state) {
    (void)state;
    scratch_link("examples/movers", "game");
    const program *run =
        retick_run(0, "sim game --clients 2 --seconds %d --check-rollback " BAD_LINK, SANITIZED ? 4 : 20);
    if (!SANITIZED) assert_contains(run->out, "delivered");
    retick_run(0, "sim game --clients 3 --seconds %d --faults all " BAD_LINK, SANITIZED ? 6 : 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(bots_carry_the_sofa_aboard_and_deliver_it_and_vases_break),
        scratch_test(it_replays_exactly_and_survives_every_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
