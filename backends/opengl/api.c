#include "backends/opengl/api.h"

#include "backends/shared/glsl/host.h"
#include "base/library.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PENDING_ERRORS = 16 };

egl_api egl;
opengl_api gl;

static bool bind_gl(tl_error *err) {
#define REQUIRED(name, upper) {"gl" #name, offsetof(opengl_api, name), false},
#define OPTIONAL(name, upper) {"gl" #name, offsetof(opengl_api, name), true},
    static const library_symbol SYMBOLS[] = {EACH_GL_FUNCTION(REQUIRED)
                                                 EACH_OPTIONAL_GL_FUNCTION(OPTIONAL)};
#undef REQUIRED
#undef OPTIONAL
    for (size_t i = 0; i < COUNT_OF(SYMBOLS); i++) {
        void (*address)(void) = egl.GetProcAddress(SYMBOLS[i].name);
        if (!address && !SYMBOLS[i].optional)
            return error_set_kind(err, ERROR_UNAVAILABLE, "EGL does not offer %s", SYMBOLS[i].name);
        memcpy((char *)&gl + SYMBOLS[i].offset, &address, sizeof(address));
    }
    return true;
}

bool opengl_load(tl_error *err) {
    static const char *const NAMES[] = {"libEGL.so.1", "libEGL.so", NULL};
#define SYMBOL(name, upper) {"egl" #name, offsetof(egl_api, name), false},
    static const library_symbol SYMBOLS[] = {EACH_EGL_FUNCTION(SYMBOL)};
#undef SYMBOL
    static bool loaded;
    if (loaded)
        return true;
    host_place_shader_caches();
    /* On NVIDIA's driver, a process that hits its shader cache runs some kernels 3% slower than one
     * that does not. Programs are in tlbench's own cache anyway. */
    setenv("__GL_SHADER_DISK_CACHE", "0", 0);
    setenv("EGL_LOG_LEVEL", "fatal", 0); /* Mesa warns of every card that is not its own */
    void *library = library_open(NAMES, err);
    if (!library || !library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), &egl, err))
        return false;
    const char *extensions = egl.QueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    if (extensions && (strstr(extensions, "EGL_EXT_device_enumeration") ||
                       strstr(extensions, "EGL_EXT_device_base")))
        egl.QueryDevicesEXT = (PFNEGLQUERYDEVICESEXTPROC)egl.GetProcAddress("eglQueryDevicesEXT");
    egl.GetPlatformDisplayEXT =
        (PFNEGLGETPLATFORMDISPLAYEXTPROC)egl.GetProcAddress("eglGetPlatformDisplayEXT");
    if (!extensions || !strstr(extensions, "EGL_EXT_platform_base") || !egl.GetPlatformDisplayEXT)
        return error_set_kind(err, ERROR_UNAVAILABLE, "no EGL driver is installed");
    loaded = bind_gl(err);
    return loaded;
}

GLint opengl_integer(GLenum name) {
    GLint value = 0;
    gl.GetIntegerv(name, &value);
    return value;
}

bool opengl_has_extension(const char *name) {
    for (GLint i = opengl_integer(GL_NUM_EXTENSIONS); i-- > 0;) {
        const GLubyte *extension = gl.GetStringi(GL_EXTENSIONS, (GLuint)i);
        if (extension && string_equal((const char *)extension, name))
            return true;
    }
    return false;
}

bool opengl_check(const char *doing, tl_error *err) {
    GLenum first = gl.GetError(), next = first;
    for (int i = 0; i < MOST_PENDING_ERRORS && next != GL_NO_ERROR && next != GL_CONTEXT_LOST; i++)
        next = gl.GetError();
    if (next == GL_CONTEXT_LOST)
        return error_set_kind(err, ERROR_LOST, "%s: the device was reset", doing);
    if (first == GL_OUT_OF_MEMORY)
        return error_set_kind(err, ERROR_UNSUPPORTED, "%s: out of device memory", doing);
    return first == GL_NO_ERROR || error_set(err, "%s: OpenGL error 0x%04X", doing, first);
}
