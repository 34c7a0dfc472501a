/* The flags of pprof that ncprof lacks, and the nearest thing to each. */
#include "ncprof/cli/options.h"

static const struct {
    const char *flags; /* between blanks */
    const char *nearest;
} lacking[] = {
    {"svg web png gif pdf ps dot eog evince gv",
     "--export=svg draws a flame graph, and --peek=RE lists callers and callees"},
    {"http no-browser",
     "ncprof FILE browses in the terminal, and --export=svg draws a flame graph"},
    {"weblist", "--list=RE prints source, and --disasm=RE instructions"},
    {"callgrind kcachegrind",
     "--peek=RE lists callers and callees, and --export writes for other tools"},
    {"raw", "--traces prints every stack, and --info the rest"},
    {"topproto", "--top --format=tsv is the table for scripts"},
    {"comments", "--info prints a profile's comments"},
    {"add-comment", "--info prints a profile's comments, but ncprof adds none"},
    {"call-tree", "--tree prints the call tree"},
    {"compact-labels", "--format=tsv prints no title"},
    {"filefunctions", "--by=lines and --by=files show files"},
    {"showcolumns", "--by=lines and --by=addresses divide a function"},
    {"intel-syntax", "--disasm=RE prints instructions in the disassembler's usual syntax"},
    {"tagshow taghide",
     "--labels lists labels, and --tagfocus and --tagignore choose samples by them"},
    {"buildid", "--symbols=FILE names the program or its debug file"},
    {"tools", "tools are looked for in PATH, and --symbols=FILE names a program"},
    {"timeout", "a fetch waits for as long as --seconds=N needs, and Ctrl-C stops it"},
    {"tls-cert tls-key tls-ca",
     "fetch with a program that takes certificates: curl ... | ncprof -"},
};

const char *nearest_to_pprof_flag(struct slice name)
{
    for (size_t i = 0; i < COUNT_OF(lacking); i++)
        for (struct slice rest = slice_of(lacking[i].flags), flag; slice_take_word(&rest, &flag);)
            if (option_is_spelling(name, flag))
                return lacking[i].nearest;
    return NULL;
}
