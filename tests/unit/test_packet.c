#include "unit.h"

#include "target/packet.h"

#include <string.h>

enum {
    ROUNDS = 2000,
};

static PacketStatus parse_text(const char *text, GString *payload) {
    size_t used = 0;
    return packet_parse(text, strlen(text), payload, &used);
}

static void append_framed(GString *wire, const GString *body) {
    uint8_t sum = 0;
    for (size_t i = 0; i < body->len; i++) {
        sum += (uint8_t)body->str[i];
    }
    g_string_append_c(wire, '$');
    g_string_append_len(wire, body->str, (gssize)body->len);
    g_string_append_printf(wire, "#%02x", sum);
}

/* Any bytes, with runs and escapes wherever a stub might put them. */
static void make_packet(GRand *chance, GString *payload, GString *wire) {
    g_autoptr(GString) body = g_string_new(NULL);
    for (int parts = g_rand_int_range(chance, 0, 30); parts > 0; parts--) {
        char byte = (char)g_rand_int_range(chance, 0, 256);
        bool is_escaped = strchr("#$*}", byte) || g_rand_int_range(chance, 0, 10) == 0;
        g_string_append(body, is_escaped && byte != ('#' ^ 0x20) ? "}" : "");
        g_string_append_c(body, is_escaped && byte != ('#' ^ 0x20) ? (char)(byte ^ 0x20) : byte);
        int repeats = g_rand_boolean(chance) ? g_rand_int_range(chance, 8, 98) : 0;
        if (repeats) {
            g_string_append_printf(body, "*%c", repeats + 29);
        }
        for (int i = 0; i <= repeats; i++) {
            g_string_append_c(payload, byte);
        }
    }
    g_string_append(wire, g_rand_boolean(chance) ? "++" : "");
    append_framed(wire, body);
}

TEST(the_protocols_own_examples) {
    g_autoptr(GString) text = g_string_new(NULL);
    packet_append(text, "qSupported");
    assert_string_equal(text->str, "$qSupported#37");
    assert_int_equal(parse_text("+$0* #7a", text), PACKET_COMPLETE);
    assert_string_equal(text->str, "0000");
    assert_int_equal(parse_text("$#00", text), PACKET_COMPLETE);
    assert_string_equal(text->str, "");
}

TEST(a_packet_is_whole_at_its_last_byte_and_no_sooner) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(GString) parsed = g_string_new(NULL);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) payload = g_string_new(NULL);
        g_autoptr(GString) wire = g_string_new(NULL);
        make_packet(chance, payload, wire);
        size_t length = wire->len;
        size_t used = 0;
        for (size_t cut = 0; cut < length; cut++) {
            assert_int_equal(packet_parse(wire->str, cut, parsed, &used), PACKET_INCOMPLETE);
        }
        g_string_append(wire, "$next");
        assert_int_equal(packet_parse(wire->str, wire->len, parsed, &used), PACKET_COMPLETE);
        assert_int_equal(used, length);
        assert_true(g_string_equal(parsed, payload));
    }
}

TEST(one_changed_byte_never_yields_another_payload_of_the_same_packet) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    g_autoptr(GString) parsed = g_string_new(NULL);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GString) payload = g_string_new(NULL);
        g_autoptr(GString) wire = g_string_new(NULL);
        make_packet(chance, payload, wire);
        size_t at = (size_t)g_rand_int_range(chance, 0, (gint32)wire->len);
        wire->str[at] = (char)(wire->str[at] ^ g_rand_int_range(chance, 1, 256));
        size_t used = 0;
        if (packet_parse(wire->str, wire->len, parsed, &used) == PACKET_COMPLETE &&
            used == wire->len) {
            assert_true(g_string_equal(parsed, payload));
        }
    }
}

TEST(damage_is_named) {
    g_autoptr(GString) parsed = g_string_new(NULL);
    const char *const damaged[] = {"-",      "OK",     "$OK#00", "$OK#zz",
                                   "$* #4a", "$0*#5a", "$}#7d",  "$0*\x01#5b"};
    for (size_t i = 0; i < G_N_ELEMENTS(damaged); i++) {
        assert_int_equal(parse_text(damaged[i], parsed), PACKET_DAMAGED);
    }
}

TEST(neither_length_nor_runs_pass_the_limit) {
    g_autoptr(GString) parsed = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new("0");
    while (body->len < PACKET_SIZE_LIMIT / 8) {
        g_string_append(body, "*~");
    }
    g_autoptr(GString) wire = g_string_new(NULL);
    append_framed(wire, body);
    assert_int_equal(parse_text(wire->str, parsed), PACKET_DAMAGED);

    g_autofree char *endless = g_strnfill(PACKET_SIZE_LIMIT + 1, '$');
    assert_int_equal(parse_text(endless, parsed), PACKET_DAMAGED);
}

TEST(words_are_little_endian) {
    g_autoptr(GString) text = g_string_new(NULL);
    hex_append_word(text, 0x200001000);
    assert_string_equal(text->str, "0010000002000000");
    uint64_t word = 0;
    assert_true(hex_decode_words(text->str, &word, 1));
    assert_int_equal(word, 0x200001000);
    assert_false(hex_decode_words("00100000020000", &word, 1));
    assert_false(hex_decode_words("xx10000002000000", &word, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_protocols_own_examples),
        cmocka_unit_test(a_packet_is_whole_at_its_last_byte_and_no_sooner),
        cmocka_unit_test(one_changed_byte_never_yields_another_payload_of_the_same_packet),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(neither_length_nor_runs_pass_the_limit),
        cmocka_unit_test(words_are_little_endian),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
