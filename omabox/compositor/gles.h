/* The parts of OpenGL ES that are used here, so that its headers need not be installed. Hyprland has loaded it. */

#define GL_MAP_READ_BIT 0x0001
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
#define GL_NEAREST 0x2600
#define GL_TEXTURE_MAG_FILTER 0x2800
#define GL_TEXTURE_MIN_FILTER 0x2801
#define GL_RGBA8 0x8058
#define GL_TEXTURE_BINDING_2D 0x8069
#define GL_BGRA 0x80E1
#define GL_TEXTURE0 0x84C0
#define GL_ACTIVE_TEXTURE 0x84E0
#define GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING 0x889F
#define GL_CURRENT_PROGRAM 0x8B8D
#define GL_DRAW_FRAMEBUFFER_BINDING 0x8CA6
#define GL_READ_FRAMEBUFFER 0x8CA8
#define GL_READ_FRAMEBUFFER_BINDING 0x8CAA
#define GL_COLOR_ATTACHMENT0 0x8CE0
#define GL_TEXTURE_SWIZZLE_R 0x8E42
#define GL_COPY_READ_BUFFER 0x8F36

void glBindBuffer(unsigned target, unsigned buffer);
void glBindFramebuffer(unsigned target, unsigned framebuffer);
void glDeleteFramebuffers(int count, const unsigned *framebuffers);
void glFinish(void);
void glFramebufferTexture2D(unsigned target, unsigned attachment, unsigned kind, unsigned texture, int level);
void glGenFramebuffers(int count, unsigned *framebuffers);
void glGetAttachedShaders(unsigned program, int most, int *count, unsigned *shaders);
int glGetAttribLocation(unsigned program, const char *name);
void glGetIntegerv(unsigned name, int *values);
void glGetShaderSource(unsigned shader, int size, int *length, char *source);
void glGetTexLevelParameteriv(unsigned target, int level, unsigned name, int *value);
void glGetTexParameteriv(unsigned target, unsigned name, int *value);
int glGetUniformLocation(unsigned program, const char *name);
void glGetUniformfv(unsigned program, int location, float *values);
void glGetVertexAttribiv(unsigned index, unsigned name, int *value);
unsigned char glIsEnabled(unsigned capability);
void *glMapBufferRange(unsigned target, long offset, long length, unsigned access);
void glPixelStorei(unsigned name, int value);
void glReadPixels(int x, int y, int width, int height, unsigned format, unsigned type, void *pixels);
void glTexParameteri(unsigned target, unsigned name, int value);
unsigned char glUnmapBuffer(unsigned target);
