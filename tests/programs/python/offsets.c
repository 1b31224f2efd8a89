/* Prints the layout of the interpreter whose headers it is compiled with. */
#define Py_BUILD_CORE 1
#include <Python.h>

#include <internal/pycore_dict.h>
#include <internal/pycore_frame.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_moduleobject.h>
#include <internal/pycore_runtime.h>
#include <opcode.h>
#include <stddef.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#endif

#define SHOW(name, value) printf("%s %ld\n", #name, (long)(value))
#define PUBLISHED(name, member) SHOW(name.published, offsetof(_Py_DebugOffsets, member))

static void show_threads(void) {
    SHOW(runtime_interpreters, offsetof(_PyRuntimeState, interpreters.head));
    SHOW(interpreter_next, offsetof(PyInterpreterState, next));
    SHOW(interpreter_threads, offsetof(PyInterpreterState, threads.head));
    SHOW(interpreter_sys, offsetof(PyInterpreterState, sysdict));
    SHOW(gil_holder, offsetof(struct _gil_runtime_state, last_holder));
    SHOW(gil_locked, offsetof(struct _gil_runtime_state, locked));
    SHOW(gil_condition, offsetof(struct _gil_runtime_state, cond));
    SHOW(thread_next, offsetof(PyThreadState, next));
    SHOW(thread_handle, offsetof(PyThreadState, thread_id));
    SHOW(thread_id, offsetof(PyThreadState, native_thread_id));
#if PY_MINOR_VERSION == 11
    SHOW(runtime_gil, offsetof(_PyRuntimeState, ceval.gil));
    SHOW(thread_exception, offsetof(PyThreadState, curexc_type));
#else
    SHOW(interpreter_gil, offsetof(PyInterpreterState, ceval.gil));
    SHOW(thread_exception, offsetof(PyThreadState, current_exception));
#endif
#if PY_MINOR_VERSION <= 12
    SHOW(thread_frame, offsetof(PyThreadState, cframe));
    SHOW(cframe_frame, offsetof(_PyCFrame, current_frame));
    SHOW(cframe_previous, offsetof(_PyCFrame, previous));
#else
    SHOW(thread_frame, offsetof(PyThreadState, current_frame));
    PUBLISHED(runtime_interpreters, runtime_state.interpreters_head);
    PUBLISHED(interpreter_next, interpreter_state.next);
    PUBLISHED(interpreter_threads, interpreter_state.threads_head);
    PUBLISHED(interpreter_sys, interpreter_state.sysdict);
    PUBLISHED(interpreter_gil, interpreter_state.ceval_gil);
    PUBLISHED(thread_next, thread_state.next);
    PUBLISHED(thread_frame, thread_state.current_frame);
    PUBLISHED(thread_handle, thread_state.thread_id);
    PUBLISHED(thread_id, thread_state.native_thread_id);
    PUBLISHED(frame_code, interpreter_frame.executable);
    PUBLISHED(frame_previous, interpreter_frame.previous);
    PUBLISHED(frame_instruction, interpreter_frame.instr_ptr);
    PUBLISHED(frame_owner, interpreter_frame.owner);
    PUBLISHED(frame_slots, interpreter_frame.localsplus);
    PUBLISHED(code_first_line, code_object.firstlineno);
    PUBLISHED(code_names, code_object.localsplusnames);
    PUBLISHED(code_kinds, code_object.localspluskinds);
    PUBLISHED(code_file, code_object.filename);
    PUBLISHED(code_name, code_object.qualname);
    PUBLISHED(code_lines, code_object.linetable);
    PUBLISHED(code_units, code_object.co_code_adaptive);
    PUBLISHED(text_ascii, unicode_object.asciiobject_size);
    PUBLISHED(dict_keys, dict_object.ma_keys);
#endif
}

static void show_frames(void) {
    SHOW(frame_previous, offsetof(_PyInterpreterFrame, previous));
    SHOW(frame_globals, offsetof(_PyInterpreterFrame, f_globals));
    SHOW(frame_builtins, offsetof(_PyInterpreterFrame, f_builtins));
    SHOW(frame_locals, offsetof(_PyInterpreterFrame, f_locals));
    SHOW(frame_owner, offsetof(_PyInterpreterFrame, owner));
    SHOW(frame_slots, offsetof(_PyInterpreterFrame, localsplus));
#if PY_MINOR_VERSION == 12
    SHOW(frame_return_offset, offsetof(_PyInterpreterFrame, return_offset));
#endif
#if PY_MINOR_VERSION <= 12
    SHOW(frame_code, offsetof(_PyInterpreterFrame, f_code));
    SHOW(frame_instruction, offsetof(_PyInterpreterFrame, prev_instr));
#else
    SHOW(frame_code, offsetof(_PyInterpreterFrame, f_executable));
    SHOW(frame_instruction, offsetof(_PyInterpreterFrame, instr_ptr));
#endif
#if PY_MINOR_VERSION <= 13
    SHOW(frame_top, offsetof(_PyInterpreterFrame, stacktop));
#else
    SHOW(frame_top, offsetof(_PyInterpreterFrame, stackpointer));
#endif
    SHOW(generator_name, offsetof(PyGenObject, gi_qualname));
    SHOW(generator_state, offsetof(PyGenObject, gi_frame_state));
    SHOW(generator_frame, offsetof(PyGenObject, gi_iframe));
    SHOW(state_created, FRAME_CREATED);
}

static void show_code(void) {
    SHOW(code_constants, offsetof(PyCodeObject, co_consts));
    SHOW(code_handlers, offsetof(PyCodeObject, co_exceptiontable));
    SHOW(code_flags, offsetof(PyCodeObject, co_flags));
    SHOW(code_arguments, offsetof(PyCodeObject, co_argcount));
    SHOW(code_keywords, offsetof(PyCodeObject, co_kwonlyargcount));
    SHOW(code_stack_size, offsetof(PyCodeObject, co_stacksize));
    SHOW(code_first_line, offsetof(PyCodeObject, co_firstlineno));
    SHOW(code_names, offsetof(PyCodeObject, co_localsplusnames));
    SHOW(code_kinds, offsetof(PyCodeObject, co_localspluskinds));
    SHOW(code_file, offsetof(PyCodeObject, co_filename));
    SHOW(code_name, offsetof(PyCodeObject, co_qualname));
    SHOW(code_lines, offsetof(PyCodeObject, co_linetable));
    SHOW(code_start, offsetof(PyCodeObject, _co_firsttraceable));
    SHOW(code_units, offsetof(PyCodeObject, co_code_adaptive));
    SHOW(op_yield, YIELD_VALUE);
    SHOW(op_resume, RESUME);
    SHOW(op_reraise, RERAISE);
#if PY_MINOR_VERSION == 11
    SHOW(op_quick_resume, RESUME_QUICK);
    SHOW(op_for, FOR_ITER);
#else
    SHOW(op_end_for, END_FOR);
    SHOW(op_traced_yield, INSTRUMENTED_YIELD_VALUE);
    SHOW(op_traced_resume, INSTRUMENTED_RESUME);
#endif
#if PY_MINOR_VERSION >= 13
    SHOW(op_quick_resume, RESUME_CHECK);
    SHOW(code_executors, offsetof(PyCodeObject, co_executors));
#endif
}

static void show_objects(void) {
    SHOW(object_type, offsetof(PyObject, ob_type));
    SHOW(object_size, offsetof(PyVarObject, ob_size));
    SHOW(type_name, offsetof(PyTypeObject, tp_name));
    SHOW(type_size, offsetof(PyTypeObject, tp_basicsize));
    SHOW(type_flags, offsetof(PyTypeObject, tp_flags));
    SHOW(type_members, offsetof(PyTypeObject, tp_members));
    SHOW(type_base, offsetof(PyTypeObject, tp_base));
    SHOW(type_dict, offsetof(PyTypeObject, tp_dict));
    SHOW(type_dict_offset, offsetof(PyTypeObject, tp_dictoffset));
    SHOW(type_getter, offsetof(PyTypeObject, tp_descr_get));
    SHOW(type_order, offsetof(PyTypeObject, tp_mro));
    SHOW(type_qualified_name, offsetof(PyHeapTypeObject, ht_qualname));
    SHOW(type_keys, offsetof(PyHeapTypeObject, ht_cached_keys));
    SHOW(text_state, offsetof(PyASCIIObject, state));
    SHOW(text_ascii, sizeof(PyASCIIObject));
    SHOW(text_compact, sizeof(PyCompactUnicodeObject));
    SHOW(bytes_data, offsetof(PyBytesObject, ob_sval));
    SHOW(bytearray_data, offsetof(PyByteArrayObject, ob_start));
    SHOW(tuple_items, offsetof(PyTupleObject, ob_item));
    SHOW(list_items, offsetof(PyListObject, ob_item));
    SHOW(set_used, offsetof(PySetObject, used));
    SHOW(set_mask, offsetof(PySetObject, mask));
    SHOW(set_table, offsetof(PySetObject, table));
    SHOW(dict_keys, offsetof(PyDictObject, ma_keys));
    SHOW(dict_values, offsetof(PyDictObject, ma_values));
    SHOW(dict_size, sizeof(PyDictObject));
    SHOW(keys_size, offsetof(PyDictKeysObject, dk_log2_size));
    SHOW(keys_index_bytes, offsetof(PyDictKeysObject, dk_log2_index_bytes));
    SHOW(keys_kind, offsetof(PyDictKeysObject, dk_kind));
    SHOW(keys_count, offsetof(PyDictKeysObject, dk_nentries));
    SHOW(keys_indices, offsetof(PyDictKeysObject, dk_indices));
    SHOW(values_items, offsetof(PyDictValues, values));
    SHOW(function_code, offsetof(PyFunctionObject, func_code));
    SHOW(function_closure, offsetof(PyFunctionObject, func_closure));
    SHOW(function_name, offsetof(PyFunctionObject, func_qualname));
    SHOW(method_self, offsetof(PyMethodObject, im_self));
    SHOW(builtin_self, offsetof(PyCFunctionObject, m_self));
    SHOW(descriptor_method, offsetof(PyMethodDescrObject, d_method));
    SHOW(exception_arguments, offsetof(PyBaseExceptionObject, args));
}

int main(void) {
    show_threads();
    show_frames();
    show_code();
    show_objects();
}
