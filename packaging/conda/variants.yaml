c_compiler: [gcc]
c_compiler_version: ["15"]
cxx_compiler: [gxx]
cxx_compiler_version: ["15"]
# The oldest glibc that the package runs on: that of Red Hat 8 and Debian 10.
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
