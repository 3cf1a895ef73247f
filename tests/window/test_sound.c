/* What the program plays, as SDL's disk driver records it. */
#include "window/screen.h"

#include <sndfile.h>

#include <math.h>
#include <unistd.h>

enum { RATE = 48000, LEFT = 0, RIGHT = 1 };
static const double TURN = 6.283185307179586, AMPLITUDE = 0.05, TONE_SECONDS = 0.2;

typedef struct tone_file {
    const char *name;
    int format, rate, channels;
    double hertz; /* A stereo file's right is 50 Hz higher. */
} tone_file;

static void write_tone(const tone_file *tone) {
    char path[64];
    (void)snprintf(path, sizeof path, "game/%s", tone->name);
    scratch_write(path, "");
    SF_INFO format = {.samplerate = tone->rate, .channels = tone->channels, .format = tone->format};
    SNDFILE *file = sf_open(path, SFM_WRITE, &format);
    assert_non_null(file);
    for (int i = 0; i < lrint(TONE_SECONDS * tone->rate); i++) {
        double frame[8];
        for (int side = 0; side < tone->channels; side++)
            frame[side] = AMPLITUDE * sin(TURN * (tone->hertz + 50 * side) * i / tone->rate);
        assert_int_equal(sf_writef_double(file, frame, 1), 1);
    }
    assert_int_equal(sf_close(file), 0);
}

static void write_wav(const char *name, double hertz) {
    write_tone(&(tone_file){name, SF_FORMAT_WAV | SF_FORMAT_PCM_16, 44100, 1, hertz});
}

/* The last recording, from its first sound on. */
static float heard[60 * RATE][2];
static size_t heard_frames;

static void read_recording(void) {
    FILE *file = fopen("heard.raw", "rb");
    assert_non_null(file);
    do assert_int_equal(fread(heard, sizeof heard[0], 1, file), 1);
    while (heard[0][LEFT] == 0 && heard[0][RIGHT] == 0);
    heard_frames = fread(heard, sizeof heard[0], sizeof heard / sizeof heard[0], file);
    assert_int_equal(fclose(file), 0);
}

static void use_disk_driver(void) {
    assert_int_equal(setenv("SDL_AUDIODRIVER", "disk", 1) || setenv("SDL_DISKAUDIOFILE", "heard.raw", 1), 0);
}

/* The driver keeps no exact time, so waits are by how much it has written. */
static void wait_for_more(double seconds) {
    long first = -1;
    for (int tries = 0; tries < 3000; tries++, usleep(10000)) {
        FILE *file = fopen("heard.raw", "rb");
        if (!file) continue;
        const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : 0;
        assert_int_equal(fclose(file), 0);
        if (first < 0) first = size;
        if ((double)(size - first) > seconds * RATE * sizeof heard[0]) return;
    }
    fail_msg("the recording doesn't grow");
}

static void write_game(const char *script) {
    scratch_write("game/project.toml", "");
    scratch_write("game/main.lua", script);
}

/* Returns once a frame is over, and so the first sounds have started. */
static program *start_recording(const char *script) {
    char whole[2048];
    (void)snprintf(whole, sizeof whole,
                   "local frames = 0\n"
                   "function on_update()\n"
                   "  frames = frames + 1 if frames == 2 then print 'playing' end if each then each() end\n"
                   "end\n%s",
                   script);
    write_game(whole);
    use_disk_driver();
    program *run = retick_start("game --host --port any " SMALL_WINDOW);
    program_wait_for(run, "playing");
    return run;
}

static void finish_recording(program *run, double seconds) {
    wait_for_more(seconds);
    program_stop(run);
    assert_lacks(run->err, "error");
    read_recording();
}

/* The strength of one frequency over 0.08 s, as a share of the files' own. */
static double level(int side, double hertz, double from_seconds) {
    const size_t first = (size_t)(from_seconds * RATE), count = RATE * 8 / 100;
    assert_true(first + count <= heard_frames);
    double sine = 0, cosine = 0;
    for (size_t i = 0; i < count; i++) {
        sine += heard[first + i][side] * sin(TURN * hertz * (double)i / RATE);
        cosine += heard[first + i][side] * cos(TURN * hertz * (double)i / RATE);
    }
    return 2 * hypot(sine, cosine) / (double)count / AMPLITUDE;
}

static double near_the_end(void) { return (double)heard_frames / RATE - 0.1; }

static void every_usual_kind_of_file_plays_at_its_own_pitch_and_level(void **state) {
    (void)state;
    static const tone_file TONES[] = {
        {"0.snd", SF_FORMAT_WAV | SF_FORMAT_PCM_U8, 8000, 1, 300},
        {"1.snd", SF_FORMAT_WAV | SF_FORMAT_PCM_16, 44100, 2, 500},
        {"2.snd", SF_FORMAT_WAV | SF_FORMAT_PCM_24, 96000, 1, 700},
        {"3.snd", SF_FORMAT_WAVEX | SF_FORMAT_PCM_24, 48000, 2, 900},
        {"4.snd", SF_FORMAT_WAV | SF_FORMAT_PCM_32, 11025, 1, 1100},
        {"5.snd", SF_FORMAT_WAV | SF_FORMAT_FLOAT, 22050, 2, 1300},
        {"6.snd", SF_FORMAT_WAVEX | SF_FORMAT_DOUBLE, 192000, 1, 1500},
        {"7.snd", SF_FORMAT_OGG | SF_FORMAT_VORBIS, 44100, 2, 1700},
        {"8.snd", SF_FORMAT_OGG | SF_FORMAT_VORBIS, 32000, 1, 1900},
        {"9.snd", SF_FORMAT_OGG | SF_FORMAT_OPUS, 48000, 1, 2100},
    };
    const size_t count = sizeof TONES / sizeof TONES[0];
    for (size_t i = 0; i < count; i++) write_tone(&TONES[i]);
    finish_recording(start_recording("for i = 0, 9 do play_sound(i .. '.snd') end"), 0.4);
    for (const tone_file *it = TONES; it < TONES + count; it++) {
        assert_near(level(LEFT, it->hertz, 0.06), 1, 0.08);
        assert_near(level(RIGHT, it->hertz + 50 * (it->channels - 1), 0.06), 1, 0.08);
        assert_near(level(LEFT, it->hertz + 50, 0.06), 0, 0.05);
        assert_near(level(LEFT, it->hertz, TONE_SECONDS + 0.01), 0, 1e-6);
    }
}

static void pitch_volume_and_place_are_heard(void **state) {
    (void)state;
    write_wav("a.wav", 500);
    finish_recording(start_recording("set_camera { position = { 0, 0, 0 }, target = { 1, 0, 0 } }\n"
                                     "play_sound('a.wav', { volume = 0.25 })\n"
                                     "play_sound('a.wav', { pitch = 2 })\n"
                                     "play_sound('a.wav', { pitch = 0.5, position = { 0, 0, 5 } })\n"
                                     "play_sound('a.wav', { pitch = 1.2, position = { 0, 0, -20 } })\n"
                                     "play_sound('a.wav', { pitch = 1.4, position = { 40, 0, 0 } })\n"
                                     "play_sound('a.wav', { pitch = 1.6, position = { 4, 0, 3 } })\n"),
                     0.4);
    static const double EXPECTED[][3] = {{500, 0.25, 0.25}, {1000, 1, 1},      {250, 0, 1},
                                         {600, 0.5, 0},     {700, 0.25, 0.25}, {800, 0.4, 1}};
    for (size_t i = 0; i < sizeof EXPECTED / sizeof EXPECTED[0]; i++)
        for (int side = LEFT; side <= RIGHT; side++)
            assert_near(level(side, EXPECTED[i][0], 0.01), EXPECTED[i][1 + side], 0.01);
    /* Twice the pitch takes half the time, and half takes twice. */
    assert_near(level(LEFT, 1000, 0.11), 0, 0.01);
    assert_near(level(RIGHT, 250, 0.3), 1, 0.01);
}

static void a_loop_has_no_seam_and_goes_on_until_it_is_stopped(void **state) {
    (void)state;
    write_wav("a.wav", 500);
    program *run = start_recording("local low = play_sound('a.wav', { loop = true })\n"
                                   "play_sound('a.wav', { loop = true, pitch = 2 })\n"
                                   "play_sound('a.wav', { loop = true, pitch = 3 }):stop()\n"
                                   "for _ = 1, 200 do play_sound('a.wav', { volume = 0 }) end\n"
                                   "function each()\n"
                                   "  if is_key_just_pressed 'S' then low:stop() low:stop() print 'stopped' end\n"
                                   "end\n");
    wait_for_more(0.6);
    xdotool("mousemove 100 100 key s");
    program_wait_for(run, "stopped");
    finish_recording(run, 0.3);
    assert_near(level(LEFT, 500, 2 * TONE_SECONDS - 0.04), 1, 0.01);
    assert_near(level(LEFT, 1500, 0), 0, 0.01);
    assert_near(level(LEFT, 500, near_the_end()), 0, 0.01);
    assert_near(level(LEFT, 1000, near_the_end()), 1, 0.01);
    /* No step is steeper than the two tones together can be, so neither a seam nor the stop clicks. */
    for (size_t i = 1; i < heard_frames; i++)
        assert_near(heard[i][LEFT], heard[i - 1][LEFT], 1.02 * AMPLITUDE * TURN * 1500 / RATE);
}

static void a_bad_file_is_named_once_even_with_no_device(void **state) {
    (void)state;
    write_wav("good.wav", 500);
    write_wav("../outside.wav", 500);
    write_wav("cut.wav", 500);
    write_tone(&(tone_file){"cut.ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS, 44100, 1, 500});
    write_tone(&(tone_file){"six.wav", SF_FORMAT_WAV | SF_FORMAT_PCM_16, 8000, 6, 500});
    scratch_write("game/text.wav", "this is no sound at all");
    assert_int_equal(truncate("game/cut.wav", 44) || truncate("game/cut.ogg", 200), 0);
    assert_int_equal(symlink("../outside.wav", "game/link.wav"), 0);
    write_game(
        "local frames = 0\n"
        "function on_update()\n"
        "  for name in ('good.wav none.wav cut.wav cut.ogg six.wav text.wav ../outside.wav link.wav'):gmatch '%S+' do\n"
        "    play_sound(name):stop()\n"
        "  end\n"
        "  frames = frames + 1 if frames == 3 then quit() end\n"
        "end\n");
    assert_int_equal(setenv("SDL_AUDIODRIVER", "alsa", 1) || setenv("AUDIODEV", "absent", 1), 0);
    const program *run = retick_run(0, "game --host --port any " SMALL_WINDOW);
    static const char *const LINES[] = {"none.wav: there is no such file", "cut.wav: it holds no sound",
                                        "cut.ogg: it can't be decoded",    "six.wav: it has 6 channels",
                                        "text.wav: it isn't a WAV",        "../outside.wav: it leads outside",
                                        "link.wav: it leads outside",      "no sound device opens"};
    for (size_t i = 0; i < sizeof LINES / sizeof LINES[0]; i++)
        if (count_occurrences(run->err, LINES[i]) != 1) fail_msg("wanted \"%s\" once in: %s", LINES[i], run->err);
    assert_lacks(run->err, "good.wav");
    assert_lacks(run->err, "ALSA lib");
}

static void a_new_project_sounds_when_its_player_jumps(void **state) {
    (void)state;
    retick_run(0, "new game");
    char *script = scratch_read("game/main.lua"), watched[8192];
    (void)snprintf(watched, sizeof watched,
                   "%s\nlocal update = on_update\nfunction on_update() update()\n"
                   "  if local_player() and local_player():on_ground() then print 'standing' end\n"
                   "  if local_player() and local_player():position().y > 1.8 then print 'aloft' end\nend\n",
                   script);
    free(script);
    scratch_write("game/main.lua", watched);
    use_disk_driver();
    program *run = retick_start("game --host --port any " SMALL_WINDOW);
    program_wait_for(run, "standing");
    assert_int_not_equal(access("heard.raw", F_OK), 0);
    xdotool("mousemove 100 100 key space");
    program_wait_for(run, "aloft");
    finish_recording(run, 0.4);
    assert_at_least(level(LEFT, 390, 0.01), 1);
    assert_near(level(LEFT, 390, 0.25), 0, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        screen_test(every_usual_kind_of_file_plays_at_its_own_pitch_and_level),
        screen_test(pitch_volume_and_place_are_heard),
        screen_test(a_loop_has_no_seam_and_goes_on_until_it_is_stopped),
        screen_test(a_bad_file_is_named_once_even_with_no_device),
        screen_test(a_new_project_sounds_when_its_player_jumps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
