#include "decode/project.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

struct Project {
    char *main_file;
    char *working_directory;
    char *repository;     /* of the main file; or NULL */
    GHashTable *verdicts; /* a path -> 1 + whether it is a dependency */
};

static const char *const system_folders[] = {
    "/usr/local/include", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64", NULL};
static const char *const package_stores[] = {"/opt/", "/nix/store/", "/gnu/store/", "/snap/", NULL};
/* Where package managers and build tools put what they fetch. */
static const char *const fetched_folders[] = {"_deps",   "vcpkg",  "vcpkg_installed", ".conan",
                                              ".conan2", ".xmake", "cpm_cache",       NULL};
/* These may be anybody's names, so they count only beside the project's own files. */
static const char *const vendor_folders[] = {"third_party", "third-party", "thirdparty", "3rdparty",
                                             "external",    "extern",      "vendor",     "deps",
                                             "subprojects", NULL};
static const char *const installed_folders[] = {"include", "lib", "lib64", NULL};
static const char *const prefix_marks[] = {
    "conda-meta",      "lib/cmake",   "lib64/cmake", "lib/pkgconfig",
    "lib64/pkgconfig", "share/cmake", NULL};
static const char *const repository_marks[] = {".git", NULL};
static const char *const licences[] = {"LICENSE",         "LICENSE.txt", "LICENSE.md",
                                       "LICENSE_1_0.txt", "COPYING",     NULL};

static bool holds(const char *folder, const char *path) {
    size_t length = folder ? strlen(folder) : 0;
    return folder && path && strncmp(path, folder, length) == 0 &&
           (path[length] == '/' || path[length] == '\0');
}

static bool holds_project(const Project *project, const char *folder) {
    return holds(folder, project->main_file) || holds(folder, project->working_directory);
}

static bool has_any(const char *folder, const char *const *marks) {
    for (; *marks; marks++) {
        g_autofree char *path = g_strconcat(folder, "/", *marks, NULL);
        if (access(path, F_OK) == 0) {
            return true;
        }
    }
    return false;
}

/* The nearest folder above the path that has one of the marks; or NULL. */
static char *marked_ancestor(const char *path, const char *const *marks) {
    g_autofree char *folder = g_strdup(path);
    for (char *slash; folder && (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        if (has_any(folder, marks)) {
            return g_steal_pointer(&folder);
        }
    }
    return NULL;
}

static bool is_in_store(const Project *project, const char *path) {
    for (const char *const *store = package_stores; *store; store++) {
        if (g_str_has_prefix(path, *store)) {
            return !holds(project->repository, path);
        }
    }
    return false;
}

/* Whether the folder `name` of `parent` is kept for dependencies. `child` is the one within it. */
static bool is_dependency_folder(const Project *project, const char *parent, const char *name,
                                 const char *child) {
    if (g_strv_contains(fetched_folders, name)) {
        /* A test framework that was fetched may well have `main`. */
        return !holds(child, project->working_directory);
    }
    if (g_strv_contains(vendor_folders, name)) {
        return holds_project(project, parent) && !holds_project(project, child);
    }
    bool is_in_prefix =
        g_strv_contains(installed_folders, name) &&
        (has_any(parent, prefix_marks) ||
         (is_in_store(project, child) && (strcmp(name, "include") == 0 || strstr(child, ".so"))));
    return is_in_prefix && !holds(parent, project->main_file);
}

static bool lies_among_dependencies(const Project *project, const char *path) {
    for (const char *start = path, *end; (end = strchr(start + 1, '/')); start = end) {
        g_autofree char *parent = g_strndup(path, (gsize)(start - path));
        g_autofree char *name = g_ascii_strdown(start + 1, end - start - 1);
        g_autofree char *child = g_strndup(path, (gsize)(end - path) + 1 + strcspn(end + 1, "/"));
        if (is_dependency_folder(project, parent, name, child)) {
            return true;
        }
    }
    return false;
}

/* A published library that is used where it was cloned or unpacked. */
static bool is_in_another_project(const Project *project, const char *path) {
    if (!project->main_file || holds(project->repository, path)) {
        return false;
    }
    g_autofree char *root = marked_ancestor(path, licences);
    return root && !holds_project(project, root);
}

static bool is_dependency(const Project *project, const char *written) {
    g_autofree char *path = g_canonicalize_filename(written, project->working_directory);
    for (const char *const *folder = system_folders; *folder; folder++) {
        if (holds(*folder, path)) {
            return true;
        }
    }
    /* A compiler may keep the system's headers among its own files. */
    return strstr(path, "/include/c++/") || strstr(path, "/usr/include/") ||
           lies_among_dependencies(project, path) || is_in_another_project(project, path);
}

Project *project_new(const char *main_file, const char *working_directory) {
    Project *project = g_new(Project, 1);
    char *file = main_file ? g_canonicalize_filename(main_file, working_directory) : NULL;
    *project = (Project){file, g_strdup(working_directory), marked_ancestor(file, repository_marks),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return project;
}

void project_free(Project *project) {
    g_free(project->main_file);
    g_free(project->working_directory);
    g_free(project->repository);
    g_hash_table_unref(project->verdicts);
    g_free(project);
}

bool project_is_dependency(Project *project, const char *path) {
    void *verdict = g_hash_table_lookup(project->verdicts, path);
    if (!verdict) {
        verdict = GINT_TO_POINTER(1 + is_dependency(project, path));
        g_hash_table_insert(project->verdicts, g_strdup(path), verdict);
    }
    return GPOINTER_TO_INT(verdict) > 1;
}
