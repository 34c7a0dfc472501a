/* Every figure of every table, each under a key in words, so that two ways of counting can be held
 * against each other. A figure that is absent is zero. A zeroed oracle is empty. */
#ifndef TESTS_UNIT_ORACLE_H
#define TESTS_UNIT_ORACLE_H

#include "random_case.h"

struct entry {
    struct weight weight;
    const struct plain_sample *last;
};

struct oracle {
    struct interner keys;
    VEC(struct entry) entries;
    struct text key;
};

/* The key is the strings, up to a NULL. */
struct entry *oracle_entry(struct oracle *oracle, const char *const *words);
#define ORACLE_ENTRY(oracle, ...) oracle_entry(oracle, (const char *const[]){__VA_ARGS__, NULL})

/* Counts the random_case's plain samples. Edges, lines and matches are for the rows that
 * `is_chosen`. */
void oracle_count(struct oracle *oracle, const struct random_case *random_case);

/* Copies the product's tables, and checks what holds within each. */
void oracle_read(struct oracle *oracle, struct view *view);

/* Fails with the first figure that differs, and with how to make the random_case again. */
void assert_oracles_agree(const struct oracle *expected, const struct oracle *actual,
                          const struct random_case *random_case);
void oracle_free(struct oracle *oracle);

/* About two rows in three, by their names alone. */
bool is_chosen(const char *row);

/* A mark for each group that is_chosen, for the caller to free. */
bool *mark_chosen(const struct view *view);

#endif
