#include "ncprof/ui/terminal.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <term.h>
#include <unistd.h>

#include "ncprof/base/progress.h"
#include "ncprof/base/vec.h"
#include "ncprof/ui/last_resort.h"

#define LONGEST_WAIT_MILLISECONDS (24 * 3600 * 1000)
#define ESCAPE_MILLISECONDS 25

#ifndef BUTTON5_PRESSED
#define BUTTON5_PRESSED 0
#endif

static const int handled_signals[] = {SIGWINCH, SIGTSTP, SIGINT, SIGQUIT, SIGTERM, SIGHUP};

/* The handler writes each signal's number here, which wakes the wait for a key. */
static volatile sig_atomic_t signal_pipe = -1;

struct terminal {
    SCREEN *screen;
    FILE *keyboard;
    int signals[2];
    struct sigaction former[COUNT_OF(handled_signals)];
    VEC(struct key) typed;
    size_t next;
    int ending_signal;
    bool gone;
    bool interrupt_cancels;
};

static const struct {
    int code;
    const char *name;
    int curses_code;
    const char *sequences[3]; /* that terminals send, whatever their descriptions say */
} special_keys[] = {
    {KEY_CODE_UP, "Up", KEY_UP, {"\033[A", "\033OA"}},
    {KEY_CODE_DOWN, "Down", KEY_DOWN, {"\033[B", "\033OB"}},
    {KEY_CODE_RIGHT, "Right", KEY_RIGHT, {"\033[C", "\033OC"}},
    {KEY_CODE_LEFT, "Left", KEY_LEFT, {"\033[D", "\033OD"}},
    {KEY_CODE_PAGE_UP, "PgUp", KEY_PPAGE, {"\033[5~"}},
    {KEY_CODE_PAGE_DOWN, "PgDn", KEY_NPAGE, {"\033[6~"}},
    {KEY_CODE_HOME, "Home", KEY_HOME, {"\033[1~", "\033[H", "\033OH"}},
    {KEY_CODE_END, "End", KEY_END, {"\033[4~", "\033[F", "\033OF"}},
    {KEY_CODE_ENTER, "Enter", KEY_ENTER, {0}},
    {KEY_CODE_BACKSPACE, "Backspace", KEY_BACKSPACE, {0}},
    {KEY_CODE_DELETE, "Delete", KEY_DC, {"\033[3~"}},
    {KEY_CODE_BACK_TAB, "S-Tab", KEY_BTAB, {"\033[Z"}},
    {KEY_CODE_TAB, "Tab", 0, {0}},
    {KEY_CODE_ESCAPE, "Esc", 0, {0}},
    {' ', "Space", 0, {0}},
};

static void note_signal(int number)
{
    int saved = errno;
    unsigned char byte = (unsigned char)number;
    ssize_t written = write((int)signal_pipe, &byte, 1);
    (void)written; /* a full pipe wakes the reader already */
    errno = saved;
}

/* Curses installs handlers of its own only where there are none, so these come first. */
static bool catch_signals(struct terminal *terminal)
{
    if (pipe(terminal->signals) != 0)
        return false;
    for (size_t i = 0; i < 2; i++) {
        fcntl(terminal->signals[i], F_SETFL, O_NONBLOCK);
        fcntl(terminal->signals[i], F_SETFD, FD_CLOEXEC);
    }
    signal_pipe = terminal->signals[1];
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        sigaction(handled_signals[i], &action, &terminal->former[i]);
    return true;
}

static void release(struct terminal *terminal)
{
    for (size_t i = 0; signal_pipe >= 0 && i < COUNT_OF(handled_signals); i++)
        sigaction(handled_signals[i], &terminal->former[i], NULL);
    for (size_t i = 0; signal_pipe >= 0 && i < 2; i++)
        close(terminal->signals[i]);
    signal_pipe = -1;
    if (terminal->screen)
        delscreen(terminal->screen);
    if (terminal->keyboard && terminal->keyboard != stdin)
        fclose(terminal->keyboard);
    VEC_FREE(&terminal->typed);
    free(terminal);
}

/* Asked apart from newterm, which leaks when it fails. */
static bool is_known_type(const char *type)
{
    int status;
    if (!*type || setupterm(type, STDOUT_FILENO, &status) != OK)
        return false;
    del_curterm(cur_term);
    return true;
}

static bool start_screen(struct terminal *terminal, struct error *error)
{
    const char *type = getenv("TERM");
    type = type ? type : "";
    /* The size is the terminal's own, whatever a shell exported long ago. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    /* A server seldom knows the newest terminals, such as xterm-kitty, which extend this one. */
    bool known = is_known_type(type);
    if (!known && slice_starts(slice_of(type), "xterm-")) {
        type = "xterm-256color";
        known = is_known_type(type);
    }
    if (known)
        terminal->screen = newterm(type, stdout, terminal->keyboard);
    if (terminal->screen && tigetstr("cup"))
        return true;
    terminal_rescue();
    return error_set(
        error, "the terminal type '%s' %s; set TERM (to xterm, say), or print a report with --top",
        type, terminal->screen ? "cannot show the browser" : "is unknown here");
}

static void set_modes(bool mouse)
{
    cbreak();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    idlok(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(ESCAPE_MILLISECONDS);
    for (size_t i = 0; i < COUNT_OF(special_keys); i++)
        for (size_t at = 0;
             at < COUNT_OF(special_keys[i].sequences) && special_keys[i].sequences[at]; at++)
            define_key(special_keys[i].sequences[at], special_keys[i].curses_code);
    if (mouse) {
        /* Of events that arrive together curses reports the last, which must not be a release. */
        mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
        mouseinterval(0);
    }
}

struct terminal *terminal_open(bool mouse, struct error *error)
{
    struct terminal *terminal = allocate(1, sizeof *terminal);
    struct termios modes = {0};
    tcgetattr(STDOUT_FILENO, &modes);
    terminal->keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "r");
    if (!terminal->keyboard || !catch_signals(terminal))
        error_record(error, "cannot read keys from the terminal (%s); print a report with --top",
                     strerror(errno));
    else if (start_screen(terminal, error)) {
        set_modes(mouse);
        last_resort_arm(&modes, mouse);
        return terminal;
    }
    release(terminal);
    return NULL;
}

void terminal_rescue(void)
{
    if (stdscr && !isendwin())
        endwin();
    last_resort_disarm();
}

int terminal_close(struct terminal *terminal)
{
    int number = terminal->ending_signal;
    terminal_rescue();
    release(terminal);
    return number;
}

static void suspend(void)
{
    struct sigaction ours;
    endwin();
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    raise(SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
    doupdate();
}

static void take_signals(struct terminal *terminal)
{
    for (unsigned char number; read(terminal->signals[0], &number, 1) == 1;) {
        if (number == SIGINT && terminal->interrupt_cancels) {
            VEC_PUSH(&terminal->typed, (struct key){.code = KEY_CODE_INTERRUPT});
            continue;
        }
        if (number != SIGWINCH && number != SIGTSTP) {
            terminal->ending_signal = number;
            terminal->gone = true;
            continue;
        }
        if (number == SIGTSTP)
            suspend();
        struct winsize size;
        if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
            resize_term(size.ws_row, size.ws_col);
        clearok(curscr, TRUE);
        VEC_PUSH(&terminal->typed, (struct key){.code = KEY_CODE_REDRAW});
    }
}

static struct key mouse_key(void)
{
    MEVENT event;
    struct key key = {.code = KEY_CODE_NONE};
    if (getmouse(&event) != OK)
        return key;
    if (event.bstate & BUTTON1_PRESSED)
        key = (struct key){KEY_CODE_CLICK, event.y, event.x};
    if (event.bstate & BUTTON4_PRESSED)
        key.code = KEY_CODE_WHEEL_UP;
    if (event.bstate & BUTTON5_PRESSED)
        key.code = KEY_CODE_WHEEL_DOWN;
    return key;
}

/* The rest of a sequence that curses does not know must not be taken for letters typed. */
static int escape_key(void)
{
    int next = getch();
    if (next != '[' && next != 'O') {
        if (next != ERR)
            ungetch(next);
        return KEY_CODE_ESCAPE;
    }
    while ((next = getch()) >= ' ' && next < '@')
        continue;
    return KEY_CODE_NONE;
}

static struct key translate(int kind, wint_t read)
{
    if (kind == KEY_CODE_YES) {
        for (size_t i = 0; i < COUNT_OF(special_keys); i++)
            if (special_keys[i].curses_code == (int)read)
                return (struct key){.code = special_keys[i].code};
        return read == KEY_MOUSE ? mouse_key() : (struct key){.code = KEY_CODE_NONE};
    }
    if (read == '\r' || read == '\n')
        return (struct key){.code = KEY_CODE_ENTER};
    if (read == 0x7f || read == '\b')
        return (struct key){.code = KEY_CODE_BACKSPACE};
    if (read == '\t')
        return (struct key){.code = KEY_CODE_TAB};
    return (struct key){.code = read == KEY_CODE_ESCAPE ? escape_key() : (int)read};
}

/* By select, since poll on macOS does not work on /dev/tty. */
static bool has_input(const struct terminal *terminal, int64_t milliseconds)
{
    int keys = fileno(terminal->keyboard);
    fd_set watched;
    FD_ZERO(&watched);
    FD_SET(keys, &watched);
    FD_SET(terminal->signals[0], &watched);
    return select(MAX(keys, terminal->signals[0]) + 1, &watched, NULL, NULL,
                  &(struct timeval){milliseconds / 1000, (int)(milliseconds % 1000) * 1000}) > 0;
}

static void gather(struct terminal *terminal, int64_t milliseconds)
{
    if (terminal->gone || !has_input(terminal, milliseconds))
        return;
    take_signals(terminal);
    terminal->gone |= !isatty(fileno(terminal->keyboard));
    /* Reading a key would otherwise show a screen that is half drawn. */
    untouchwin(stdscr);
    wint_t read;
    for (int kind; !terminal->gone && (kind = get_wch(&read)) != ERR;) {
        struct key key = translate(kind, read);
        if (key.code != KEY_CODE_NONE)
            VEC_PUSH(&terminal->typed, key);
    }
}

bool terminal_has_key(struct terminal *terminal)
{
    if (terminal->next == terminal->typed.count) {
        terminal->next = terminal->typed.count = 0;
        gather(terminal, 0);
    }
    return terminal->gone || terminal->next < terminal->typed.count;
}

bool terminal_await_key(struct terminal *terminal, int64_t milliseconds)
{
    int64_t until = milliseconds_now() + MIN(milliseconds, LONGEST_WAIT_MILLISECONDS);
    for (int64_t left; !terminal_has_key(terminal) && (left = until - milliseconds_now()) > 0;)
        gather(terminal, left);
    return terminal_has_key(terminal);
}

struct key terminal_key(struct terminal *terminal)
{
    while (!terminal_await_key(terminal, LONGEST_WAIT_MILLISECONDS))
        continue;
    if (!terminal->gone && terminal->typed.items[terminal->next].code == KEY_CODE_INTERRUPT) {
        terminal->ending_signal = SIGINT;
        terminal->gone = true;
    }
    return terminal->gone ? (struct key){.code = KEY_CODE_GONE}
                          : terminal->typed.items[terminal->next++];
}

void terminal_let_interrupt_cancel(struct terminal *terminal)
{
    terminal->interrupt_cancels = true;
}

bool terminal_cancel_asked(struct terminal *terminal)
{
    gather(terminal, 0);
    for (size_t i = terminal->next; i < terminal->typed.count; i++) {
        int code = terminal->typed.items[i].code;
        if (code == KEY_CODE_ESCAPE || code == KEY_CODE_INTERRUPT) {
            terminal->next = i + 1;
            return true;
        }
    }
    return terminal->gone;
}

void key_spelling(int code, struct text *out)
{
    for (size_t i = 0; i < COUNT_OF(special_keys); i++) {
        if (special_keys[i].code == code) {
            text_add_string(out, special_keys[i].name);
            return;
        }
    }
    if (code >= 0 && code < ' ')
        text_format(out, "^%c", code + '@');
    else if (code > ' ' && code <= '~')
        text_add_char(out, (char)code);
}

void terminal_copy(struct slice text)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fputs("\033]52;c;", stdout);
    for (; text.length; text = slice_from(text, 3)) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (i < text.length ? (unsigned char)text.start[i] : 0);
        for (size_t i = 0; i < 4; i++)
            putchar(i <= text.length ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
    fputs("\a", stdout);
    fflush(stdout);
}
