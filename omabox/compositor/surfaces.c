/* Publishes what Hyprland's IPC does not tell: where popups are, how wide each window's shadow is, which surface
 * has the pointer, and whether a window has been redrawn.
 *
 * It reads the Wayland messages that Hyprland handles, through libwayland's protocol logger, and keeps a table in the
 * file `.surfaces` of the folder that OMABOX_FRAMES names. surfaces.py reads that table.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* libwayland-server's stable interface is declared here, so that its headers need not be installed. */

union argument { int32_t number; uint32_t id; const char *text; void *object; };
struct logged {
    void *resource;
    int opcode;
    const struct { const char *name; } *message;
    int count;
    const union argument *arguments;
};
struct listener { void *previous, *next; void (*notify)(struct listener *, void *); };

static const char *(*class_of)(void *resource);
static void *(*client_of)(void *resource);
static uint32_t (*id_of)(void *resource);
static void (*get_credentials)(void *client, pid_t *, uid_t *, gid_t *);
static void (*listen_for_disconnect)(void *client, struct listener *);
static void (*stop_listening)(struct listener *);

#define MAX_SURFACES 512
#define MAX_CARET_WIDTH 8

/* One xdg_surface. A number of 0 marks a free row. */
struct row {
    int32_t number, pid, is_popup, parent, grabs;
    /* How often the app has reported a change to its picture that is larger than a caret. */
    uint32_t redraws;
    /* A popup's place in its parent's window geometry. Its width is 0 until it is placed, and once it is dismissed. */
    int32_t place[4];
    /* The part of the surface that is the window, without its shadow. */
    int32_t geometry[4];
    char title[72];
};

static struct table {
    /* The surface under the pointer: its process, its row's number if it has a row, and the point in 256ths. */
    int32_t pointer_pid, pointer_number, pointer_x, pointer_y;
    int32_t rows_used;
    struct row rows[MAX_SURFACES];
} *table;

/* The protocol objects behind the row with the same index. */
enum object { SURFACE, XDG_SURFACE, ROLE, OBJECTS };
static struct owner { struct listener disconnect; void *client; uint32_t ids[OBJECTS]; } owners[MAX_SURFACES];

static int32_t pid_of(void *resource) {
    pid_t pid;
    get_credentials(client_of(resource), &pid, NULL, NULL);
    return pid;
}

static struct row *row_of(void *resource, enum object kind) {
    for (int index = 0; resource && index < table->rows_used; index++)
        if (owners[index].client == client_of(resource) && owners[index].ids[kind] == id_of(resource))
            return &table->rows[index];
    return NULL;
}

static struct owner *owner_of(struct row *row) { return &owners[row - table->rows]; }

static void free_row(struct listener *disconnect, void *unused) {
    struct owner *owner = (struct owner *)disconnect;
    stop_listening(disconnect);
    table->rows[owner - owners] = (struct row){0};
    *owner = (struct owner){0};
}

static void add_row(void *shell, uint32_t xdg_surface, void *surface) {
    static int32_t last_number;
    int index = 0;
    while (index < MAX_SURFACES && owners[index].client) index++;
    if (index == MAX_SURFACES) return;
    if (index == table->rows_used) table->rows_used++;
    owners[index] = (struct owner){{.notify = free_row}, client_of(shell), {id_of(surface), xdg_surface}};
    listen_for_disconnect(client_of(shell), &owners[index].disconnect);
    table->rows[index] = (struct row){.number = ++last_number, .pid = pid_of(shell)};
}

static void copy_rectangle(int32_t *rectangle, const union argument *arguments) {
    for (int index = 0; index < 4; index++) rectangle[index] = arguments[index].number;
}

static bool same(const char *one, const char *other) { return strcmp(one, other) == 0; }

static void on_xdg_surface(struct row *row, const char *name, const union argument *arguments) {
    if (same(name, "destroy")) free_row(&owner_of(row)->disconnect, NULL);
    if (same(name, "set_window_geometry")) copy_rectangle(row->geometry, arguments);
    if (same(name, "get_toplevel") || same(name, "get_popup")) owner_of(row)->ids[ROLE] = arguments[0].id;
    if (same(name, "get_popup")) {
        struct row *parent = row_of(arguments[1].object, XDG_SURFACE);
        row->is_popup = true;
        row->parent = parent ? parent->number : 0;
    }
}

static void on_toplevel_or_popup(struct row *row, const char *name, const union argument *arguments) {
    if (same(name, "set_title")) snprintf(row->title, sizeof row->title, "%s", arguments[0].text);
    if (same(name, "grab")) row->grabs = true;
    if (same(name, "configure") && row->is_popup) copy_rectangle(row->place, arguments);
    if (same(name, "popup_done") || same(name, "destroy")) row->place[2] = row->grabs = 0;
    if (same(name, "destroy")) owner_of(row)->ids[ROLE] = 0;
}

static void on_pointer(void *pointer, const char *name, const union argument *arguments) {
    if (same(name, "enter")) {
        struct row *row = row_of(arguments[1].object, SURFACE);
        table->pointer_pid = pid_of(pointer);
        table->pointer_number = row ? row->number : 0;
        table->pointer_x = arguments[2].number;
        table->pointer_y = arguments[3].number;
    } else if (same(name, "motion")) {
        table->pointer_x = arguments[1].number;
        table->pointer_y = arguments[2].number;
    } else if (same(name, "leave")) {
        table->pointer_pid = table->pointer_number = 0;
    }
}

static void on_message(void *unused, int direction, const struct logged *logged) {
    const char *class = class_of(logged->resource), *name = logged->message->name;
    struct row *row;
    if (same(class, "wl_pointer")) {
        on_pointer(logged->resource, name, logged->arguments);
    } else if (same(class, "wl_surface") && (same(name, "damage") || same(name, "damage_buffer"))) {
        if (logged->arguments[2].number > MAX_CARET_WIDTH && (row = row_of(logged->resource, SURFACE))) row->redraws++;
    } else if (same(class, "xdg_wm_base") && same(name, "get_xdg_surface")) {
        add_row(logged->resource, logged->arguments[0].id, logged->arguments[1].object);
    } else if (same(class, "xdg_surface")) {
        if ((row = row_of(logged->resource, XDG_SURFACE))) on_xdg_surface(row, name, logged->arguments);
    } else if (same(class, "xdg_toplevel") || same(class, "xdg_popup")) {
        if ((row = row_of(logged->resource, ROLE))) on_toplevel_or_popup(row, name, logged->arguments);
    }
}

static bool map_table(void) {
    const char *folder = getenv("OMABOX_FRAMES");
    char path[PATH_MAX];
    if (!folder || !*folder) return false;
    snprintf(path, sizeof path, "%s/.surfaces", folder);
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) return false;
    void *memory = MAP_FAILED;
    if (ftruncate(file, sizeof *table) == 0)
        memory = mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (memory == MAP_FAILED) return false;
    table = memory;
    return true;
}

void *wl_display_create(void) {
    void *(*create)(void) = dlsym(RTLD_NEXT, "wl_display_create");
    void *(*add_logger)(void *, void *, void *) = dlsym(RTLD_NEXT, "wl_display_add_protocol_logger");
    void *display = create();
    class_of = dlsym(RTLD_NEXT, "wl_resource_get_class");
    client_of = dlsym(RTLD_NEXT, "wl_resource_get_client");
    id_of = dlsym(RTLD_NEXT, "wl_resource_get_id");
    get_credentials = dlsym(RTLD_NEXT, "wl_client_get_credentials");
    listen_for_disconnect = dlsym(RTLD_NEXT, "wl_client_add_destroy_listener");
    stop_listening = dlsym(RTLD_NEXT, "wl_list_remove");
    /* Hyprland's first display is the one that its apps connect to. */
    if (display && !table && map_table()) add_logger(display, on_message, NULL);
    return display;
}
