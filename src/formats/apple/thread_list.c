#include "thread_list.h"

struct listed_thread {
    int64_t count;
    size_t first_leaf;
    string_id id;
};

enum thread_list_match thread_list_match(const struct thread_list *list,
                                         const struct thread_line *line)
{
    uint32_t text = interner_find(&list->texts, line->text);
    if (!line->id || text == NO_INDEX)
        return THREAD_NEW;
    return list->counts.items[text] == line->count ? THREAD_QUOTED : THREAD_OTHER_REPORT;
}

/* The line itself is the last entry, so an excerpt has one after it. */
static void drop_excerpt(struct thread_list *list, const struct thread_line *line,
                         struct stack_table *stacks)
{
    uint32_t index = id_map_get(&list->excerpts, line->id);
    if (index == NO_INDEX || list->entries.items[index].count != line->count)
        return;
    struct listed_thread *excerpt = &list->entries.items[index];
    for (size_t i = excerpt->first_leaf; i < excerpt[1].first_leaf; i++)
        stacks->leaves.items[i].count = 0;
    excerpt->count = -1;
}

void thread_list_add(struct thread_list *list, const struct thread_line *line,
                     struct stack_table *stacks)
{
    VEC_PUSH(&list->entries, (struct listed_thread){line->count, stacks->leaves.count, line->id});
    list->ticks = MAX(list->ticks, line->count);
    if (!line->id)
        return;
    drop_excerpt(list, line, stacks);
    interner_add(&list->texts, line->text);
    VEC_PUSH(&list->counts, line->count);
    /* A thread has a line for each queue that it served. */
    uint32_t thread = id_map_add(&list->threads, line->id, (uint32_t)list->thread_ticks.count);
    VEC_PAD(&list->thread_ticks, (size_t)thread + 1);
    builder_add(stacks->builder, &list->thread_ticks.items[thread], line->count);
    list->ticks = MAX(list->ticks, list->thread_ticks.items[thread]);
}

void thread_list_mark_excerpts(struct thread_list *list)
{
    for (uint32_t i = 0; i < list->entries.count; i++)
        id_map_add(&list->excerpts, list->entries.items[i].id, i);
    interner_free(&list->texts);
    VEC_FREE(&list->counts);
    id_map_free(&list->threads);
}

void thread_list_free(struct thread_list *list)
{
    VEC_FREE(&list->entries);
    interner_free(&list->texts);
    VEC_FREE(&list->counts);
    id_map_free(&list->excerpts);
    id_map_free(&list->threads);
    VEC_FREE(&list->thread_ticks);
    list->ticks = 0;
}
