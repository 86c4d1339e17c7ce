/* Draws a texture in a quicker way, when each of its pixels lands on exactly one pixel. The picture stays the same.
 *
 * Most of a frame's time on llvmpipe goes into two such draws: a window into the frame, and the frame onto the screen.
 * The first needs no blending of neighbouring pixels, and the second is a plain copy. All that is scaled or rotated, or
 * has a shader that is not recognised, is drawn as Hyprland asks.
 */
#define _GNU_SOURCE
#include <ctype.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "gles.h"
#include "preload.h"

#define PIXEL_SIZE 4
/* How far from a whole pixel a corner may lie, through rounding in Hyprland's matrices. */
#define TOLERANCE 0.002

struct rectangle { int x, y, width, height; };
typedef void drawer(unsigned mode, int first, int count);

/* What a program does with its texture, by its source. */

#define MAX_PROGRAMS 1024
#define LONGEST_SOURCE 65536
/* These are compared with a source that has had its white space removed. */
#define OWN_PIXEL "texture(tex,v_texcoord)"
#define COPYING_END "voidmain(){fragColor=" OWN_PIXEL ";}"

/* Each use is a narrower case of the one before it. */
static enum use { UNKNOWN, READS_OWN_PIXEL, COPIES_OWN_PIXEL } uses[MAX_PROGRAMS];

static void remove_white_space(char *text) {
    char *end = text;
    for (; *text; text++)
        if (!isspace((unsigned char)*text)) *end++ = *text;
    *end = '\0';
}

static int occurrences(const char *text, const char *part) {
    int count = 0;
    for (const char *found = strstr(text, part); found; found = strstr(found + 1, part)) count++;
    return count;
}

static enum use use_in(unsigned shader) {
    static char source[LONGEST_SOURCE];
    int length = 0;
    glGetShaderSource(shader, sizeof source, &length, source);
    if (length == 0 || length == LONGEST_SOURCE - 1) return UNKNOWN;
    remove_white_space(source);
    /* All that a shader can do with a texture is to pass it to a function. */
    int passes = occurrences(source, "(tex,") + occurrences(source, "(tex)");
    passes += occurrences(source, ",tex,") + occurrences(source, ",tex)");
    if (passes == 0 || passes != occurrences(source, OWN_PIXEL)) return UNKNOWN;
    const char *end = strstr(source, COPYING_END);
    return end && strcmp(end, COPYING_END) == 0 ? COPIES_OWN_PIXEL : READS_OWN_PIXEL;
}

void glLinkProgram(unsigned program) {
    static void (*real)(unsigned);
    if (!real) real = dlsym(RTLD_NEXT, "glLinkProgram");
    real(program);
    if (program >= MAX_PROGRAMS) return;
    unsigned shaders[2];
    int count = 0;
    glGetAttachedShaders(program, 2, &count, shaders);
    uses[program] = count == 2 ? MAX(use_in(shaders[0]), use_in(shaders[1])) : UNKNOWN;
}

/* The state that a draw depends on. */

static int integer(unsigned name) {
    int value = 0;
    glGetIntegerv(name, &value);
    return value;
}

static struct rectangle rectangle(unsigned name) {
    int values[4] = {0};
    glGetIntegerv(name, values);
    return (struct rectangle){values[0], values[1], values[2], values[3]};
}

static int texture_property(unsigned name) {
    int value = 0;
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, name, &value);
    return value;
}

static int texture_setting(unsigned name) {
    int value = 0;
    glGetTexParameteriv(GL_TEXTURE_2D, name, &value);
    return value;
}

static bool is_near(double value, int whole) { return value > whole - TOLERANCE && value < whole + TOLERANCE; }

static int rounded(double value) { return value < 0 ? value - 0.5 : value + 0.5; }

/* Returns whether the corners to be drawn are those of the unit square, each with that corner of the texture. */
static bool shows_the_whole_texture(unsigned program) {
    static const float whole[4][4] = {{0, 0, 0, 0}, {0, 1, 0, 1}, {1, 0, 1, 0}, {1, 1, 1, 1}};
    int buffer = 0;
    glGetVertexAttribiv(glGetAttribLocation(program, "texcoord"), GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING, &buffer);
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    const void *corners = glMapBufferRange(GL_COPY_READ_BUFFER, 0, sizeof whole, GL_MAP_READ_BIT);
    bool is_whole = corners && memcmp(corners, whole, sizeof whole) == 0;
    if (corners) glUnmapBuffer(GL_COPY_READ_BUFFER);
    glBindBuffer(GL_COPY_READ_BUFFER, 0);
    return is_whole;
}

/* Finds where the texture goes. Returns false unless it lands there pixel for pixel, and upright. */
static bool find_exact_place(unsigned program, struct rectangle *place) {
    /* The columns of a matrix that takes the unit square into the viewport, which runs from -1 to 1. */
    struct { float x, y, w; } matrix[3] = {0};
    glGetUniformfv(program, glGetUniformLocation(program, "proj"), (float *)matrix);
    struct rectangle viewport = rectangle(GL_VIEWPORT);
    double across = viewport.width / 2.0, down = viewport.height / 2.0;
    double x = viewport.x + (matrix[2].x + 1.0) * across, y = viewport.y + (matrix[2].y + 1.0) * down;
    *place = (struct rectangle){
        rounded(x), rounded(y), texture_property(GL_TEXTURE_WIDTH), texture_property(GL_TEXTURE_HEIGHT)};
    bool is_upright = is_near(matrix[0].y * down, 0) && is_near(matrix[1].x * across, 0);
    bool is_unscaled = is_near(matrix[0].x * across, place->width) && is_near(matrix[1].y * down, place->height);
    return is_upright && is_unscaled && is_near(x, place->x) && is_near(y, place->y) && shows_the_whole_texture(program);
}

static bool can_be_copied(struct rectangle place, struct pixels screen) {
    bool covers = place.x == 0 && place.y == 0 && place.width == screen.width && place.height == screen.height;
    if (!screen.start || !covers || glIsEnabled(GL_BLEND) || glIsEnabled(GL_STENCIL_TEST)) return false;
    return texture_property(GL_TEXTURE_INTERNAL_FORMAT) == GL_RGBA8 && texture_setting(GL_TEXTURE_SWIZZLE_R) == GL_RED;
}

/* Returns the part of the screen that a draw may change. Hyprland sets the scissor box to one that has been damaged. */
static struct rectangle drawn_part(struct pixels screen) {
    if (!glIsEnabled(GL_SCISSOR_TEST)) return (struct rectangle){0, 0, screen.width, screen.height};
    struct rectangle box = rectangle(GL_SCISSOR_BOX);
    int left = MAX(box.x, 0), right = MIN(box.x + box.width, screen.width);
    int top = MAX(box.y, 0), bottom = MIN(box.y + box.height, screen.height);
    return (struct rectangle){left, top, right - left, bottom - top};
}

/* The two quicker ways. */

static void copy_the_texture(struct pixels screen, struct rectangle part) {
    if (part.width <= 0 || part.height <= 0) return;
    unsigned source, previous_source = integer(GL_READ_FRAMEBUFFER_BINDING);
    int previous_row_length = integer(GL_PACK_ROW_LENGTH);
    char *corner = screen.start + (size_t)part.y * screen.stride + part.x * PIXEL_SIZE;
    /* llvmpipe's threads must not draw on the screen later what was asked for before this. */
    glFinish();
    glGenFramebuffers(1, &source);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, source);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, integer(GL_TEXTURE_BINDING_2D), 0);
    /* glBlitFramebuffer would be no faster than the draw, since llvmpipe blits between two formats with a shader. */
    glPixelStorei(GL_PACK_ROW_LENGTH, screen.stride / PIXEL_SIZE);
    glReadPixels(part.x, part.y, part.width, part.height, GL_BGRA, GL_UNSIGNED_BYTE, corner);
    glPixelStorei(GL_PACK_ROW_LENGTH, previous_row_length);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, previous_source);
    glDeleteFramebuffers(1, &source);
}

/* QEMU 7.2's emulation reads a wrong address in an AVX2 gather that llvmpipe uses for unfiltered textures. */
static bool is_emulated;

__attribute__((constructor)) static void ask_for_the_hypervisor(void) {
#ifdef __x86_64__
    unsigned last_leaf, name[3];
    __cpuid(0x40000000, last_leaf, name[0], name[1], name[2]);
    is_emulated = memcmp(name, "TCGTCGTCGTCG", sizeof name) == 0;
#endif
}

static void set_filters(int magnifying, int minifying) {
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, magnifying);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, minifying);
}

static void draw_unfiltered(drawer *draw, unsigned mode, int first, int count) {
    int magnifying = texture_setting(GL_TEXTURE_MAG_FILTER), minifying = texture_setting(GL_TEXTURE_MIN_FILTER);
    set_filters(GL_NEAREST, GL_NEAREST);
    draw(mode, first, count);
    /* Hyprland remembers what it has set, and would not set it again. */
    set_filters(magnifying, minifying);
}

void glDrawArrays(unsigned mode, int first, int count) {
    static drawer *real;
    if (!real) real = dlsym(RTLD_NEXT, "glDrawArrays");
    unsigned program = integer(GL_CURRENT_PROGRAM);
    enum use use = program < MAX_PROGRAMS ? uses[program] : UNKNOWN;
    /* Hyprland binds `tex` to the first unit. If another is active, what GL tells is of another texture. */
    bool is_a_textured_square = first == 0 && count == 4 && integer(GL_ACTIVE_TEXTURE) == GL_TEXTURE0;
    struct rectangle place;
    if (use == UNKNOWN || !is_a_textured_square || !find_exact_place(program, &place)) {
        real(mode, first, count);
        return;
    }
    struct pixels screen = pixels_behind(integer(GL_DRAW_FRAMEBUFFER_BINDING));
    if (use == COPIES_OWN_PIXEL && can_be_copied(place, screen)) copy_the_texture(screen, drawn_part(screen));
    else if (is_emulated) real(mode, first, count);
    else draw_unfiltered(real, mode, first, count);
}
