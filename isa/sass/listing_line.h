/* The parts of one line of a listing. These work in place. */
#ifndef SMSIM_SASS_LISTING_LINE_H
#define SMSIM_SASS_LISTING_LINE_H

#include "base/text.h"
#include "isa/sass/control_text.h"

enum { MOST_LINE_WORDS = 2 };

typedef struct {
    char *code;
    ControlText control;
    bool has_pc;
    uint32_t pc;
    uint64_t words[MOST_LINE_WORDS]; /* of the encoding */
    size_t word_count;
} ListingLine;

/* What lasts from line to line. Zero-initialise it, and free `text.data`. */
typedef struct {
    Text text;    /* the latest line's comments, other than a PC or an encoding */
    bool is_open; /* a block comment goes on in the next line */
} ListingComments;

/* Takes the comments out of line->code. */
void listing_line_strip(ListingLine *line, ListingComments *comments);
/* Returns the label that begins *statement and moves past it, or returns NULL. */
char *listing_take_label(char **statement);
/* Removes the braces round a dual-issued pair, and notes such as "&wr=0x1 ?WAIT4" or (*"BRANCH_TARGETS"*). */
char *listing_bare_statement(char *statement);

#endif
