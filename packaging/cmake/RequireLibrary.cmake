set(how_to_install "run packaging/setup.sh, or see docs/install.md for the packages")

find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
    message(FATAL_ERROR "pkg-config is missing: ${how_to_install}")
endif()

# Makes the target PkgConfig::NAME, or stops.
function(require_library name module)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module})
    if(NOT ${name}_FOUND)
        message(FATAL_ERROR "${module} is missing: ${how_to_install}")
    endif()
endfunction()
