/* Lets an unmodified Hyprland run with no seat, no parent compositor and, if need be, no GPU.
 *
 * Hyprland wants a DRM node to allocate buffers (GBM) and to pick an EGL display. Built with -DON_GPU,
 * this hands it the node that OMABOX_RENDER_NODE names. Otherwise buffers are memfds and the display is
 * Mesa's surfaceless one, whose llvmpipe driver imports any mappable file as a dma-buf without a copy.
 *
 * Load it with `ld.so --preload`: unlike LD_PRELOAD, that does not reach the programs Hyprland starts.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gles.h"
#include "preload.h"
#include "resting.h"

#define NO_NODE "/dev/null"

/* Replaces a virtual method and returns the original, or NULL. Overriding its symbol would not do:
 * a library linked with -Bsymbolic ignores that. */
static void *patch_vtable(const char *vtable_name, const char *method_name, void *replacement) {
    void **vtable = dlsym(RTLD_DEFAULT, vtable_name);
    void *original = dlsym(RTLD_DEFAULT, method_name);
    Dl_info info;
    ElfW(Sym) *symbol;
    if (vtable && original && dladdr1(vtable, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol) {
        uintptr_t page = getpagesize();
        for (void **slot = vtable; slot < vtable + symbol->st_size / sizeof *slot; slot++) {
            if (*slot != original) continue;
            if (mprotect((void *)((uintptr_t)slot & -page), page, PROT_READ | PROT_WRITE) != 0) break;
            *slot = replacement;
            return original;
        }
    }
    fprintf(stderr, "omabox: this Hyprland's aquamarine has no %s\n", method_name);
    return NULL;
}

static int node = -1;

static int headless_drm_fd(void *backend) { return node; }

/* aquamarine's headless backend has no DRM node, so it refuses to start alone. */
__attribute__((constructor)) static void give_headless_backend_a_node(void) {
#ifdef ON_GPU
    const char *path = getenv("OMABOX_RENDER_NODE");
#else
    const char *path = NO_NODE;
#endif
    if (!path || (node = open(path, O_RDWR | O_CLOEXEC)) < 0) perror("omabox: cannot open the render node");
    patch_vtable("_ZTVN10Aquamarine16CHeadlessBackendE", "_ZN10Aquamarine16CHeadlessBackend5drmFDEv",
                 headless_drm_fd);
}

#ifndef ON_GPU

#define DRM_CAP_PRIME 0x5
#define DRM_PRIME_IMPORT_AND_EXPORT 3
#define EGL_PLATFORM_SURFACELESS_MESA 0x31DD
#define EGL_DMA_BUF_PLANE0_FD_EXT 0x3272
#define EGL_NONE 0x3038
#define DRM_FORMAT_XRGB8888 0x34325258
/* llvmpipe works in square tiles, and may touch the padding that rounds a buffer up to them. */
#define TILE 64
#define WHOLE_TILES(pixels) (((pixels) + TILE - 1) / TILE * TILE)

/* libdrm */

int drmIsMaster(int fd) { return 0; }
char *drmGetRenderDeviceNameFromFd(int fd) { return strdup(NO_NODE); }
char *drmGetDeviceNameFromFd2(int fd) { return strdup(NO_NODE); }
int drmGetCap(int fd, uint64_t capability, uint64_t *value) {
    *value = capability == DRM_CAP_PRIME ? DRM_PRIME_IMPORT_AND_EXPORT : 0;
    return 0;
}

/* libgbm: one plane, linear, 4 bytes a pixel. The pixels are followed by a trailer. */

struct trailer {
    uint64_t serial; /* 0 while the buffer is being drawn */
    uint32_t width, height, stride, format;
};

struct bo {
    int fd;
    size_t size;
    char *memory;
    struct trailer trailer;
    unsigned framebuffer;
    char *link;
    struct bo *next;
};

static struct bo *buffers, *just_imported, *being_drawn;

static bool is_file_of(struct bo *bo, struct stat *file) {
    struct stat own;
    return fstat(bo->fd, &own) == 0 && own.st_dev == file->st_dev && own.st_ino == file->st_ino;
}

void *gbm_create_device(int fd) { return malloc(1); }
void gbm_device_destroy(void *device) { free(device); }
const char *gbm_device_get_backend_name(void *device) { return "memfd"; }
int gbm_device_get_fd(void *device) { return node; }

struct bo *gbm_bo_create(void *device, uint32_t width, uint32_t height, uint32_t format, uint32_t flags) {
    struct bo *bo = calloc(1, sizeof *bo);
    if (!bo) return NULL;
    bo->trailer = (struct trailer){0, width, height, WHOLE_TILES(width) * 4, format};
    bo->size = (size_t)bo->trailer.stride * WHOLE_TILES(height);
    bo->fd = memfd_create("omabox-frame", MFD_CLOEXEC);
    bo->memory = MAP_FAILED;
    if (bo->fd >= 0 && ftruncate(bo->fd, bo->size + sizeof bo->trailer) == 0)
        bo->memory = mmap(NULL, bo->size, PROT_READ | PROT_WRITE, MAP_SHARED, bo->fd, 0);
    if (bo->memory != MAP_FAILED) {
        bo->next = buffers;
        return buffers = bo;
    }
    if (bo->fd >= 0) close(bo->fd);
    free(bo);
    return NULL;
}

struct bo *gbm_bo_create_with_modifiers2(void *device, uint32_t width, uint32_t height, uint32_t format,
                                         const uint64_t *modifiers, unsigned count, uint32_t flags) {
    return gbm_bo_create(device, width, height, format, flags);
}

void gbm_bo_destroy(struct bo *bo) {
    struct bo **place = &buffers;
    while (*place && *place != bo) place = &(*place)->next;
    if (!*place) return;
    *place = bo->next;
    if (just_imported == bo) just_imported = NULL;
    if (being_drawn == bo) being_drawn = NULL;
    struct stat file;
    if (bo->link && stat(bo->link, &file) == 0 && is_file_of(bo, &file)) unlink(bo->link);
    munmap(bo->memory, bo->size);
    close(bo->fd);
    free(bo->link);
    free(bo);
}

int gbm_bo_get_plane_count(struct bo *bo) { return 1; }
int gbm_bo_get_fd_for_plane(struct bo *bo, int plane) { return fcntl(bo->fd, F_DUPFD_CLOEXEC, 0); }
uint32_t gbm_bo_get_stride_for_plane(struct bo *bo, int plane) { return bo->trailer.stride; }
uint32_t gbm_bo_get_offset(struct bo *bo, int plane) { return 0; }
uint64_t gbm_bo_get_modifier(struct bo *bo) { return 0; }

/* Frames are published for frame_buffers.py, in the folder that OMABOX_FRAMES names:
 *
 *   OUTPUT      a symlink to that output's newest finished buffer
 *   OUTPUT.due  exists while a newer frame is scheduled
 *   .ticks      a FIFO that gets a byte for each frame, unless it is full
 */

static const char *frames;
static int ticks = -1;
static unsigned bound_framebuffer;
static void *(*real_create_image)(void *, void *, unsigned, void *, const int32_t *);
static bool (*real_commit)(void *);
static bool (*real_destroy)(void *);
static scheduler *real_schedule_frame;

static bool set_serial(struct bo *bo, uint64_t serial) {
    bo->trailer.serial = serial;
    return pwrite(bo->fd, &bo->trailer, sizeof bo->trailer, bo->size) == sizeof bo->trailer;
}

/* Hyprland imports a buffer, attaches it to a framebuffer of its own, and binds that to draw. */
static void *create_image(void *display, void *context, unsigned target, void *buffer, const int32_t *attributes) {
    struct stat file;
    just_imported = NULL;
    for (const int32_t *pair = attributes; pair && *pair != EGL_NONE; pair += 2)
        if (*pair == EGL_DMA_BUF_PLANE0_FD_EXT && fstat(pair[1], &file) == 0)
            for (struct bo *bo = buffers; bo; bo = bo->next)
                if (is_file_of(bo, &file)) just_imported = bo;
    return real_create_image(display, context, target, buffer, attributes);
}

void glFramebufferRenderbuffer(unsigned target, unsigned attachment, unsigned kind, unsigned renderbuffer) {
    static void (*real)(unsigned, unsigned, unsigned, unsigned);
    if (!real) real = dlsym(RTLD_NEXT, "glFramebufferRenderbuffer");
    if (just_imported) {
        /* GL reuses the numbers of deleted framebuffers. */
        for (struct bo *bo = buffers; bo; bo = bo->next)
            if (bo->framebuffer == bound_framebuffer) bo->framebuffer = 0;
        just_imported->framebuffer = bound_framebuffer;
    }
    just_imported = NULL;
    real(target, attachment, kind, renderbuffer);
}

void glBindFramebuffer(unsigned target, unsigned framebuffer) {
    static void (*real)(unsigned, unsigned);
    if (!real) real = dlsym(RTLD_NEXT, "glBindFramebuffer");
    real(target, framebuffer);
    if (target == GL_READ_FRAMEBUFFER) return;
    bound_framebuffer = framebuffer;
    for (struct bo *bo = buffers; framebuffer && bo; bo = bo->next)
        if (bo->framebuffer == framebuffer && bo != being_drawn) set_serial(being_drawn = bo, 0);
}

struct pixels pixels_behind(unsigned framebuffer) {
    struct bo *bo = being_drawn;
    if (!bo || bo->framebuffer != framebuffer || bo->trailer.format != DRM_FORMAT_XRGB8888) return (struct pixels){0};
    return (struct pixels){bo->memory, bo->trailer.width, bo->trailer.height, bo->trailer.stride};
}

static bool path_for(char path[PATH_MAX], void *output, const char *suffix) {
    /* After its vtable, an IOutput starts with its name: a libstdc++ string, whose first word is the text. */
    const char *name = ((const char **)output)[1];
    return !strchr(name, '/') && snprintf(path, PATH_MAX, "%s/%s%s", frames, name, suffix) < PATH_MAX;
}

static void publish(struct bo *bo, void *output) {
    static uint64_t serial;
    static void (*finish)(void);
    if (!finish) finish = dlsym(RTLD_NEXT, "glFinish");
    finish(); /* Hyprland only flushes, and llvmpipe's threads are still drawing. */
    char target[64], link[PATH_MAX], fresh[PATH_MAX];
    snprintf(target, sizeof target, "/proc/%d/fd/%d", getpid(), bo->fd);
    if (!path_for(link, output, "") || !path_for(fresh, output, ".new")) return;
    if (!bo->link) bo->link = strdup(link);
    if (set_serial(bo, ++serial) && symlink(target, fresh) == 0 && rename(fresh, link) != 0) unlink(fresh);
}

static bool commit(void *output) {
    char due[PATH_MAX];
    if (being_drawn) publish(being_drawn, output);
    being_drawn = NULL;
    if (path_for(due, output, ".due")) unlink(due);
    (void)!write(ticks, "", 1);
    note_frame_drawn();
    return real_commit(output);
}

static void schedule_frame(void *output, int reason) {
    char due[PATH_MAX];
    if (path_for(due, output, ".due")) mknod(due, S_IFREG | 0600, 0);
    /* A held frame could outlive its output, if the end of that went unnoticed. */
    if (real_destroy) schedule_at_pace(real_schedule_frame, output, reason);
    else real_schedule_frame(output, reason);
}

static bool destroy(void *output) {
    /* Hyprland may schedule one more frame as it hears of this. */
    bool is_destroyed = real_destroy(output);
    forget_held_frame(output);
    return is_destroyed;
}

__attribute__((constructor)) static void publish_frames(void) {
    static const char vtable[] = "_ZTVN10Aquamarine15CHeadlessOutputE";
    const char *folder = getenv("OMABOX_FRAMES");
    char path[PATH_MAX];
    if (!folder || !*folder || !(frames = strdup(folder))) return;
    snprintf(path, sizeof path, "%s/.ticks", frames);
    if ((ticks = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC)) < 0) return;
    real_schedule_frame = patch_vtable(
        vtable, "_ZN10Aquamarine15CHeadlessOutput13scheduleFrameENS_7IOutput19scheduleFrameReasonE", schedule_frame);
    /* Without the first patch a published frame could be stale. With no symlink, the server uses screencopy. */
    if (real_schedule_frame) real_commit = patch_vtable(vtable, "_ZN10Aquamarine15CHeadlessOutput6commitEv", commit);
    real_destroy = patch_vtable(vtable, "_ZN10Aquamarine15CHeadlessOutput7destroyEv", destroy);
}

/* EGL: whatever platform is asked for, open the surfaceless one. */

static void *(*real_get_display)(unsigned, void *, const int32_t *);

static void *surfaceless_display(unsigned platform, void *native, const int32_t *attributes) {
    return real_get_display(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
}

void *eglGetProcAddress(const char *name) {
    void *(*real)(const char *) = dlsym(RTLD_NEXT, "eglGetProcAddress");
    if (strcmp(name, "eglCreateImageKHR") == 0 && (real_create_image = real(name))) return create_image;
    if (strcmp(name, "eglGetPlatformDisplayEXT") == 0 && (real_get_display = real(name))) return surfaceless_display;
    return real(name);
}

#endif
