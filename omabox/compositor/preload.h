/* What preload.c offers to quick_draws.c. */

/* A screen's buffer. Each pixel is blue, green, red and one more byte. */
struct pixels {
    char *start;
    int width, height, stride;
};

/* Returns the buffer behind a framebuffer. Its `start` is NULL if it is no screen's, or has another format. */
struct pixels pixels_behind(unsigned framebuffer);
