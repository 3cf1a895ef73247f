/* Scratch memory for one client's turn, and redacting its chunks. */
#include "replicate/workbench.h"

#include "replicate/secrecy.h"

bool post_message(post *self, workbench *bench) {
    self->failed = self->failed || bench->message.failed ||
                   !self->sink->send_message(self->sink->user, bench->message.data, bench->message.size);
    self->count += !self->failed;
    self->bytes += bench->message.size;
    return !self->failed;
}

bool workbench_encoder(workbench *bench, size_t capacity, range_encoder *coder) {
    writer_clear(&bench->coded);
    if (!write_space(&bench->coded, capacity + RANGE_SLACK)) return false;
    *coder = range_encoder_on(bench->coded.data, (uint32_t)capacity);
    return true;
}

static entity_ref consult(void *context, entity_ref ref) {
    workbench *bench = context;
    const uint32_t answer = 2 * ref_ordinal(ref) + bitset_has(&bench->view->disclosed, ref_ordinal(ref));
    if (!array_push(&bench->world->allocator, &bench->consulted, answer)) bench->redacted.failed = true;
    const ref_filter filter = secrecy_filter(bench->view);
    return ref_redacted(ref, &filter);
}

static const details *redacted(workbench *bench, const details *whole, uint8_t **space) {
    if (!whole) return NULL;
    details *made = (details *)(void *)*space;
    *space += details_size(whole);
    secrecy_redact_details(bench->view, whole, &(ref_filter){consult, bench}, made);
    return made;
}

/* Details that equal their baseline cost a flag for each component, whatever those hold. Only a joint may be missing.
 */
static bool codes_alike_for_all(const chunk *batch, uint32_t index) {
    const details *latest = batch->details[index];
    return latest == batch->details_before[index] && !(latest->head[HEAD_COMPONENTS] >> SLOT_JOINT & 1);
}

bool workbench_redact(workbench *bench) {
    chunk *batch = &bench->chunk;
    const bitset *namers = &bench->view->census->namers;
    size_t size = 0;
    for (uint32_t i = 0; i < batch->count; i++)
        if (bitset_has(namers, batch->ordinals[i]))
            size += details_size(batch->details[i]) +
                    (batch->details_before[i] ? details_size(batch->details_before[i]) : 0);
    bench->consulted.count = 0;
    if (size == 0) return true;
    writer_clear(&bench->redacted);
    uint8_t *space = write_space(&bench->redacted, size);
    for (uint32_t i = 0; space && i < batch->count; i++) {
        if (!bitset_has(namers, batch->ordinals[i]) || codes_alike_for_all(batch, i)) continue;
        batch->details[i] = redacted(bench, batch->details[i], &space);
        batch->details_before[i] = redacted(bench, batch->details_before[i], &space);
    }
    return !bench->redacted.failed;
}

bool workbench_redacts_alike(const workbench *bench, const uint8_t *consulted, uint32_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t answer;
        memcpy(&answer, consulted + i * sizeof answer, sizeof answer);
        if (bitset_has(&bench->view->disclosed, answer / 2) != answer % 2) return false;
    }
    return true;
}
