/* The one table of runtimes and libraries. docs/own-code.md says how each list is applied. */
#include "ncprof/symbols/libraries.h"

const char *const library_lists[LIBRARY_LIST_COUNT] = {
    /* A module's file name, without its version and extension. */
    [LIBRARY_MODULES] =
        /* Linux, and the interpreters */
    "[kernel* [vdso] [vsyscall] [unknown] [anon* kernel vmlinux* linux-vdso ld ld-linux* "
    "ld-musl* libc libm libdl librt libpthread libgcc_s libstdc++ libc++ libc++abi libgomp "
    "libomp libz libssl libcrypto libglib libgobject libgio libgtk libgdk libQt* libtcmalloc* "
    "libjemalloc libprofiler libasan libtsan vgpreload_* libjvm libjava libjli libnio libnet "
    "libzip libpython* python python2 python3 Python node libnode *.cpython-* libblas libopenblas* "
    "libasyncProfiler ruby libruby* julia libjulia* dotnet libcoreclr libclrjit libhostfxr "
    "libhostpolicy coreclr clr clrjit hostfxr hostpolicy "
    /* Apple, where a report gives no paths */
    "dyld libdyld libsystem_* libSystem libdispatch libobjc libswift* libxpc libsqlite3 "
    "libicucore libcorecrypto libBLAS libLAPACK libRIP kernel.* com.apple.* AppKit UIKit* "
    "SwiftUI* AttributeGraph Combine Foundation CoreFoundation CFNetwork Network Security "
    "CoreGraphics CoreText CoreData CoreImage CoreVideo CoreMedia CoreAudio CoreServices* "
    "CoreUI CoreAutoLayout CarbonCore LaunchServices QuartzCore HIToolbox HIServices SkyLight "
    "GraphicsServices FrontBoardServices UIFoundation ImageIO IOKit IOSurface IOGPU "
    "IOAccelerator pthread Metal MetalKit AGXMetal* OpenGL AudioToolbox* AVFoundation AE caulk "
    "WebKit* WebCore "
    "JavaScriptCore "
    /* Windows */
    "ntdll ntoskrnl kernel32 KERNEL32 KernelBase KERNELBASE user32 win32u ucrtbase msvcrt "
    "vcruntime* msvcp*",

    /* The folder that a module is in. A folder below /usr/lib is often a program's own. */
    [LIBRARY_MODULE_FOLDERS] =
        "/lib/ /lib64/ /usr/lib/ /usr/lib32/ /usr/lib64/ /lib/x86_64-* /lib/aarch64-* /lib/arm-* "
        "/lib/i386-* /usr/lib/x86_64-* /usr/lib/aarch64-* /usr/lib/arm-* /usr/lib/i386-* "
        "*/lib/modules/* */usr/lib/system/* */usr/lib/swift/* */System/Library/* /System/iOS* "
        "/system/* /apex/* */jvm/* *\\Windows\\* *\\WINDOWS\\*",

    /* The path of a source file, a script or a module. */
    [LIBRARY_SOURCE_FOLDERS] =
        "/usr/include/* */include/c++/* */sysdeps/* /rustc/* */.cargo/registry/* */.cargo/git/* "
        "*/pkg/mod/* *@v0.* *@v1.* *@v2.* *@v3.* *@v4.* *@v5.* */vendor/* vendor/* "
        "*/third_party/* third_party/* */lib/python* */lib64/python* *\\Lib\\* *site-packages* "
        "*dist-packages* <frozen* builtins <__array_function__* ~ *node_modules* node:* ext:* "
        "native "
        "self-hosted extensions::* chrome-extension:* moz-extension:* resource:* chrome:* "
        "node.js buffer.js events.js fs.js module.js net.js timers.js _http_* _stream_* "
        /* Ruby */
        "*/lib/ruby/* */lib/gems/* */.gem/* */.rvm/* /usr/local/bundle/* gem:* rubylib:* <cfunc> "
        "<internal:* "
        /* Julia, and the folders that its releases are built in */
        "*/share/julia/* *\\share\\julia\\* */lib/julia/* */.julia/packages/* "
        "*\\.julia\\packages\\* */.julia/artifacts/* */julialang/julia-* */julialang.language-* "
        "/buildworker/* /workspace/srcdir/* /usr/lib/system/* nothing",

    /* A native function, in a static program or a profile that names no modules. */
    [LIBRARY_FUNCTIONS] =
        "_start start start_thread thread_start clone clone3 __clone* __libc_* __GI_* __pthread_* "
        "_pthread_* pthread_* _dl_* _IO_* _int_* __cxa_* _Unwind_* __mem* __str* __lll_* __rust_* "
        "__rdl_* __vdso_* __x64_sys_* __arm64_sys_* entry_SYSCALL* do_syscall_* syscall malloc "
        "calloc realloc free cfree memcpy memmove memset memcmp memchr strlen strcmp qsort mcount "
        "_mcount objc_* swift_* _dispatch_* _Py* Py_* PyEval_* PyObject_* PyRun_* pymain_* "
        "Builtins_* Builtin:* Interpreter call_stub JavaMain ThreadJavaMain thread_native_entry "
        "Stub:* RegExp:* BytecodeHandler:* unknown Unknown start_wqthread mach_* malloc_* szone_* "
        "nanov2_* small_malloc_* tiny_malloc_* _platform_* __psynch_* __semwait_* __workq_* "
        "DYLD-STUB* _Zn* _Zd* gcWriteBarrier aeshashbody memeqbody cmpbody indexbytebody gogo "
        "jl_* ijl_* (Base.* (Core.* CPU_TIME UNMANAGED_CODE_TIME",

    /* The outermost namespace in C++, or the crate in Rust. */
    [LIBRARY_NAMESPACES] =
        "std __gnu_cxx __cxxabiv1 boost absl dyld3 dyld4 tcmalloc v8 core alloc hashbrown "
        "tokio futures_* rayon rayon_core",

    /* The first element of an import path. */
    [LIBRARY_GO_PACKAGES] =
        "archive bufio bytes cmp compress container context crypto database debug embed encoding "
        "errors expvar flag fmt go hash html image index internal io iter log maps math mime net "
        "os path plugin reflect regexp runtime slices sort strconv strings sync syscall testing "
        "text time type unicode unique vendor weak golang.org google.golang.org",

    /* The first element of a package's name, or the first two. */
    [LIBRARY_JAVA_PACKAGES] =
        "java javax jdk sun jakarta kotlin kotlinx scala groovy clojure android androidx dalvik "
        "akka reactor okhttp3 okio com.sun com.google com.fasterxml com.zaxxer ch.qos io.netty "
        "io.grpc org.apache org.eclipse org.springframework org.hibernate org.junit org.slf4j "
        "org.openjdk org.graalvm org.gradle org.json org.glassfish org.antlr com.datadog datadog",

    /* A .NET assembly, or a method's name, which starts with its assembly or its namespace. */
    [LIBRARY_ASSEMBLIES] = "System System.* System!* Microsoft.* mscorlib* netstandard* Datadog.* "
                           "Newtonsoft.* Npgsql* "
                           "Serilog* Swashbuckle.* Grpc.* *[System.* *[Microsoft.*",

    /* The first element of a script's path, where the profiler has dropped the folders above. */
    [LIBRARY_PYTHON_MODULES] =
        "_bootlocale _collections_abc _strptime _weakrefset abc argparse ast asyncio base64 bisect "
        "cProfile codecs collections concurrent contextlib copy copyreg csv ctypes dataclasses "
        "datetime decimal dis email encodings enum fnmatch fractions functools genericpath gettext "
        "glob gzip hashlib heapq http importlib inspect json linecache locale logging "
        "multiprocessing os pathlib pickle pkgutil posixpath queue random re runpy selectors "
        "shutil socket socketserver sqlite3 sre_compile sre_parse ssl statistics subprocess "
        "tempfile textwrap threading tokenize traceback typing unittest urllib uuid warnings "
        "weakref xml zipfile zipimport django flask werkzeug gunicorn uvicorn requests urllib3 "
        "sqlalchemy numpy pandas scipy torch _pytest pluggy",
};
