/* A stand-in for what the C back end of Chapel 1.24 makes of market.chpl, whose path is MARKET. It
 * has that compiler's names, layouts and habits: temporaries and inlined variables under the user's
 * lines, hoisted literals, and a heading's line on each return. The argument is the mode. */
#include "runtime.h"

#include <stdbool.h>

// clang-format off
typedef double _real64;
typedef struct chpl_string_chpl_s { int64_t buffLen, buffSize; uint8_t *buff; } string_chpl;
typedef struct chpl_Item_chpl_s { string_chpl name; _real64 price; } Item_chpl;
typedef struct chpl_object_chpl_s { int32_t chpl__cid; } Object;
typedef struct chpl_Stall_chpl_s { Object super; string_chpl owner; } *Stall_chpl;
typedef struct chpl_Cart_chpl_s { struct chpl_Stall_chpl_s super; int64_t wheels; } *Cart_chpl;
typedef struct chpl__owned_Stall_chpl_s { Stall_chpl chpl_p; } _owned_Stall_chpl;
typedef enum { Colour_chpl_red_chpl, Colour_chpl_green_chpl } Colour_chpl;
typedef struct chpl__tuple_2_int64_t__real64_chpl_s { int64_t x0; _real64 x1; } _tuple_2_int64_t__real64_chpl;
typedef struct chpl_range_int64_t_bounded_F_chpl_s { int64_t _low, _high; } Range;
typedef struct chpl_range_int64_t_bounded_T_chpl_s { int64_t _low, _high, _stride, _alignment; } range_int64_t_bounded_T_chpl;
typedef struct chpl_range_int64_t_boundedNone_T_chpl_s { int64_t _low, _high, _stride, _alignment; bool _aligned; } Unbounded;
typedef struct { struct { Object super; bool value; struct { int is_full; } singleAux; } *wrapped; bool isOwned; } _singlevar_chpl_bool_chpl;
typedef struct { Object super; Range ranges[1]; } Line;
typedef struct { Object super; Range ranges[2]; } Plane;
typedef struct { Object super; Line *dom; int64_t off[1], blk[1]; int64_t *data; } Row;
typedef struct { Object super; Plane *dom; int64_t off[2], blk[2]; int64_t *data; } Table;
typedef struct { int64_t _pid; Table *_instance; } _array_DefaultRectangularArr_2_int64_t_F_int64_t_int64_t_chpl;
typedef struct chpl_Till_chpl_s { bool open_DOLLAR_; } Till_chpl;
typedef struct { int64_t _pid; Plane *_instance; } _domain_DefaultRectangularDom_2_int64_t_F_chpl;
typedef struct { int64_t _pid; Row *_instance; } _array_DefaultRectangularArr_1_int64_t_F_int64_t_int64_t_chpl;
typedef struct chpl__qthreads_synccls_int64_t_chpl_s { Object super; uint64_t alignedValue; } Word;
typedef struct { Word *wrapped; bool isOwned; } _syncvar_int64_t_chpl;
typedef struct chpl_AtomicBool_chpl_s { bool _v; } AtomicBool_chpl;
typedef struct { Object super; int64_t i; } *EndCount;
typedef struct { chpl_task_bundle_t _runtime_hdr; int64_t _0_id; EndCount _1__count; } Locals;

#define TEXT(text) {sizeof text - 1, sizeof text, (uint8_t *)text}
const char *const chpl_classNames[] = {"", "object", "Stall", "Cart", "_EndCount(AtomicT(int(64)),int(64))"};
const char *const chpl_filenameTable[] = {"", "$CHPL_HOME/modules/internal/ChapelBase.chpl", MARKET};
static const char *mode;
static string_chpl _str_literal_1_chpl;
static _array_DefaultRectangularArr_1_int64_t_F_int64_t_int64_t_chpl Stock_chpl = {-1, &(Row){{1}, &(Line){{1}, {{1, 3}}}, {1}, {1}, (int64_t[]){10, 20, 30}}};
static _syncvar_int64_t_chpl left_DOLLAR__chpl = {&(Word){{1}, 7}}, right_DOLLAR__chpl = {&(Word){{1}, 7}};
static AtomicBool_chpl flag_chpl;
static Unbounded odds_chpl;
static Till_chpl till_chpl;
static _array_DefaultRectangularArr_2_int64_t_F_int64_t_int64_t_chpl Grid_chpl = {-1, &(Table){{1}, &(Plane){{1}, {{1, 2}, {0, 3}}}, {1, 0}, {4, 1}, (int64_t[]){10, 11, 12, 13, 20, 21, 22, 23}}};
static _singlevar_chpl_bool_chpl open_DOLLAR__chpl;
static bool chpl__init_Market_p;
static Cart_chpl cart = &(struct chpl_Cart_chpl_s){{{3}, TEXT("Ada")}, 4};

#line 100 "ChapelBase.chpl"
static int64_t twice_chpl(int64_t x_chpl) { return x_chpl; }
static void writeln_chpl(void) { twice_chpl(0); }
static void halt_chpl(void) { chpl_error("halt reached - array index out of bounds\nnote: index was 4"); }
static void readFE_chpl(_syncvar_int64_t_chpl *this_chpl) { qthread_back_to_master(BLOCKED); }
static EndCount _new_chpl(int64_t count) { EndCount e = calloc(1, sizeof *e); e->super.chpl__cid = 4; e->i = count; return e; }
static void _waitEndCount_chpl(EndCount e_chpl) { while (e_chpl->i) { qthread_back_to_master(YIELDED); } }
static void chpl_taskListAdd(void *body, int64_t id, EndCount count, int line) { chpl_task_add(body, &(Locals){{0}, id, count}, sizeof(Locals), line); }

#line 1 MARKET
static void chpl__initStringLiterals(void) {
#line 50 MARKET
  _str_literal_1_chpl = (string_chpl)TEXT("stock ");
}
#line 66 MARKET
static void check_chpl(void) {
  if (!till_chpl.open_DOLLAR_ && Grid_chpl._instance) { goto end; }
  writeln_chpl(); end: ;
#line 66 MARKET
  writeln_chpl(); }
#line 58 MARKET
static void count_chpl(void) {
  int64_t i_chpl[1] = {1}, i_chpl2, i_chpl3; for (i_chpl2 = 2; i_chpl2 <= Stock_chpl._instance->data[*i_chpl - 1]; i_chpl2++) { i_chpl3 = i_chpl2;
  writeln_chpl(); } }
#line 1 MARKET
static void chpl__init_Market(void) { string_chpl local__str_literal_1_chpl; if (chpl__init_Market_p) { return; } writeln_chpl(); chpl__init_Market_p = true;
#line 57 MARKET
  local__str_literal_1_chpl = _str_literal_1_chpl;
#line 55 MARKET
  odds_chpl = (Unbounded){1, 0, 2, 3, true};
  open_DOLLAR__chpl.wrapped = calloc(4, 8); open_DOLLAR__chpl.wrapped->value = open_DOLLAR__chpl.wrapped->singleAux.is_full = 1;
  writeln_chpl();
#line 62 MARKET
  count_chpl();
#line 70 MARKET
  check_chpl(); }
#line 2 MARKET
static void init_chpl2(Item_chpl *this_chpl) { *this_chpl = (Item_chpl){TEXT("tea"), 2}; }
#line 15 MARKET
static int64_t twice_chpl2(int64_t x_chpl) {
  int64_t call_tmp_chpl = x_chpl + x_chpl;
#line 15 MARKET
  return call_tmp_chpl; }
#line 18 MARKET
static void look_chpl(string_chpl *title_chpl, _array_DefaultRectangularArr_1_int64_t_F_int64_t_int64_t_chpl *A_chpl, _domain_DefaultRectangularDom_2_int64_t_F_chpl *D_chpl, range_int64_t_bounded_T_chpl r_chpl, int64_t _ln_chpl) {
  _tuple_2_int64_t__real64_chpl pair_chpl;
  Colour_chpl colour_chpl;
  Item_chpl item_chpl;
  _owned_Stall_chpl stall_chpl;
  int64_t total_chpl2;
  int64_t i_chpl;
  int64_t *i_lhs_chpl = NULL;
  Row *ret_chpl = NULL; int64_t sum_chpl; string_chpl local__str_literal_1_chpl; local__str_literal_1_chpl = _str_literal_1_chpl;
#line 19 MARKET
  pair_chpl.x0 = 3; pair_chpl.x1 = 4.5;
  colour_chpl = Colour_chpl_green_chpl;
  init_chpl2(&item_chpl);
  stall_chpl.chpl_p = &cart->super;
  total_chpl2 = 0;
  for (i_chpl = 1; i_chpl <= 2; i_chpl++) {
    i_lhs_chpl = &total_chpl2; *i_lhs_chpl += twice_chpl2(2 * i_chpl); }
  ret_chpl = A_chpl->_instance; sum_chpl = 1; writeln_chpl();
#line 18 MARKET
}
#line 28 MARKET
static void take_chpl(int64_t id_chpl) {
  readFE_chpl(&left_DOLLAR__chpl); }
#line 33 MARKET
static void begin_fn_chpl(EndCount _endCount_chpl) { take_chpl(0); } static void wrapbegin_fn_chpl(Locals *c_chpl) { begin_fn_chpl(c_chpl->_1__count); }
static void coforall_fn_chpl(int64_t id_chpl2) {
  take_chpl(id_chpl2); }
#line 34 MARKET
static void wrapcoforall_fn_chpl(Locals *c_chpl) { coforall_fn_chpl(c_chpl->_0_id); }
#line 31 MARKET
static void hang_chpl(void) {
  EndCount _endCount_chpl = _new_chpl(1);
  chpl_taskListAdd(wrapbegin_fn_chpl, 0, _endCount_chpl, __LINE__);
  EndCount _coforallCount_chpl = _new_chpl(3); for (int64_t i_chpl = 1; i_chpl <= 3; i_chpl++) { chpl_taskListAdd(wrapcoforall_fn_chpl, i_chpl, _coforallCount_chpl, __LINE__); } _waitEndCount_chpl(_coforallCount_chpl); }
#line 38 MARKET
static void store_chpl(int64_t i_chpl) {
  if (i_chpl > 3) { halt_chpl(); } Stock_chpl._instance->data[i_chpl - 1] = i_chpl;
#line 38 MARKET
}
#line 42 MARKET
static void coforall_fn_chpl2(int64_t chunk_chpl) { for (int64_t i_chpl = 1; i_chpl <= chunk_chpl; i_chpl++) {
  store_chpl(i_chpl);
#line 42 MARKET
} } static void wrapcoforall_fn_chpl2(Locals *c_chpl) { coforall_fn_chpl2(c_chpl->_0_id); c_chpl->_1__count->i--; }
#line 41 MARKET
static void fill_chpl(int64_t last_chpl) {
  int64_t i_chpl = 0; EndCount _coforallCount_chpl = _new_chpl(1); chpl_taskListAdd(wrapcoforall_fn_chpl2, last_chpl, _coforallCount_chpl, __LINE__); _waitEndCount_chpl(_coforallCount_chpl);
#line 44 MARKET
  writeln_chpl(); }
#line 49 MARKET
static int chpl_user_main(void) {
  if (*mode == 'l') { look_chpl(&_str_literal_1_chpl, &Stock_chpl, &(_domain_DefaultRectangularDom_2_int64_t_F_chpl){-1, &(Plane){{1}, {{1, 2}, {0, 3}}}}, (range_int64_t_bounded_T_chpl){5, 9, 2, 5}, 0); }
  else if (*mode == 'h') { hang_chpl(); }
  else if (*mode == 't') { return 1; }
  else { fill_chpl(atoi(mode)); }
#line 49 MARKET
  return 0; } void chpl_gen_main(void) { chpl__initStringLiterals(); chpl__init_Market(); if (chpl_user_main()) { chpl_error_preformatted("uncaught Error: bad\n  " MARKET ":47: thrown here\n  " MARKET ":49: uncaught here"); } exit(0); }
#line 1 "main.c"
// clang-format on

int main(int count, char **words) {
    mode = count > 1 ? words[1] : "look";
    entries[2].word = &left_DOLLAR__chpl.wrapped->alignedValue, entries[2].record = &emptied;
    chpl_task_add(chpl_gen_main, &(chpl_task_bundle_t){0}, sizeof(chpl_task_bundle_t), 0);
    qthread_readFF();
    return right_DOLLAR__chpl.isOwned || flag_chpl._v;
}
