/* The names of keys and buttons. They are checked here, so that a slip shows in a run with no window too. */
#include "api/api.h"

#include <ctype.h>

/* The alias is another common spelling: mostly the web's, in KeyboardEvent.code. */
typedef struct key_name {
    const char *name, *alias;
} key_name;

// clang-format off
#define PLAIN(name) {#name, NULL}
#define LETTER(name) {#name, "Key" #name}
#define DIGIT(name) {#name, "Digit" #name}, {"Keypad" #name, "Numpad" #name}
#define ARROW(name) {#name, "Arrow" #name}
#define SIDES(name, alias) {"Left" #name, #alias "Left"}, {"Right" #name, #alias "Right"}

/* rtk_script_key_name numbers them, so a new one goes last. */
static const key_name NAMES[] = {
    LETTER(A), LETTER(B), LETTER(C), LETTER(D), LETTER(E), LETTER(F), LETTER(G), LETTER(H), LETTER(I),
    LETTER(J), LETTER(K), LETTER(L), LETTER(M), LETTER(N), LETTER(O), LETTER(P), LETTER(Q), LETTER(R),
    LETTER(S), LETTER(T), LETTER(U), LETTER(V), LETTER(W), LETTER(X), LETTER(Y), LETTER(Z),
    DIGIT(0), DIGIT(1), DIGIT(2), DIGIT(3), DIGIT(4), DIGIT(5), DIGIT(6), DIGIT(7), DIGIT(8), DIGIT(9),
    {"-", "Minus"}, {"=", "Equal"}, {"[", "BracketLeft"}, {"]", "BracketRight"}, {"\\", "Backslash"},
    {";", "Semicolon"}, {"'", "Quote"}, {"`", "Backquote"}, {",", "Comma"}, {".", "Period"}, {"/", "Slash"},
    PLAIN(Space), {"Enter", "Return"}, {"Escape", "Esc"}, PLAIN(Tab), PLAIN(Backspace), PLAIN(Delete), PLAIN(Insert),
    PLAIN(Home), PLAIN(End), PLAIN(PageUp), PLAIN(PageDown), PLAIN(CapsLock), PLAIN(Pause),
    ARROW(Left), ARROW(Right), ARROW(Up), ARROW(Down),
    PLAIN(Shift), {"Ctrl", "Control"}, PLAIN(Alt), SIDES(Shift, Shift), SIDES(Ctrl, Control), SIDES(Alt, Alt),
    PLAIN(F1), PLAIN(F2), PLAIN(F3), PLAIN(F4), PLAIN(F5), PLAIN(F6), PLAIN(F7), PLAIN(F8), PLAIN(F9), PLAIN(F10),
    PLAIN(F11), PLAIN(F12),
    {"Keypad+", "NumpadAdd"}, {"Keypad-", "NumpadSubtract"}, {"Keypad*", "NumpadMultiply"},
    {"Keypad/", "NumpadDivide"}, {"Keypad.", "NumpadDecimal"}, {"KeypadEnter", "NumpadEnter"},
    PLAIN(MouseLeft), PLAIN(MouseMiddle), PLAIN(MouseRight), PLAIN(MouseBack), PLAIN(MouseForward),
    PLAIN(GamepadA), PLAIN(GamepadB), PLAIN(GamepadX), PLAIN(GamepadY), PLAIN(GamepadBack), PLAIN(GamepadStart),
    PLAIN(GamepadUp), PLAIN(GamepadDown), PLAIN(GamepadLeft), PLAIN(GamepadRight),
    PLAIN(GamepadLeftStick), PLAIN(GamepadRightStick), PLAIN(GamepadLeftShoulder), PLAIN(GamepadRightShoulder),
};
// clang-format on

const char *rtk_script_key_name(uint32_t index) { return index < COUNT_OF(NAMES) ? NAMES[index].name : NULL; }

static bool is_spelled(const char *typed, const char *name) {
    for (; name; typed++, name++) {
        while (*typed == ' ' || *typed == '_') typed++;
        if (tolower((unsigned char)*typed) != tolower((unsigned char)*name)) return false;
        if (!*name) return true;
    }
    return false;
}

const char *api_check_key_name(lua_State *lua, int index) {
    name_search search = {.wanted = api_check_text(lua, index)};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (is_spelled(search.wanted, NAMES[i].name) || is_spelled(search.wanted, NAMES[i].alias)) return NAMES[i].name;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        name_search_offer(&search, NAMES[i].name);
        if (NAMES[i].alias) name_search_offer(&search, NAMES[i].alias);
    }
    script_raise(lua, "no key is named \"%.64s\"; %s", search.wanted,
                 name_search_advice(&search, "docs/reference/window.md lists them"));
}
