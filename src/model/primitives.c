#include "ncprof/model/primitives.h"

static bool any_field(const char *list, struct slice text,
                      bool (*test)(struct slice text, struct slice field))
{
    for (struct slice fields = slice_of(list), field; slice_take_field(&fields, ',', &field);)
        if (test(text, field))
            return true;
    return false;
}

static bool starts_with(struct slice text, struct slice start)
{
    return slice_equal(slice_head(text, start.length), start);
}

static bool holds(struct slice text, struct slice part)
{
    return memmem(text.start, text.length, part.start, part.length) != NULL;
}

bool is_thread_primitive(const struct profile *profile, uint32_t frame)
{
    static const char modules[] =
        "libsystem_,libSystem.,libdispatch.,libdyld.,dyld,libc++,libpthread,libc.so,libc-2";
    static const char starts[] =
        "runtime.gopark,runtime.goexit,runtime.main,runtime.chan,runtime.sel,runtime.sema,"
        "runtime.netpoll,runtime.block,runtime.notetsleep,sync.,internal/,time.Sleep,syscall.,"
        "std::sys,std::thread,std::sync,std::__1::,parking_lot,pthread_,PR_Wait,PR_Lock,PR_Sleep,"
        "_pt_root,uv_cond_,uv_sem_,uv_mutex_,g_cond_,PyThread_acquire_,_PyMutex_,_PyParkingLot_,"
        "_PySemaphore_,take_gil,acquire_timed,__CFRunLoop,CFRunLoopRun,_CFRunLoopRun,__NSThread__,"
        "java.util.concurrent.locks.,jdk.internal.misc.,sun.misc.Unsafe,java.lang.Object.wait,"
        "java.lang.Thread.,net.(*netFD).,net.(*conn).,caulk::semaphore,<truncated,[frames elided],"
        "__semwait_,__psynch_,__workq_,mach_msg,machine_switch_context,thread_block,lck_mtx_";
    static const char parts[] =
        "ConditionVariable,CondVar::,Condvar::,Condition::,Monitor::Wait,Mutex::,MutexImpl::,"
        "Semaphore::,WaitableEvent::,ParkingLot::";
    const struct location *location = profile_location(profile, frame);
    struct slice name = profile_string(profile, profile_function(profile, frame)->name);
    return any_field(modules, profile_module_name(profile, location->module), starts_with) ||
           any_field(starts, name, starts_with) ||
           any_field(parts, slice_head(name, MIN(slice_find(name, "("), slice_find(name, "<"))),
                     holds);
}
