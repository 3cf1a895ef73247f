/* Reading and writing bytes within bounds. */
#include "base/bytes.h"
#include "base/hash.h"
#include "support/counting_allocator.h"
#include "support/test.h"

static void write_message(byte_writer *out, uint64_t value) {
    write_u16(out, (uint16_t)value);
    write_varint(out, value);
    write_signed(out, (int64_t)(0 - value));
    write_text(out, "crate");
    write_f32(out, -1.5f);
    write_u64(out, value);
}

static bool reads_back(byte_reader *in, uint64_t value) {
    char text[6];
    bool same = read_u16(in) == (uint16_t)value;
    same &= read_varint(in) == value;
    same &= read_signed(in) == (int64_t)(0 - value);
    read_text(in, text, sizeof text);
    same &= read_f32(in) == -1.5f;
    same &= read_u64(in) == value;
    return same && strcmp(text, "crate") == 0;
}

static void values_of_every_width_round_trip_and_no_shorter_buffer_does(void **state) {
    for (unsigned i = 0; i < 128; i++) {
        const uint64_t value = ((uint64_t)1 << i / 2) - i % 2;
        uint8_t bytes[64];
        byte_writer out = writer_on(bytes, sizeof bytes);
        write_message(&out, value);
        byte_reader in = reader_on(bytes, out.size);
        assert_true(reads_back(&in, value) && !in.failed && reader_left(&in) == 0);
        for (uint32_t size = 0; size < out.size; size++) {
            byte_reader cut = reader_on(bytes, size);
            (void)reads_back(&cut, value);
            assert_true(cut.failed && cut.at <= size);
            uint8_t small[64] = {0};
            byte_writer cramped = writer_on(small, size);
            write_message(&cramped, value);
            assert_true(cramped.failed && cramped.size <= size && small[size] == 0);
        }
    }
}

static void fixed_widths_are_little_endian(void **state) {
    byte_reader in = reader_on("\x01\x02\x03\x04", 4);
    assert_int_equal(read_u32(&in), 0x04030201);
}

static void malformed_fields_fail_the_reader(void **state) {
    byte_reader endless = reader_on("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01", 11);
    assert_true(read_varint(&endless) == 0 && endless.failed);
    byte_reader too_many = reader_on("\x09", 1);
    assert_true(read_count(&too_many, 8) == 0 && too_many.failed);
    byte_reader overlong = reader_on("\xff\xff\xff\xff\x0fx", 6);
    assert_true(read_blob(&overlong).size == 0 && overlong.failed);
    const char *const texts[] = {"\4four", "\3x\0y."};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        char text[4] = "old";
        byte_reader in = reader_on(texts[i], 5);
        read_text(&in, text, sizeof text);
        assert_true(in.failed && text[0] == '\0');
    }
}

static void a_growing_writer_keeps_its_bytes_when_memory_runs_out(void **state) {
    allocation_counts counts = {.refuse_from = 3};
    const rtk_allocator allocator = counting_allocator(&counts);
    byte_writer out = writer_growing(&allocator);
    for (uint32_t i = 0; i < 100; i++) write_u8(&out, i);
    assert_true(out.failed);
    assert_in_range(out.size, 9, 99);
    for (uint32_t i = 0; i < out.size; i++) assert_int_equal(out.data[i], i);
    writer_free(&out);
    assert_int_equal(counts.live, 0);
}

static void a_short_counter_unwraps_to_the_nearest_and_never_below_zero(void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        const uint64_t near = 40000 + (random_next(&seed) >> (1 + i % 63));
        const uint64_t counter = near - 32767 + random_next(&seed) % 65535;
        assert_int_equal(counter_unwrap(counter & 0xffff, 16, near), counter);
    }
    assert_int_equal(counter_unwrap(0xffff, 16, 3), 0xffff);
}

static void the_generator_is_splitmix64_and_hashes_see_length(void **state) {
    uint64_t seed = 0;
    assert_int_equal(random_next(&seed), 0xe220a8397b1dcdafU);
    assert_int_not_equal(hash_bytes(0, "ab\0", 3), hash_bytes(0, "ab", 2));
    assert_int_not_equal(hash_bytes(0, "12345678a", 9), hash_bytes(0, "12345678b", 9));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_of_every_width_round_trip_and_no_shorter_buffer_does),
        cmocka_unit_test(fixed_widths_are_little_endian),
        cmocka_unit_test(malformed_fields_fail_the_reader),
        cmocka_unit_test(a_growing_writer_keeps_its_bytes_when_memory_runs_out),
        cmocka_unit_test(a_short_counter_unwraps_to_the_nearest_and_never_below_zero),
        cmocka_unit_test(the_generator_is_splitmix64_and_hashes_see_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
