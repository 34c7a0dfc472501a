#include "ncprof/ui/last_resort.h"

#include <curses.h>
#include <signal.h>
#include <term.h>
#include <unistd.h>

#include "ncprof/base/alloc.h"

#define MOUSE_OFF "\033[?1006l\033[?1000l"

/* The handler may run because the stack is full, so it has one of its own. */
static char handler_stack[1 << 16];

static volatile sig_atomic_t armed;
static struct termios former_modes;
static char farewell[256];
static size_t farewell_length;

static void give_back(int number)
{
    pid_t foreground = tcgetpgrp(STDOUT_FILENO); /* another, while we are suspended */
    if (armed && (foreground < 0 || foreground == getpgrp())) {
        ssize_t written = write(STDOUT_FILENO, farewell, farewell_length);
        (void)written; /* nothing more can be done */
        tcsetattr(STDOUT_FILENO, TCSANOW, &former_modes);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static int add_to_farewell(int byte)
{
    if (farewell_length < sizeof farewell)
        farewell[farewell_length++] = (char)byte;
    return byte;
}

static bool is_fatal_by_default(int number)
{
    static const int others[] = {SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGTSTP, SIGTTIN, SIGTTOU,
#ifdef SIGINFO /* macOS and the BSDs */
                                 SIGINFO, SIGIO
#endif
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (number == others[i])
            return false;
    return true;
}

void last_resort_arm(const struct termios *modes, bool mouse)
{
    static const char *const capabilities[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    former_modes = *modes;
    farewell_length = 0;
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        if (tigetstr(capabilities[i]))
            tputs(tigetstr(capabilities[i]), 1, add_to_farewell);
    if (mouse && has_mouse())
        tputs(MOUSE_OFF, 1, add_to_farewell);
    armed = true;

    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
    struct sigaction action = {.sa_handler = give_back, .sa_flags = SA_ONSTACK};
    for (int number = 1; number < NSIG; number++) {
        struct sigaction former;
        if (is_fatal_by_default(number) && sigaction(number, NULL, &former) == 0 &&
            former.sa_handler == SIG_DFL)
            sigaction(number, &action, NULL);
    }
}

void last_resort_disarm(void)
{
    armed = false;
}
