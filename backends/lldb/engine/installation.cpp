#include "lldb/engine/installation.h"

#include <dlfcn.h>
#include <glib.h>
#include <lldb/API/SBDebugger.h>

#ifdef LTUI_PYTHON_IN_PREFIX
/* Of Python's stable ABI. PYTHONHOME would do, but builds and editors would inherit it. */
extern "C" {
wchar_t *Py_DecodeLocale(const char *text, size_t *size);
void Py_SetPythonHome(const wchar_t *home);
}
#endif

namespace ltui {
namespace {

std::string beside_lldb(const char *relative) {
    Dl_info library;
    dladdr(reinterpret_cast<void *>(&lldb::SBDebugger::GetVersionString), &library);
    g_autofree char *file = realpath(library.dli_fname, nullptr);
    g_autofree char *folder = g_path_get_dirname(file ? file : library.dli_fname);
    g_autofree char *path = g_canonicalize_filename(relative, folder);
    return path;
}

} // namespace

std::string installed_server() {
    return beside_lldb(LTUI_LLDB_SERVER);
}

void use_installed_python() {
#ifdef LTUI_PYTHON_IN_PREFIX
    static const wchar_t *home = Py_DecodeLocale(beside_lldb("..").c_str(), nullptr);
    Py_SetPythonHome(home);
#endif
}

} // namespace ltui
