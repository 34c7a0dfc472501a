/* The frames that pprof leaves out of its older forms, so that the cost falls on the caller. */
#include "legacy.h"

#define C_ALLOCATORS "(c|m|pv|v|re)alloc|c?free|(posix_)?memalign"

/* jemalloc's names carry whatever prefix it was built with. jeprof drops them too. */
#define JEMALLOC                                                                    \
    "_*(rjem_|je_)+.*|prof_(backtrace|tctx_create|alloc_prep)\\w*|imalloc(_body)?|" \
    "[mr]allocx|aligned_alloc|malloc_default|(fallback_?|new)[iI]mpl(<.*>)?|__rust_\\w*alloc\\w*"

void legacy_drop_allocators(struct legacy *legacy)
{
    legacy->drops_allocator_libraries = true;
    legacy->loader->drop_frames = builder_string(
        legacy->builder,
        SLICE("(tc_)?(" C_ALLOCATORS ")|__posix_memalign|do_memalign|__libc_malloc|"
              "tc_(new|delete)(array)?|tc_new(array)?_nothrow|tcmalloc::.*|"
              "(::)?do_malloc(_no_errno|_pages)?|DoSampledAllocation|cpp_alloc|"
              "MallocedMemBlock::MallocedMemBlock|BaseArena::.*|"
              "malloc_zone_((m|c|v|re)alloc|memalign|free)|"
              "operator new(\\[\\])?|__builtin_(vec_)?(new|delete)|_M_allocate|"
              "((__gnu_cxx::new_allocator|__malloc_alloc_template|simple_alloc)::)?allocate|"
              "runtime\\..*|" JEMALLOC));
    legacy->loader->keep_frames =
        builder_string(legacy->builder, SLICE("runtime\\.(panic|reflectcall|call[0-9]*)"));
}

void legacy_drop_unlocking(struct legacy *legacy)
{
    legacy->loader->drop_frames = builder_string(
        legacy->builder, SLICE("((base::)?(RecordLock|SubmitMutex|SubmitSpinLock)ProfileData|"
                               "((base::)?Mutex::)?(AwaitCommon|Unlock|ReaderUnlock)|"
                               "((base::)?MutexLock::)?~MutexLock|"
                               "(SpinLock::)?(Slow)?Unlock|(SpinLockHolder::)?~SpinLockHolder).*"));
}

void legacy_drop_signal_handlers(struct legacy *legacy)
{
    legacy->loader->drop_frames =
        builder_string(legacy->builder, SLICE("ProfileData::Add|(ProfileData|CpuProfiler)::"
                                              "prof_handler|__pthread_sighandler|__restore"));
}
