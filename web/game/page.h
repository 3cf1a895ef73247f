/* The border between a project's client and src/game, beyond what ../core/host.h has. An instance has one client. */
#ifndef WEB_GAME_PAGE_H
#define WEB_GAME_PAGE_H

#include "../core/host.h"
#include "session.h"

/* screen.c: the extension that stands where the program has its window. */
bool screen_extend(session *owner, rtk_error *error);

/* The project's files. The size is negative when there is no such file. */
int32_t host_file_size(const char *name);
void host_read_file(const char *name, char *data);
/* False past the last. */
bool host_file_name(uint32_t index, char *name, uint32_t capacity);

/* Each attempt to connect has a line of its own, so that a farewell still reaches the server that was left.
 * host_receive reads the present line. */
uint32_t host_present_line(void);
void host_send_on(uint32_t line, const uint8_t *data, uint32_t size);
/* The script's `net_connect`. The address is null and the port 0 where they are the project's own. False, with the
 * reason in `failure`, when it can't be tried. */
bool host_connect(const char *address, uint32_t port, const rtk_key *server_key, const char *token, char *failure,
                  uint32_t capacity);

enum { HOST_KEY_DOWN = 1, HOST_KEY_PRESSED = 2, HOST_KEY_RELEASED = 4, HOST_DEVICE_FLOATS = 11 };
uint32_t host_read_key(const char *name, bool for_input);
/* Fills in the floats of rtk_script_devices, in their order, and says whether there is a gamepad. */
bool host_read_devices(float values[HOST_DEVICE_FLOATS], bool for_input);

void host_print(const char *text);
void host_chat(rtk_client_id from, const char *text, uint32_t color);
/* `position` is null for what isn't in the world, here and below. */
void host_play_sound(double id, const char *file, float volume, float pitch, bool loop, const rtk_vec3 *position);
void host_stop_sound(double id);

/* A geometry is known by the address of its batch. */
void host_add_geometry(const void *id, const void *vertices, uint32_t count, bool two_sided);
void host_set_texture(const void *id, const char *name, const char *file, uint32_t size, uint32_t wrap_u,
                      uint32_t wrap_v, bool pixelated);
void host_drop_geometry(const void *id);

/* The parts of a picture. */
void host_show_batch(const void *id, const void *solid, uint32_t solid_count, const void *translucent,
                     uint32_t translucent_count);
void host_show_text(const char *text, float x, float y, float align, float size, uint32_t color,
                    const rtk_vec3 *position);
void host_show_rect(const char *image, float x, float y, float align, float width, float height, uint32_t color,
                    const rtk_vec3 *position);
void host_show_line(const rtk_vec3 *from, const rtk_vec3 *to, bool in_world, float thickness, uint32_t color);

#endif
