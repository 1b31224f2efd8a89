/* A program that embeds the interpreter, and that its script calls back. */
#include <Python.h>

#include <stdlib.h>

static PyObject *fail(PyObject *module, PyObject *unused) {
    (void)module;
    (void)unused;
    abort();
}

static PyMethodDef function = {"fail", fail, METH_NOARGS, NULL};

static void run_plugin(void) {
    PyRun_SimpleString("def plugin(level):\n"
                       "    fail()\n"
                       "plugin(3)\n");
}

int main(void) {
    Py_Initialize();
    PyModule_AddObject(PyImport_AddModule("__main__"), "fail", PyCFunction_New(&function, NULL));
    run_plugin();
    return 0;
}
