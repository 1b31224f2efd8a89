//! Empty: only the tests of this package are built for the host.
