find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
    message(FATAL_ERROR "pkg-config is missing: install the package pkg-config")
endif()

# Makes the target PkgConfig::NAME, or stops and names the Debian package to install.
function(require_library name module package)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module})
    if(NOT ${name}_FOUND)
        message(FATAL_ERROR "${module} is missing: install the package ${package}")
    endif()
endfunction()
