#include "sim/studies/validate/kernel_names.h"

#include "base/alloc.h"
#include "base/checksum.h"
#include "base/text.h"

#include <ctype.h>

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '$')
        length++;
    return length;
}

static bool is_word(const char *text, const char *word)
{
    return word_length(text) == strlen(word) && starts_with(text, word);
}

static void add_argument(KernelName *name, const char *word)
{
    const char *digits = is_word(word, "true") ? "1" : is_word(word, "false") ? "0" : word;
    if (is_digit(*digits))
        name->numbers = checksum_add(name->numbers + 1, digits, strspn(digits, "0123456789"));
    else if (word[-1] != '(' && !is_word(word, "const")) /* Nsight Compute casts its numbers: "(int)4" */
        name->types = checksum_add(name->types, word, word_length(word));
}

static void add_parameters(KernelName *name, const char *text)
{
    for (; *text && *text != '['; text += word_length(text) ? word_length(text) : 1) {
        if (!is_word(text, "const"))
            name->types = checksum_add(name->types, text, word_length(text));
    }
}

KernelName kernel_name_of(const char *symbol)
{
    /* nvprof follows a name with a number in brackets. */
    char *first = copy_span(symbol, starts_with(symbol, "_Z") ? strcspn(symbol, " ") : strlen(symbol));
    char *text = demangle(first);
    KernelName name = {0};
    const char *c = text;
    for (int depth = 0; *c && (depth || *c != '['); c += word_length(c) ? word_length(c) : *c != '\0') {
        if (starts_with(c, "(anonymous namespace)") || starts_with(c, "<unnamed>")) {
            c += strcspn(c, ")>");
        } else if (!depth && *c == '(') {
            break;
        } else if (*c == '<' || (*c == '>' && depth)) {
            depth += *c == '<' ? 1 : -1;
            name.has_arguments = true;
        } else if (depth && word_length(c)) {
            add_argument(&name, c);
        } else if (!depth && (*c == ':' || (*c == ' ' && c[1] != '[' && c[1] != '('))) {
            name.bare = 0;
        } else if (!depth && *c != ' ') {
            name.bare = checksum_add(name.bare, c, word_length(c) ? word_length(c) : 1);
        }
    }
    if (!name.has_arguments)
        add_parameters(&name, c);
    free(text);
    free(first);
    return name;
}
