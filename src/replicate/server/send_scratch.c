/* Sending a turn's messages, and redacting its chunks. */
#include "replicate/server/send_scratch.h"

#include "replicate/server/secrecy.h"

bool message_batch_send(message_batch *self, send_scratch *scratch) {
    self->failed = self->failed || scratch->message.failed ||
                   !self->sink->send_message(self->sink->user, scratch->message.data, scratch->message.size);
    self->count += !self->failed;
    self->bytes += scratch->message.size;
    return !self->failed;
}

bool send_scratch_encoder(send_scratch *scratch, size_t capacity, range_encoder *coder) {
    writer_clear(&scratch->coded);
    if (!write_space(&scratch->coded, capacity + RANGE_SLACK)) return false;
    *coder = range_encoder_on(scratch->coded.data, (uint32_t)capacity);
    return true;
}

/* Filters a ref, and notes the answer for the chunk cache. */
static entity_ref filter_and_note(void *context, entity_ref ref) {
    send_scratch *scratch = context;
    const uint32_t answer = 2 * ref_ordinal(ref) + bitset_has(&scratch->interest->disclosed, ref_ordinal(ref));
    if (!array_push(&scratch->world->allocator, &scratch->ref_answers, answer)) scratch->redacted.failed = true;
    const ref_filter filter = secrecy_filter(scratch->interest);
    return ref_redacted(ref, &filter);
}

static const details *redacted(send_scratch *scratch, const details *whole, uint8_t **space) {
    if (!whole) return NULL;
    details *made = (details *)(void *)*space;
    *space += details_size(whole);
    secrecy_redact_details(scratch->interest, whole, &(ref_filter){filter_and_note, scratch}, made);
    return made;
}

/* Details that equal their baseline cost a flag for each component, whatever those hold. So redaction changes
 * their bytes only by removing a joint. */
static bool codes_alike_for_all(const chunk *batch, uint32_t index) {
    const details *latest = batch->details[index];
    return latest == batch->details_before[index] && !(latest->head[HEAD_BUILTIN_MASK] >> SLOT_JOINT & 1);
}

bool send_scratch_redact(send_scratch *scratch) {
    chunk *batch = &scratch->chunk;
    const bitset *namers = &scratch->interest->interest_index->namers;
    size_t size = 0;
    for (uint32_t i = 0; i < batch->count; i++)
        if (bitset_has(namers, batch->ordinals[i]))
            size += details_size(batch->details[i]) +
                    (batch->details_before[i] ? details_size(batch->details_before[i]) : 0);
    scratch->ref_answers.count = 0;
    if (size == 0) return true;
    writer_clear(&scratch->redacted);
    uint8_t *space = write_space(&scratch->redacted, size);
    for (uint32_t i = 0; space && i < batch->count; i++) {
        if (!bitset_has(namers, batch->ordinals[i]) || codes_alike_for_all(batch, i)) continue;
        batch->details[i] = redacted(scratch, batch->details[i], &space);
        batch->details_before[i] = redacted(scratch, batch->details_before[i], &space);
    }
    return !scratch->redacted.failed;
}

bool send_scratch_redacts_alike(const send_scratch *scratch, const uint8_t *ref_answers, uint32_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t answer;
        memcpy(&answer, ref_answers + i * sizeof answer, sizeof answer);
        if (bitset_has(&scratch->interest->disclosed, answer / 2) != answer % 2) return false;
    }
    return true;
}
