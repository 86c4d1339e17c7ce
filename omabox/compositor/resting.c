/* Holds frames back while the box rests, so that an animation that nobody sees takes little of the CPU.
 *
 * resting.py writes REST or WAKE to the FIFO `.pace`, in the folder that OMABOX_FRAMES names. At rest, a frame that is
 * scheduled soon after the previous one has to wait. Apps draw when Hyprland has drawn, so they slow down too.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "resting.h"

#define REST 'r'
#define PAUSE_MS 200
/* Hyprland handles no input while it draws, so the call that ends a rest gets this long before the held frame. */
#define HEAD_START_MS 15
#define MAX_HELD 16
#define WL_EVENT_READABLE 1

static bool is_resting;
static int64_t last_frame_ms;
static struct held { void *output; int reason; scheduler *schedule; } held[MAX_HELD];
static void *timer;
static int (*set_timer)(void *timer, int milliseconds);

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000) + now.tv_nsec / 1000000;
}

static struct held *slot_of(void *output) {
    for (int index = 0; index < MAX_HELD; index++)
        if (held[index].output == output) return &held[index];
    return NULL;
}

void schedule_at_pace(scheduler *schedule, void *output, int reason) {
    int64_t wait = last_frame_ms + PAUSE_MS - now_ms();
    struct held *slot = slot_of(output);
    if (!slot) slot = slot_of(NULL);
    if (is_resting && wait > 0 && slot) {
        *slot = (struct held){output, reason, schedule};
        set_timer(timer, wait);
    } else {
        schedule(output, reason);
    }
}

void note_frame_drawn(void) { last_frame_ms = now_ms(); }

void forget_held_frame(void *output) {
    struct held *slot = slot_of(output);
    if (slot) slot->output = NULL;
}

static int release_frames(void *unused) {
    for (int index = 0; index < MAX_HELD; index++) {
        struct held frame = held[index];
        held[index].output = NULL;
        if (frame.output) frame.schedule(frame.output, frame.reason);
    }
    return 0;
}

static int read_orders(int fifo, uint32_t events, void *unused) {
    char order;
    while (read(fifo, &order, 1) == 1) is_resting = order == REST;
    if (!is_resting) set_timer(timer, HEAD_START_MS);
    return 0;
}

static void listen_for_orders(void *loop) {
    void *(*add_timer)(void *, void *, void *) = dlsym(RTLD_NEXT, "wl_event_loop_add_timer");
    void *(*add_file)(void *, int, uint32_t, void *, void *) = dlsym(RTLD_NEXT, "wl_event_loop_add_fd");
    const char *folder = getenv("OMABOX_FRAMES");
    char path[PATH_MAX];
    if (!folder || !*folder) return;
    snprintf(path, sizeof path, "%s/.pace", folder);
    int fifo = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    set_timer = dlsym(RTLD_NEXT, "wl_event_source_timer_update");
    timer = add_timer(loop, release_frames, NULL);
    if (fifo >= 0 && timer) add_file(loop, fifo, WL_EVENT_READABLE, read_orders, NULL);
}

/* The first event loop that Hyprland asks for is the one that it runs. */
void *wl_display_get_event_loop(void *display) {
    static void *(*real)(void *);
    if (!real) {
        real = dlsym(RTLD_NEXT, "wl_display_get_event_loop");
        listen_for_orders(real(display));
    }
    return real(display);
}
