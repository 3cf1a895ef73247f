/* Writes a class's page for the editor's help and tooltips, from its rows. */
#include "help.h"

#include <stdlib.h>
#include <string.h>

typedef struct page {
    char *text;
    size_t length;
} page;

static void put(page *out, const char *text) {
    for (; *text; text++) *APPEND(out->text, out->length) = *text;
}

/* Rows mark code with backticks. */
static void put_prose(page *out, const char *text) {
    for (bool in_code = false; text && *text; text++) {
        in_code ^= *text == '`';
        switch (*text) {
        case '`': put(out, in_code ? "[code]" : "[/code]"); break;
        case '&': put(out, "&amp;"); break;
        case '<': put(out, "&lt;"); break;
        case '>': put(out, "&gt;"); break;
        case '"': put(out, "&quot;"); break;
        default: *APPEND(out->text, out->length) = *text;
        }
    }
}

static void put_element(page *out, const char *element, const char *attributes, const char *prose) {
    put(out, format("<%s%s>", element, attributes));
    put_prose(out, prose);
    put(out, format("</%s>", element));
}

static const char *type_attributes(const char *type) {
    if (!type) return " type=\"void\"";
    const bool is_enum = strchr(type, '.') || strcmp(type, "Error") == 0;
    return is_enum ? format(" type=\"int\" enum=\"%s\"", type) : format(" type=\"%s\"", type);
}

static void put_methods(page *out, const char *element, const method *rows, const char *attributes) {
    for (const method *row = rows; row && row->name; row++) {
        put(out,
            format("<%s name=\"%s\"%s><return%s/>", element, row->name, attributes, type_attributes(row->returns)));
        for (int i = 0; i < MAX_ARGUMENTS && row->arguments[i].name; i++) {
            const argument *each = &row->arguments[i];
            put(out,
                format("<param index=\"%d\" name=\"%s\"%s default=\"", i, each->name, type_attributes(each->type)));
            put_prose(out, each->initial);
            put(out, "\"/>");
        }
        put_element(out, "description", "", row->help);
        put(out, format("</%s>", element));
    }
}

const char *help_page(const class_def *type, const members *own) {
    page out = {0};
    put(&out, format("<?xml version=\"1.0\"?><class name=\"%s\" inherits=\"%s\">", type->name, type->parent));
    put_element(&out, "brief_description", "", type->brief);
    put_element(&out, "description", "", type->help);
    put(&out, "<methods>");
    put_methods(&out, "method", type->overridable, " qualifiers=\"virtual\"");
    for (int i = 0; i < MAX_TABLES; i++) put_methods(&out, "method", type->methods[i], "");
    put(&out, "</methods><members>");
    for (const property *row = own->properties; row < own->properties + own->property_count; row++)
        put_element(&out, "member",
                    format(" name=\"%s\"%s setter=\"set_%s\" getter=\"get_%s\"", row->name, type_attributes(row->type),
                           row->name, row->name),
                    row->help);
    put(&out, "</members><signals>");
    put_methods(&out, "signal", type->signals, "");
    put(&out, "</signals><constants>");
    for (const constant *row = own->constants; row < own->constants + own->constant_count; row++)
        put_element(&out, "constant",
                    format(" name=\"%s\" value=\"%.0f\"%s", row->name, (double)row->value,
                           row->enumeration ? format(" enum=\"%s\"", row->enumeration) : ""),
                    row->help);
    put(&out, "</constants></class>");
    const char *text = format("%.*s", (int)out.length, out.text);
    free(out.text);
    return text;
}
