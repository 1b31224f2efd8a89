/* An extension module that calls back, crashes, and blocks with or without the GIL. */
#include <Python.h>

#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static PyObject *call_back(PyObject *module, PyObject *function) {
    PyObject *result = PyObject_CallNoArgs(function); /* calls back */
    (void)module;                                     /* has called back */
    return result;
}

static PyObject *twice(PyObject *module, PyObject *number) {
    long given = PyLong_AsLong(number); /* reads the number */
    (void)module;
    return PyLong_FromLong(2 * given);
}

static PyObject *crash(PyObject *module, PyObject *address) {
    (void)module;
    return PyLong_FromLong(*(int *)PyLong_AsVoidPtr(address)); /* crashes */
}

static PyObject *lock_gate(PyObject *module, PyObject *unused) {
    (void)module;
    (void)unused;
    pthread_mutex_lock(&gate);
    Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"call_back", call_back, METH_O, NULL},
    {"twice", twice, METH_O, NULL},
    {"crash", crash, METH_O, NULL},
    {"lock_gate", lock_gate, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "probe", NULL, -1, functions};

PyMODINIT_FUNC PyInit_probe(void) {
    return PyModule_Create(&definition);
}
