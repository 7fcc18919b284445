//go:build cgo

// Go's threads run for as long as the process, so the library must never be unloaded,
// as LuaJIT does when it closes. On Linux the linker sees to that.
#if defined(_WIN32)
#include <windows.h>

__attribute__((constructor)) static void pin(void) {
  static const WCHAR inside;
  HMODULE self;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &inside, &self);
}
#elif defined(__APPLE__)
#include <dlfcn.h>

__attribute__((constructor)) static void pin(void) {
  static const char inside;
  Dl_info self;
  if (dladdr(&inside, &self)) dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
#endif
