AC_INIT([ncprof], [1.1])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
PKG_PROG_PKG_CONFIG
AS_IF([test "$cross_compiling" = no], [. "$srcdir/scripts/search-paths"])

AC_CHECK_PROGS([PROTOC], [protoc-c protoc])
AS_IF([test -z "$PROTOC"], [AC_MSG_ERROR([the protobuf-c compiler is required])])
AC_CHECK_PROGS([PYTHON], [python3], [python3])

AC_ARG_ENABLE([static], [AS_HELP_STRING([--enable-static],
  [link ncprof statically, with common terminal descriptions inside])])
AS_IF([test "$enable_static" = yes], [
  LDFLAGS="$LDFLAGS -static"
  PKG_CONFIG="$PKG_CONFIG --static"
  : ${with_curl=no}])
AM_CONDITIONAL([STATIC], [test "$enable_static" = yes])

# NCPROF_FIND(NAME, PACKAGES, FALLBACK-LIBS, INCLUDES, FUNCTION): sets have_NAME, NAME_CFLAGS and
# NAME_LIBS. pkg-config comes first, as it knows where Homebrew keeps things; but only a program that
# links is proof, since a library may have no static form, or no wide characters.
AC_DEFUN([NCPROF_FIND], [
  PKG_CHECK_MODULES([$1], [$2], [], [$1_CFLAGS= $1_LIBS="$3"])
  saved_cppflags=$CPPFLAGS saved_libs=$LIBS
  CPPFLAGS="$CPPFLAGS $$1_CFLAGS" LIBS="$$1_LIBS $LIBS"
  AC_MSG_CHECKING([whether $5 links])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([$4], [void (*volatile call)(void) = (void (*)(void))$5; return !call;])],
    [have_$1=yes], [have_$1=no $1_CFLAGS= $1_LIBS=])
  AC_MSG_RESULT([$have_$1])
  CPPFLAGS=$saved_cppflags LIBS=$saved_libs])

# NCPROF_REQUIRE(NAME, PACKAGES, FALLBACK-LIBS, HEADER, FUNCTION)
AC_DEFUN([NCPROF_REQUIRE], [
  NCPROF_FIND([$1], [$2], [$3], [@%:@include <$4>], [$5])
  AS_IF([test $have_$1 = no], [AC_MSG_ERROR([$2 is required: cannot use $5 from $4])])])

# NCPROF_OPTION(NAME, PACKAGES, FALLBACK-LIBS, HEADER, FUNCTION, PURPOSE): also defines HAVE_NAME.
AC_DEFUN([NCPROF_OPTION], [
  AC_ARG_WITH(m4_tolower([$1]), [AS_HELP_STRING([--without-]m4_tolower([$1]), [do without $6])])
  have_$1=no
  AS_IF([test "$with_[]m4_tolower([$1])" != no],
        [NCPROF_FIND([$1], [$2], [$3], [@%:@include <$4>], [$5])])
  AS_IF([test $have_$1 = yes], [AC_DEFINE([HAVE_$1], [1], [Define for $6.])],
        [test "$with_[]m4_tolower([$1])" = yes], [AC_MSG_ERROR([$2 is needed for $6])],
        [AC_MSG_NOTICE([building without $6 ($2)])])])

AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([pthread_create], [pthread], [], [AC_MSG_ERROR([pthreads are required])])

AC_DEFINE([PCRE2_CODE_UNIT_WIDTH], [8], [Patterns match bytes.])
AC_DEFINE([NCURSES_WIDECHAR], [1], [Use the wide-character calls of curses.])
AC_DEFINE([_XOPEN_SOURCE_EXTENDED], [1], [The same, for the older curses of macOS.])
NCPROF_REQUIRE([ZLIB], [zlib], [-lz], [zlib.h], [inflate])
NCPROF_REQUIRE([PROTOBUF], [libprotobuf-c], [-lprotobuf-c], [protobuf-c/protobuf-c.h], [protobuf_c_message_unpack])
NCPROF_REQUIRE([PCRE2], [libpcre2-8], [-lpcre2-8], [pcre2.h], [pcre2_compile])
# The libncurses of macOS has the wide calls, under the plain name.
NCPROF_REQUIRE([CURSES], [ncursesw], [-lncurses], [curses.h], [wadd_wch])

# libiberty's header wants to know about basename, and Fedora keeps it outside a folder.
AC_CHECK_DECLS([basename], [], [], [@%:@include <libgen.h>])
AC_CHECK_HEADER([demangle.h], [
  AS_MKDIR_P([libiberty])
  echo '@%:@include <demangle.h>' >libiberty/demangle.h
  CPPFLAGS="$CPPFLAGS -I."])
NCPROF_OPTION([LIBIBERTY], [libiberty], [-liberty], [libiberty/demangle.h], [rust_demangle], [demangling])
NCPROF_OPTION([ISAL], [libisal], [-lisal], [isa-l/igzip_lib.h], [isal_inflate], [faster gzip reading])
NCPROF_OPTION([ZSTD], [libzstd], [-lzstd], [zstd.h], [ZSTD_decompressStream], [zstd input])
NCPROF_OPTION([LZ4], [liblz4], [-llz4], [lz4frame.h], [LZ4F_decompress], [LZ4 input])
NCPROF_OPTION([LIBDW], [libdw libelf], [-ldw -lelf -lz], [elfutils/libdwfl.h], [dwfl_report_offline], [symbols from programs])
NCPROF_OPTION([JANSSON], [jansson], [-ljansson], [jansson.h], [json_loadb], [ncprof-fetch])
NCPROF_OPTION([EXPAT], [expat], [-lexpat], [expat.h], [XML_Parse], [XML input])
NCPROF_OPTION([CURL], [libcurl], [-lcurl], [curl/curl.h], [curl_easy_init], [ncprof-fetch])
AM_CONDITIONAL([BUILD_FETCH], [test $have_CURL = yes && test $have_JANSSON = yes])

AC_ARG_WITH([cmocka], [AS_HELP_STRING([--without-cmocka], [do without the unit tests])])
AS_IF([test "$with_cmocka" != no], [NCPROF_FIND([CMOCKA], [cmocka], [-lcmocka], [
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>], [_cmocka_run_group_tests])])
AM_CONDITIONAL([BUILD_UNIT_TESTS], [test "$have_CMOCKA" = yes])

WARNING_CFLAGS="-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
-Wmissing-prototypes -Wold-style-definition -Wformat=2 -Wwrite-strings -Wvla -Wundef"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
