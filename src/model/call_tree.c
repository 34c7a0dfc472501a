#include "ncprof/model/call_tree.h"

#include "ncprof/base/limits.h"

uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, uint32_t location)
{
    VEC_PUSH(&tree->calls, (struct call){parent, location});
    return (uint32_t)tree->calls.count - 1;
}

struct stack call_tree_path(struct call_tree *tree, uint32_t node)
{
    VEC_RESERVE(&tree->path, tree->calls.count + 1);
    const struct call *calls = tree->calls.items;
    uint32_t *path = tree->path.items;
    size_t depth = 0, steps = 0;
    for (size_t most = tree->calls.count; node != NO_INDEX && steps <= most; steps++) {
        path[depth] = calls[node].location;
        depth += calls[node].location != NO_INDEX;
        node = calls[node].parent;
    }
    tree->walked += steps;
    return (struct stack){path, depth};
}

stack_id call_tree_stack(struct call_tree *tree, struct builder *builder, uint32_t node)
{
    size_t before = tree->walked;
    struct stack path = call_tree_path(tree, builder->error->failed ? NO_INDEX : node);
    if (tree->walked - before > tree->calls.count)
        error_record(builder->error, "a node of the call tree is its own ancestor");
    builder_within(builder, tree->walked, LIMIT_FRAMES, "frames in all stacks");
    return builder_stack(builder, path.items, path.depth);
}

void call_tree_free(struct call_tree *tree)
{
    VEC_FREE(&tree->calls);
    VEC_FREE(&tree->path);
}
