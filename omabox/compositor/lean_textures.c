/* Returns the memory of empty textures to the kernel, until they are first drawn into.
 *
 * Hyprland makes several textures of each screen's size for blur and stencils, and most desktops never use them.
 * llvmpipe fills each with zeros, which makes all of its pages resident: 8 MB at 1920x1080.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define SMALLEST_WORTH_IT (1 << 20)

/* This thread's largest aligned allocation since a texture was begun. That is how llvmpipe gets a texture's memory. */
static __thread struct allocation { char *start; size_t size; } largest;

int posix_memalign(void **memory, size_t alignment, size_t size) {
    static int (*real)(void **, size_t, size_t);
    if (!real) real = dlsym(RTLD_NEXT, "posix_memalign");
    int error = real(memory, alignment, size);
    if (!error && size > largest.size) largest = (struct allocation){*memory, size};
    return error;
}

/* A discarded page reads as zeros again, so this changes nothing that a program can see. */
static void discard_if_zero(char *start, size_t size) {
    uintptr_t page = getpagesize();
    char *first = (char *)(((uintptr_t)start + page - 1) & -page);
    char *end = (char *)(((uintptr_t)start + size) & -page);
    if (end <= first) return;
    bool is_zero = first[0] == 0 && memcmp(first, first + 1, end - first - 1) == 0;
    if (is_zero) madvise(first, end - first, MADV_DONTNEED);
}

void glTexImage2D(unsigned target, int level, int stored_format, int width, int height, int border, unsigned format,
                  unsigned type, const void *pixels) {
    static void (*real)(unsigned, int, int, int, int, int, unsigned, unsigned, const void *);
    if (!real) real = dlsym(RTLD_NEXT, "glTexImage2D");
    largest.size = 0;
    real(target, level, stored_format, width, height, border, format, type, pixels);
    bool is_the_texture = largest.size >= (size_t)width * height && largest.size >= SMALLEST_WORTH_IT;
    if (!pixels && is_the_texture) discard_if_zero(largest.start, largest.size);
}
