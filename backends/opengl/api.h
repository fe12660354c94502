/* The functions of EGL and OpenGL. */
#pragma once

#include "base/error.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

/* Name, and the name in its function pointer type. */
#define EACH_EGL_FUNCTION(X)                                                                       \
    X(BindAPI, BINDAPI)                                                                            \
    X(ChooseConfig, CHOOSECONFIG)                                                                  \
    X(CreateContext, CREATECONTEXT)                                                                \
    X(DestroyContext, DESTROYCONTEXT)                                                              \
    X(GetCurrentContext, GETCURRENTCONTEXT)                                                        \
    X(GetError, GETERROR)                                                                          \
    X(GetProcAddress, GETPROCADDRESS)                                                              \
    X(Initialize, INITIALIZE)                                                                      \
    X(MakeCurrent, MAKECURRENT)                                                                    \
    X(QueryString, QUERYSTRING)

/* Those of OpenGL 4.3 and ARB_buffer_storage. */
#define EACH_GL_FUNCTION(X)                                                                        \
    X(AttachShader, ATTACHSHADER)                                                                  \
    X(BindBuffer, BINDBUFFER)                                                                      \
    X(BindBufferRange, BINDBUFFERRANGE)                                                            \
    X(BufferStorage, BUFFERSTORAGE)                                                                \
    X(BufferSubData, BUFFERSUBDATA)                                                                \
    X(ClearBufferSubData, CLEARBUFFERSUBDATA)                                                      \
    X(CompileShader, COMPILESHADER)                                                                \
    X(CopyBufferSubData, COPYBUFFERSUBDATA)                                                        \
    X(CreateProgram, CREATEPROGRAM)                                                                \
    X(CreateShader, CREATESHADER)                                                                  \
    X(CreateShaderProgramv, CREATESHADERPROGRAMV)                                                  \
    X(DeleteBuffers, DELETEBUFFERS)                                                                \
    X(DeleteProgram, DELETEPROGRAM)                                                                \
    X(DeleteShader, DELETESHADER)                                                                  \
    X(DispatchCompute, DISPATCHCOMPUTE)                                                            \
    X(DispatchComputeIndirect, DISPATCHCOMPUTEINDIRECT)                                            \
    X(Finish, FINISH)                                                                              \
    X(Flush, FLUSH)                                                                                \
    X(GenBuffers, GENBUFFERS)                                                                      \
    X(GenQueries, GENQUERIES)                                                                      \
    X(GetError, GETERROR)                                                                          \
    X(GetInteger64v, GETINTEGER64V)                                                                \
    X(GetIntegeri_v, GETINTEGERI_V)                                                                \
    X(GetIntegerv, GETINTEGERV)                                                                    \
    X(GetProgramBinary, GETPROGRAMBINARY)                                                          \
    X(GetProgramInfoLog, GETPROGRAMINFOLOG)                                                        \
    X(GetProgramInterfaceiv, GETPROGRAMINTERFACEIV)                                                \
    X(GetProgramResourceIndex, GETPROGRAMRESOURCEINDEX)                                            \
    X(GetProgramResourceName, GETPROGRAMRESOURCENAME)                                              \
    X(GetProgramResourceiv, GETPROGRAMRESOURCEIV)                                                  \
    X(GetProgramiv, GETPROGRAMIV)                                                                  \
    X(GetQueryObjectui64v, GETQUERYOBJECTUI64V)                                                    \
    X(GetQueryiv, GETQUERYIV)                                                                      \
    X(GetShaderInfoLog, GETSHADERINFOLOG)                                                          \
    X(GetShaderiv, GETSHADERIV)                                                                    \
    X(GetString, GETSTRING)                                                                        \
    X(GetStringi, GETSTRINGI)                                                                      \
    X(LinkProgram, LINKPROGRAM)                                                                    \
    X(MapBufferRange, MAPBUFFERRANGE)                                                              \
    X(MemoryBarrier, MEMORYBARRIER)                                                                \
    X(ProgramBinary, PROGRAMBINARY)                                                                \
    X(ProgramParameteri, PROGRAMPARAMETERI)                                                        \
    X(QueryCounter, QUERYCOUNTER)                                                                  \
    X(ShaderSource, SHADERSOURCE)                                                                  \
    X(UniformBlockBinding, UNIFORMBLOCKBINDING)                                                    \
    X(UseProgram, USEPROGRAM)                                                                      \
    X(Uniform1fv, UNIFORM1FV)                                                                      \
    X(Uniform2fv, UNIFORM2FV)                                                                      \
    X(Uniform3fv, UNIFORM3FV)                                                                      \
    X(Uniform4fv, UNIFORM4FV)                                                                      \
    X(Uniform1dv, UNIFORM1DV)                                                                      \
    X(Uniform2dv, UNIFORM2DV)                                                                      \
    X(Uniform3dv, UNIFORM3DV)                                                                      \
    X(Uniform4dv, UNIFORM4DV)                                                                      \
    X(Uniform1iv, UNIFORM1IV)                                                                      \
    X(Uniform2iv, UNIFORM2IV)                                                                      \
    X(Uniform3iv, UNIFORM3IV)                                                                      \
    X(Uniform4iv, UNIFORM4IV)                                                                      \
    X(Uniform1uiv, UNIFORM1UIV)                                                                    \
    X(Uniform2uiv, UNIFORM2UIV)                                                                    \
    X(Uniform3uiv, UNIFORM3UIV)                                                                    \
    X(Uniform4uiv, UNIFORM4UIV)

/* EXT_memory_object and EXT_memory_object_fd, which glcorearb.h lacks. */
#ifndef GL_EXT_memory_object
#define GL_HANDLE_TYPE_OPAQUE_FD_EXT 0x9586
typedef void (*PFNGLBUFFERSTORAGEMEMEXTPROC)(GLenum target, GLsizeiptr size, GLuint memory,
                                             GLuint64 offset);
typedef void (*PFNGLCREATEMEMORYOBJECTSEXTPROC)(GLsizei count, GLuint *objects);
typedef void (*PFNGLDELETEMEMORYOBJECTSEXTPROC)(GLsizei count, const GLuint *objects);
typedef void (*PFNGLIMPORTMEMORYFDEXTPROC)(GLuint memory, GLuint64 size, GLenum kind, GLint fd);
#endif

/* An address for one of these does not mean that the device has it. */
#define EACH_OPTIONAL_GL_FUNCTION(X)                                                               \
    X(BufferStorageMemEXT, BUFFERSTORAGEMEMEXT)                                                    \
    X(CreateMemoryObjectsEXT, CREATEMEMORYOBJECTSEXT)                                              \
    X(DeleteMemoryObjectsEXT, DELETEMEMORYOBJECTSEXT)                                              \
    X(ImportMemoryFdEXT, IMPORTMEMORYFDEXT)                                                        \
    X(GetGraphicsResetStatus, GETGRAPHICSRESETSTATUS)                                              \
    X(MakeBufferResidentNV, MAKEBUFFERRESIDENTNV)                                                  \
    X(Uniform1i64vARB, UNIFORM1I64VARB)                                                            \
    X(Uniform1ui64vARB, UNIFORM1UI64VARB)

typedef struct {
#define MEMBER(name, upper) PFNEGL##upper##PROC name;
    EACH_EGL_FUNCTION(MEMBER)
#undef MEMBER
    PFNEGLQUERYDEVICESEXTPROC QueryDevicesEXT; /* or NULL */
    PFNEGLGETPLATFORMDISPLAYEXTPROC GetPlatformDisplayEXT;
} egl_api;

typedef struct {
#define MEMBER(name, upper) PFNGL##upper##PROC name;
    EACH_GL_FUNCTION(MEMBER)
    EACH_OPTIONAL_GL_FUNCTION(MEMBER)
#undef MEMBER
} opengl_api;

extern egl_api egl;
extern opengl_api gl;

/* Fills both tables, once. Fails with ERROR_UNAVAILABLE. */
bool opengl_load(tl_error *err);

/* These ask the current context. */
GLint opengl_integer(GLenum name);
bool opengl_has_extension(const char *name);
/* Whether no call has failed since the last check. Lack of memory is ERROR_UNSUPPORTED and a lost
 * context ERROR_LOST. */
bool opengl_check(const char *doing, tl_error *err);
