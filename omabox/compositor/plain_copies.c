/* Turns Hyprland's last step in a frame into a plain copy, when that gives the same pixels.
 *
 * Hyprland draws a frame in a texture, and then draws that texture on the screen through a shader that changes nothing.
 * On llvmpipe the second step takes as long as the first. A screen that is rotated, is zoomed or has a shader of its own
 * is still drawn as Hyprland asks.
 */
#define _GNU_SOURCE
#include <ctype.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#include "preload.h"

/* OpenGL ES is declared here, so that its headers need not be installed. Hyprland has loaded the library. */

#define GL_STENCIL_TEST 0x0B90
#define GL_VIEWPORT 0x0BA2
#define GL_BLEND 0x0BE2
#define GL_SCISSOR_BOX 0x0C10
#define GL_SCISSOR_TEST 0x0C11
#define GL_PACK_ROW_LENGTH 0x0D02
#define GL_TEXTURE_2D 0x0DE1
#define GL_TEXTURE_WIDTH 0x1000
#define GL_TEXTURE_HEIGHT 0x1001
#define GL_TEXTURE_INTERNAL_FORMAT 0x1003
#define GL_UNSIGNED_BYTE 0x1401
#define GL_RED 0x1903
#define GL_RGBA8 0x8058
#define GL_TEXTURE_BINDING_2D 0x8069
#define GL_BGRA 0x80E1
#define GL_CURRENT_PROGRAM 0x8B8D
#define GL_DRAW_FRAMEBUFFER_BINDING 0x8CA6
#define GL_READ_FRAMEBUFFER 0x8CA8
#define GL_READ_FRAMEBUFFER_BINDING 0x8CAA
#define GL_COLOR_ATTACHMENT0 0x8CE0
#define GL_TEXTURE_SWIZZLE_R 0x8E42

void glGetIntegerv(unsigned name, int *values);
unsigned char glIsEnabled(unsigned capability);
void glGetAttachedShaders(unsigned program, int most, int *count, unsigned *shaders);
void glGetShaderSource(unsigned shader, int size, int *length, char *source);
int glGetUniformLocation(unsigned program, const char *name);
void glGetUniformfv(unsigned program, int location, float *values);
void glGetTexParameteriv(unsigned target, unsigned name, int *value);
void glGetTexLevelParameteriv(unsigned target, int level, unsigned name, int *value);
void glGenFramebuffers(int count, unsigned *framebuffers);
void glDeleteFramebuffers(int count, const unsigned *framebuffers);
void glBindFramebuffer(unsigned target, unsigned framebuffer);
void glFramebufferTexture2D(unsigned target, unsigned attachment, unsigned kind, unsigned texture, int level);
void glPixelStorei(unsigned name, int value);
void glReadPixels(int x, int y, int width, int height, unsigned format, unsigned type, void *pixels);
void glFinish(void);

/* How the shader that changes nothing ends, without its white space. */
#define PLAIN_MAIN "voidmain(){fragColor=texture(tex,v_texcoord);}"
#define LONGEST_SOURCE 2048
#define PIXEL_SIZE 4

struct rectangle { int x, y, width, height; };

/* The newest program with that shader, or 0. */
static unsigned plain_program;

static bool is_plain(unsigned shader) {
    char source[LONGEST_SOURCE] = "", *end = source;
    glGetShaderSource(shader, sizeof source, NULL, source);
    for (const char *each = source; *each; each++)
        if (!isspace((unsigned char)*each)) *end++ = *each;
    *end = '\0';
    const char *found = strstr(source, PLAIN_MAIN);
    return found && strcmp(found, PLAIN_MAIN) == 0;
}

void glLinkProgram(unsigned program) {
    static void (*real)(unsigned);
    if (!real) real = dlsym(RTLD_NEXT, "glLinkProgram");
    /* GL reuses the numbers of deleted programs. */
    if (program == plain_program) plain_program = 0;
    unsigned shaders[2];
    int count = 0;
    glGetAttachedShaders(program, 2, &count, shaders);
    for (int index = 0; index < count; index++)
        if (is_plain(shaders[index])) plain_program = program;
    real(program);
}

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

static int of_the_texture(unsigned name) {
    int value = 0;
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, name, &value);
    return value;
}

/* Returns whether the texture would be drawn upright over exactly the whole screen. */
static bool covers(struct pixels screen) {
    static const float whole_viewport[9] = {2, 0, 0, 0, 2, 0, -1, -1, 1};
    float matrix[9] = {0};
    glGetUniformfv(plain_program, glGetUniformLocation(plain_program, "proj"), matrix);
    for (int index = 0; index < 9; index++)
        if (__builtin_fabsf(matrix[index] - whole_viewport[index]) > 1e-6) return false;
    struct rectangle viewport = rectangle(GL_VIEWPORT);
    return viewport.x == 0 && viewport.y == 0 && viewport.width == screen.width && viewport.height == screen.height;
}

static bool has_pixels_like(struct pixels screen) {
    int red = 0;
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, &red);
    if (red != GL_RED || of_the_texture(GL_TEXTURE_INTERNAL_FORMAT) != GL_RGBA8) return false;
    return of_the_texture(GL_TEXTURE_WIDTH) == screen.width && of_the_texture(GL_TEXTURE_HEIGHT) == screen.height;
}

/* Returns the part of the screen that a draw may change. Hyprland sets the scissor box to one that has been damaged. */
static struct rectangle drawn_part(struct pixels screen) {
    if (!glIsEnabled(GL_SCISSOR_TEST)) return (struct rectangle){0, 0, screen.width, screen.height};
    struct rectangle box = rectangle(GL_SCISSOR_BOX);
    int left = MAX(box.x, 0), right = MIN(box.x + box.width, screen.width);
    int top = MAX(box.y, 0), bottom = MIN(box.y + box.height, screen.height);
    return (struct rectangle){left, top, right - left, bottom - top};
}

/* glBlitFramebuffer would be no faster than the draw, since llvmpipe blits between two formats with a shader. */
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
    glPixelStorei(GL_PACK_ROW_LENGTH, screen.stride / PIXEL_SIZE);
    glReadPixels(part.x, part.y, part.width, part.height, GL_BGRA, GL_UNSIGNED_BYTE, corner);
    glPixelStorei(GL_PACK_ROW_LENGTH, previous_row_length);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, previous_source);
    glDeleteFramebuffers(1, &source);
}

static bool changes_no_colour(void) {
    if (!plain_program || integer(GL_CURRENT_PROGRAM) != (int)plain_program) return false;
    return !glIsEnabled(GL_BLEND) && !glIsEnabled(GL_STENCIL_TEST);
}

void glDrawArrays(unsigned mode, int first, int count) {
    static void (*real)(unsigned, int, int);
    if (!real) real = dlsym(RTLD_NEXT, "glDrawArrays");
    struct pixels screen = pixels_behind(integer(GL_DRAW_FRAMEBUFFER_BINDING));
    if (screen.start && changes_no_colour() && covers(screen) && has_pixels_like(screen))
        copy_the_texture(screen, drawn_part(screen));
    else
        real(mode, first, count);
}
