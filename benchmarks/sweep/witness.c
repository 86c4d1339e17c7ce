/* Preloaded into a GTK 3, GTK 4 or Qt 5 program, this logs which widget the toolkit gave each click to.
 *
 * A line of the file $SWEEP_WITNESS_LOG is "EVENT PATH X Y". PATH is the widget's object path on the accessibility
 * bus, so no position is needed to tell which widget is meant. The events are:
 *
 *   clicked   a button or a row emitted its own signal for a click
 *   pushed    the pointer was pressed on a button, which does not make a click yet
 *   pressed   the pointer was pressed on any other widget
 *
 * Only Qt gives X and Y, the press's place in its own screen coordinates. The file needs no headers of the toolkits:
 * their functions are weak symbols, which are null in a program that lacks them.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WEAK __attribute__((weak))
#define NUMBERED_PATH "/org/a11y/atspi/accessible/%u"

static void report(const char *event, const char *path, double x, double y) {
    FILE *log = fopen(getenv("SWEEP_WITNESS_LOG"), "ae");
    if (log) {
        fprintf(log, "%s %s %d %d\n", event, path, (int)x, (int)y);
        fclose(log);
    }
}

/* GTK */

typedef unsigned long GType;
typedef struct {
    GType type;
    void *object;
    void *unused;
} GValue;
typedef int Hook(void *hint, unsigned count, const GValue *arguments, void *event);

WEAK unsigned g_idle_add_full(int priority, int (*function)(void *), void *data, void *destroy);
WEAK void *g_type_class_ref(GType type);
WEAK GType g_type_from_name(const char *name);
WEAK int g_type_check_instance_is_a(void *instance, GType type);
WEAK unsigned g_signal_lookup(const char *name, GType type);
WEAK unsigned long g_signal_add_emission_hook(unsigned signal, unsigned detail, Hook *hook, void *data, void *destroy);
WEAK void *g_object_get_data(void *object, const char *key);
WEAK void g_object_set_data_full(void *object, const char *key, void *data, void (*destroy)(void *));
WEAK GType gtk_button_get_type(void);
WEAK GType gtk_check_button_get_type(void);
WEAK void *gtk_event_controller_get_widget(void *controller);
WEAK void *gtk_at_context_get_accessible(void *context); /* GTK 4 */
WEAK void *gtk_widget_get_accessible(void *widget);      /* GTK 3 */

WEAK GType gtk_combo_box_get_type(void);
WEAK void *gtk_combo_box_get_model(void *combo_box);
WEAK int gtk_combo_box_get_active_iter(void *combo_box, void *row);
WEAK int gtk_tree_model_get_n_columns(void *model);
WEAK GType gtk_tree_model_get_column_type(void *model, int column);
WEAK void gtk_tree_model_get(void *model, void *row, ...);

/* GTK 4's older drop-down tells AT-SPI nothing of its choice. Write that row's texts to a file named after its path. */
static void note_choice(void *combo_box) {
    const char *path = g_object_get_data(combo_box, "sweep-path");
    void *model = gtk_combo_box_get_model(combo_box), *row[4];
    char name[256], *text;
    if (!path || !gtk_combo_box_get_active_iter(combo_box, row))
        return;
    snprintf(name, sizeof name, "%s.%s", getenv("SWEEP_WITNESS_LOG"), strrchr(path, '/') + 1);
    FILE *file = fopen(name, "we");
    for (int column = 0; file && column < gtk_tree_model_get_n_columns(model); column++) {
        if (gtk_tree_model_get_column_type(model, column) != g_type_from_name("gchararray"))
            continue;
        gtk_tree_model_get(model, row, column, &text, -1);
        fprintf(file, "%s\n", text ? text : "");
        free(text);
    }
    if (file)
        fclose(file);
}

static int on_choice(void *hint, unsigned count, const GValue *arguments, void *unused) {
    note_choice(arguments[0].object);
    return true;
}

/* GTK 4 has no call that gives a widget's path, so note the path when GTK puts the widget on the bus. */
unsigned g_dbus_connection_register_object(void *bus, const char *path, void *interface, void *methods, void *context,
                                           void *destroy, void *error) {
    typeof(g_dbus_connection_register_object) *original = dlsym(RTLD_NEXT, __func__);
    bool is_widget = gtk_at_context_get_accessible && strstr(path, "/a11y/") && !strstr(path, "/atspi/");
    if (is_widget && g_type_check_instance_is_a(context, g_type_from_name("GtkATContext"))) {
        void *widget = gtk_at_context_get_accessible(context);
        g_object_set_data_full(widget, "sweep-path", strdup(path), free);
        if (g_type_check_instance_is_a(widget, gtk_combo_box_get_type()))
            note_choice(widget);
    }
    return original(bus, path, interface, methods, context, destroy, error);
}

static void report_gtk(const char *event, void *widget) {
    char numbered[64];
    const char *path = g_object_get_data(widget, "sweep-path");
    if (gtk_widget_get_accessible) {
        void *number = g_object_get_data(gtk_widget_get_accessible(widget), "spi-dbus-id");
        snprintf(numbered, sizeof numbered, NUMBERED_PATH, (unsigned)(size_t)number);
        path = numbered;
    }
    if (path)
        report(event, path, 0, 0);
}

static int on_widget_signal(void *hint, unsigned count, const GValue *arguments, void *event) {
    report_gtk(event, arguments[0].object);
    return true;
}

static int on_list_signal(void *hint, unsigned count, const GValue *arguments, void *event) {
    report_gtk(event, arguments[1].object);
    return true;
}

static int on_gesture_signal(void *hint, unsigned count, const GValue *arguments, void *event) {
    void *widget = gtk_event_controller_get_widget(arguments[0].object);
    if (widget)
        report_gtk(g_type_check_instance_is_a(widget, gtk_button_get_type()) ? "pushed" : event, widget);
    return true;
}

/* GTK 4's check button has no signal for a click, and acts on this one of its gesture. */
static int on_release(void *hint, unsigned count, const GValue *arguments, void *event) {
    void *widget = gtk_event_controller_get_widget(arguments[0].object);
    if (widget && g_type_check_instance_is_a(widget, gtk_check_button_get_type()))
        report_gtk(event, widget);
    return true;
}

/* In GTK 3, the header of a column that cannot be sorted swallows a press before its gesture sees it. */
static int on_gtk3_event(void *hint, unsigned count, const GValue *arguments, void *event) {
    const int button_press = 4, *type = arguments[1].object;
    if (*type == button_press && g_type_check_instance_is_a(arguments[0].object, gtk_button_get_type()))
        report_gtk(event, arguments[0].object);
    return true;
}

static void watch(const char *type_function, const char *signal, Hook *hook, char *event) {
    GType (*get_type)(void) = dlsym(RTLD_DEFAULT, type_function);
    if (get_type) {
        g_type_class_ref(get_type());
        g_signal_add_emission_hook(g_signal_lookup(signal, get_type()), 0, hook, event, NULL);
    }
}

static int watch_gtk(void *unused) {
    watch("gtk_button_get_type", "clicked", on_widget_signal, "clicked");
    watch("gtk_menu_item_get_type", "activate", on_widget_signal, "clicked");
    watch("gtk_list_box_get_type", "row-activated", on_list_signal, "clicked");
    watch("gtk_flow_box_get_type", "child-activated", on_list_signal, "clicked");
    watch("gtk_gesture_multi_press_get_type", "pressed", on_gesture_signal, "pressed");
    watch("gtk_gesture_click_get_type", "pressed", on_gesture_signal, "pressed");
    watch("gtk_gesture_click_get_type", "released", on_release, "clicked");
    watch("gtk_combo_box_get_type", "changed", on_choice, NULL);
    if (gtk_widget_get_accessible)
        watch("gtk_widget_get_type", "event", on_gtk3_event, "pushed");
    return false;
}

__attribute__((constructor)) static void start(void) {
    const int high_priority = -100;
    if (gtk_button_get_type)
        g_idle_add_full(high_priority, watch_gtk, NULL, NULL);
}

/* Qt 5. These replace two functions of QtCore that QtWidgets calls. */

typedef struct {
    void *methods, *private;
    unsigned short type, flags;
    int modifiers;
    unsigned long time;
    double in_widget[2], in_window[2], on_screen[2];
} QMouseEvent;
enum { MOUSE_BUTTON_PRESS = 2, MOUSE_BUTTON_DOUBLE_CLICK = 4 };
enum { CLICKED_SIGNAL = 2 };

#define SEND_EVENT "_ZN16QCoreApplication20sendSpontaneousEventEP7QObjectP6QEvent"
#define EMIT_SIGNAL "_ZN11QMetaObject8activateEP7QObjectPKS_iPPv"
bool send_event(void *receiver, QMouseEvent *event) __asm__(SEND_EVENT);
void emit_signal(void *sender, const void *class, int signal, void **arguments) __asm__(EMIT_SIGNAL);
WEAK void *accessible_of(void *object) __asm__("_ZN11QAccessible24queryAccessibleInterfaceEP7QObject");
WEAK unsigned number_of(void *accessible) __asm__("_ZN11QAccessible8uniqueIdEP20QAccessibleInterface");
WEAK void *cast_to(const void *class, void *object) __asm__("_ZNK11QMetaObject4castEP7QObject");
WEAK const char *name_of(const void *class) __asm__("_ZNK11QMetaObject9classNameEv");
WEAK extern const char button_class __asm__("_ZN15QAbstractButton16staticMetaObjectE");

static void report_qt(const char *event, void *object, double x, double y) {
    char path[64];
    void *accessible = accessible_of(object);
    if (accessible) {
        snprintf(path, sizeof path, NUMBERED_PATH, number_of(accessible));
        report(event, path, x, y);
    }
}

bool send_event(void *receiver, QMouseEvent *event) {
    static typeof(send_event) *original;
    if (!original)
        original = dlsym(RTLD_NEXT, SEND_EVENT);
    if (event->type == MOUSE_BUTTON_PRESS || event->type == MOUSE_BUTTON_DOUBLE_CLICK) {
        const char *name = cast_to(&button_class, receiver) ? "pushed" : "pressed";
        report_qt(name, receiver, event->on_screen[0], event->on_screen[1]);
    }
    return original(receiver, event);
}

void emit_signal(void *sender, const void *class, int signal, void **arguments) {
    static typeof(emit_signal) *original;
    if (!original)
        original = dlsym(RTLD_NEXT, EMIT_SIGNAL);
    if (signal == CLICKED_SIGNAL && strcmp(name_of(class), "QAbstractButton") == 0)
        report_qt("clicked", sender, 0, 0);
    original(sender, class, signal, arguments);
}
